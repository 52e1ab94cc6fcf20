"""A file for each dialect, with its GRAMMAR. The table in dialect.py lists them."""
