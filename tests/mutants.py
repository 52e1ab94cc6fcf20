"""Small changes to a regex, of the kinds that hand-written splitters get wrong."""

import random
import re
from dataclasses import replace

from pretok_bench import models
from pretok_bench.automata import equivalence
from pretok_bench.errors import PretokError
from pretok_bench.tables import compiler

MAIN_MODELS = ("gpt2", "cl100k", "o200k", "deepseek")

# What to find, and what may stand in its place.
_EDITS = {
    r"\{1,3\}": ["{1,2}", "{1,4}", "{1,6}", "{2,3}", "{3}", "+", ""],
    r"(?<=[\]}s])\+(?![,+])": ["*", "", "+?", "{1,5}", "{1,12}", "{1,100}", "{2,}", "{1,}"],
    r"(?<=\])\*": ["+", "?", "", "{0,4}", "{0,}"],
    r"(?<=[\] ])\?": ["", "*", "{0,2}", "??"],
    r"\\p\{L\}": [r"\\p{Ll}", r"\\p{L}\\p{M}"],
    r"\\p\{N\}": [r"\\p{Nd}"],
    r"\\p\{(?:Lt|Lm|Lo|M|S)\}": ["", r"\\p{Mn}"],
    r"\\s": [" ", r"\\t"],
    r"\(\?!\\S\)": ["", r"(?=\\s)", r"(?!\\p{L})"],
    r"\(\?i:": ["(?:"],
    r"\\r|\r|\\n|\n|/": [""],
    r"'(?:s|t|re|ve|m|ll|d)\|": [""],
    r"'ll": ["'l", "'lll", "'ll|'n", "'ll|'em", "'ll|'ll", "'ll|’s"],
    r"(?<!\\)\[\^": ["[^_", r"[^\\u00e9"],
    r"(?<!\\)\[(?![\^\\])|(?<!\\)\[(?=\\[pr])": ["[_", "[7"],
    r"^": ["::|", "->|", r"\\r\\n|", "  |"],
}


def _variants(regex):
    for sought, replacements in _EDITS.items():
        for found in re.finditer(sought, regex):
            for replacement in replacements:
                yield regex[: found.start()] + found.expand(replacement) + regex[found.end() :]
    branches = re.split(r"\|(?!'|\}~)", regex)
    for index in range(len(branches)):
        yield "|".join(branches[:index] + branches[index + 1 :])
        yield "|".join(branches[:index] + branches[index : index + 2][::-1] + branches[index + 2 :])


def mutants(name):
    """Models with one changed regex, in a seeded order, each with diff's counterexample or None."""
    model = models.load_model(name)
    changes = [
        (index, regex)
        for index, stage in enumerate(model.stages)
        for regex in dict.fromkeys(_variants(stage.regex))
        if regex and regex != stage.regex
    ]
    random.Random(0).shuffle(changes)
    original = compiler.marked_dfa(model.stages)
    for index, regex in changes:
        stages = (
            *model.stages[:index],
            replace(model.stages[index], regex=regex),
            *model.stages[index + 1 :],
        )
        try:
            dfa = compiler.marked_dfa(stages)
        except PretokError:
            continue
        yield replace(model, name=regex, stages=stages), equivalence.shortest_difference(original, dfa)
