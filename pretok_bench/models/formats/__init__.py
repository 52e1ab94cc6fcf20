"""A file for each kind of model file."""
