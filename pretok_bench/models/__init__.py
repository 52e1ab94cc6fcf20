"""A name, tokenizer.json or TOML file to a chain of stages."""
