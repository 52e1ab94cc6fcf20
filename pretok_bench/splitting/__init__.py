"""The parts of `Splitter`: its texts, special tokens, streams and counts."""
