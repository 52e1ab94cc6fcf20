"""Comparing the names of models."""

import re
from collections.abc import Collection
from difflib import get_close_matches

_TYPO_SIMILARITY = 0.75
# Sizes and tunings, which share their family's split.
_VARIANT = re.compile(r"([-_](small|medium|base|large|xl|instruct|chat|it|hf|(un)?cased|[\d.]+[bm]))+$")


def folded(name: str) -> str:
    """Case and the separators - and _ do not count."""
    return name.lower().replace("-", "").replace("_", "")


def nearest(name: str, known: Collection[str]) -> str | None:
    """The name that was mistyped. Never one with another number: llama-4 does not split as llama-3 does."""
    name = name[:100].lower()
    for word in (name, _VARIANT.sub("", name)):
        alike = {
            folded(each): each
            for each in known
            if _digits(each) == _digits(word) and abs(len(folded(each)) - len(folded(word))) <= 1
        }
        if found := get_close_matches(folded(word), alike, n=1, cutoff=_TYPO_SIMILARITY):
            return alike[found[0]]
    return None


def _digits(name: str) -> list[str]:
    return re.findall(r"\d", name)
