"""Compare splits: of an engine with the reference, and of one model with another."""
