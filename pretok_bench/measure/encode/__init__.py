"""Whole tokenizer libraries side by side, and what splitting costs them."""
