"""fancy-regex, logos and bitcannon as engines of pretok-bench."""
