"""What a tokenizer does around its split: normalizing, and ids. The tokenizers library runs both."""
