"""What `translate` prints, run by each dialect's engine on texts of 100 kB."""

from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest
import regex
import tiktoken
import tokenizers
from port_oracles import SPANS, cut
from split_oracles import IS_FULL_RUN

from pretok_bench import Splitter, models
from pretok_bench.emit.porting import port
from pretok_bench.errors import UnsupportedError
from pretok_bench.models import Behavior, Model, Stage
from pretok_bench.syntax import Dialect
from pretok_bench.syntax.parsed import OneOf, Quantified, can_be_empty, walk
from pretok_bench.syntax.reading import read

SIZE = 100_000
PROSE = (Path(__file__).parents[2] / "fixtures/languages/eng_Latn.txt").read_text(encoding="utf-8")
# Without punctuation, prose is a single piece for the models that join words.
UNITS = [PROSE, "the quick brown fox ", "a", "A", " "]
TEXTS = [(unit * (SIZE // len(unit) + 1))[:SIZE] for unit in UNITS]


def pieces_in_engine(pattern, dialect, text):
    if dialect is Dialect.ONIGURUMA:
        split = tokenizers.pre_tokenizers.Split(tokenizers.Regex(pattern), "isolated")
        return [piece for piece, _ in split.pre_tokenize_str(text)]
    if dialect is Dialect.PYTHON_REGEX:
        return cut(text, [match.span() for match in regex.finditer(pattern, text)])
    return cut(text, SPANS[dialect](pattern, [text])[0])


@cache
def pieces(stage, text):
    return Splitter(Model("stage", (stage,))).split(text)


def repeats_a_group(stage):
    repeats = (node for node in walk(read(stage.regex, stage.dialect)) if isinstance(node, Quantified))
    return any(repeat.most != 1 and not isinstance(repeat.body, OneOf) for repeat in repeats)


def translated_stages(dialect):
    """By default, those of the models that repeat a group. Another test checks which models are refused."""
    found = {}
    for model in models.catalogue().values():
        if IS_FULL_RUN or any(map(repeats_a_group, model.stages)):
            with suppress(UnsupportedError):
                found |= zip(model.stages, port(model, dialect).regexes, strict=True)
    assert len(found) >= 9
    return found.items()


@pytest.mark.parametrize("dialect", [each for each in Dialect if each is not Dialect.FANCY_REGEX])
def test_the_catalogue(dialect):
    for stage, pattern in translated_stages(dialect):
        for text in TEXTS:
            is_right = pieces_in_engine(pattern, dialect, text) == pieces(stage, text)
            assert is_right, (pattern, text[:20])


def test_the_catalogue_in_tiktoken():
    """It shows only matches, and only as tokens, so each right one is made a token. None may be empty."""
    in_python = dict(translated_stages(Dialect.PYTHON_REGEX))
    for stage, pattern in translated_stages(Dialect.FANCY_REGEX):
        if can_be_empty(read(pattern, Dialect.FANCY_REGEX)):
            continue
        matches = [[match[0].encode() for match in regex.finditer(in_python[stage], text)] for text in TEXTS]
        ranks = {token: rank for rank, token in enumerate({b"a"}.union(*matches))}
        encoding = tiktoken.Encoding("matches", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
        is_right = [encoding.decode_tokens_bytes(encoding.encode_ordinary(text)) for text in TEXTS] == matches
        assert is_right, pattern


@pytest.mark.parametrize("dialect", [Dialect.JAVA, Dialect.PCRE2])
@pytest.mark.parametrize(
    ("pattern", "behavior", "unit"),
    [
        (r"(?:\r?\n)+(?!\r?\n)", "merged_with_next", "\r\n\n"),
        (r"(?:a|b)+b", "isolated", "ab"),
        (r"(?:ab*)+(?=ab)", "isolated", "abb"),
        (r"((?=\p{L})([^A-Z]))*a", "isolated", "ba"),
        (r"(?:ab|c){3,}", "isolated", "abc"),
        (r"<(?:ab|c)*?>", "isolated", "abc"),
        (r"<(?=(?:1a*)*(?:a|>))", "isolated", "1"),
        (r"<(?=(?:\d{3})+>)", "isolated", "123"),
        ("ab|c", "contiguous", "abc"),
    ],
)
def test_a_repeated_group_takes_no_stack(pattern, behavior, unit, dialect):
    stage, text = Stage(pattern, Dialect.ONIGURUMA, Behavior(behavior)), f"<{unit * 30_000}>"
    (ported,) = port(Model("groups", (stage,)), dialect).regexes
    is_right = pieces_in_engine(ported, dialect, text) == pieces(stage, text)
    assert is_right, ported


@pytest.mark.parametrize("dialect", ["java", "pcre2"])
def test_a_repeat_with_no_other_spelling_is_refused(run, dialect):
    status, out, err = run("translate", "--regex", "(?:ab|c)+c", "--to", dialect)
    assert (status, out) == (2, "")
    assert all(part in err for part in ("overflow", "(?:ab|c)+", "`emit`"))


def test_a_repeat_that_has_no_automaton_gets_a_note(run):
    status, out, err = run("translate", "--regex", r"(.)(?:ab|c)+\1", "--to", "java")
    assert (status, out) == (0, "([^\\n])(?:ab|c)+(?:\\1)\n")
    assert "overflow" in err
