"""Checking an engine against the reference, for the benchmark and for `verify` alike."""
