"""Compile, verify and time the split regexes of tokenizers."""

from pretok_bench.errors import PretokError

__all__ = ["PretokError"]
