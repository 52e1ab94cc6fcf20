"""The texts that `verify` generates from a model's automaton."""
