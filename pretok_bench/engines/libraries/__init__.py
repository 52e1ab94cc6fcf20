"""Tokenizer libraries, which only encode: how each is called, and how its split is seen."""
