"""Regex text in a dialect to a dialect-free tree, and back."""
