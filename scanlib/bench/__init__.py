"""For a researcher's own method: its score in detail, and a table beside other methods."""
