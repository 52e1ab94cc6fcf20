"""`identify`: which known split a tokenizer has, and whether its vocabulary agrees."""
