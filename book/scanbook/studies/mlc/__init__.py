"""A compact version of meta-learning for compositionality (Lake & Baroni, 2023)."""
