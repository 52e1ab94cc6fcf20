"""Whole corpora: how often each piece occurs, and what a change of pattern does to the text."""
