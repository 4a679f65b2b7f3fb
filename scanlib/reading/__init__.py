"""Other people's files: getting them (`downloads`), bytes to lines (`text`), lines to rows
(`formats`, `headers`), rows to pairs or predictions (`data`), and those to test order (`answers`).
"""
