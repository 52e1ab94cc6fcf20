"""A chain of stages to a marked DFA and on to two scanners; equivalence. No cache and no files."""
