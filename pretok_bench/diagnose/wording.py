"""What a wrong split does to a text, in words. Users' text stands between backticks."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

import regex

from pretok_bench.checking.drift import newer_code_points, stand_ins
from pretok_bench.checking.spans import Evidence
from pretok_bench.corpus.shapes import character_start
from pretok_bench.display import visible
from pretok_bench.errors import PatternError, UnsupportedError
from pretok_bench.models.chain import Behavior, Stage
from pretok_bench.syntax.dialect import Dialect
from pretok_bench.syntax.parsed import Choice
from pretok_bench.syntax.reading import read
from pretok_bench.syntax.translation import rewrite
from pretok_bench.workers.batch import Spans

_QUOTED_CHARACTERS = 20
_MATCH_TIMEOUT_S = 1


def quoted(text: str, limit: int = _QUOTED_CHARACTERS) -> str:
    if len(text) > limit:
        text = f"{text[: limit // 3]}…{text[-(limit // 3) :]}"
    return "`" + visible(text).replace("`", r"\u{0060}") + "`"


def wrong_split(evidence: Evidence, index: int, offset: int) -> str:
    """What the engine does at a wrong edge of that text, and what the model does."""
    text = evidence.batch[index]
    start = character_start(text, offset)
    character = quoted(text[start : start + 4].decode(errors="ignore")[:1])
    if start != offset:
        return f"cuts inside the character {character}"
    right, given = (_piece_at(offset, splits[index]) for splits in (evidence.expected, evidence.actual))
    if not given:
        return f"drops {character}; the model keeps it"
    if not right:
        return f"keeps {character}; the model drops it"
    start, end = right if right[0] < offset else given
    piece, before = (text[start:stop].decode(errors="ignore") for stop in (end, offset))
    place = quoted(before) if len(before) <= _QUOTED_CHARACTERS else f"{len(before):,} characters"
    if right[0] < offset:
        return f"cuts {quoted(piece)} after {place}; the model keeps it whole"
    return f"keeps {quoted(piece)} whole; the model cuts it after {place}"


def _piece_at(offset: int, spans: Spans) -> list[int] | None:
    found: list[list[int]] = spans[(spans[:, 0] <= offset) & (offset < spans[:, 1])].tolist()
    return found[0] if found else None


def branch_at(stages: Sequence[Stage], text: str, position: int) -> str:
    """The branch of the model's regexes whose match ends at the position or runs across it. "" if unsure."""
    # The regex package may follow a newer version of Unicode.
    if stand_ins(text, newer_code_points()):
        return ""
    found = ""
    with suppress(PatternError, UnsupportedError, TimeoutError, regex.error):
        for stage in stages:
            if stage.prefix or stage.behavior not in (Behavior.ISOLATED, Behavior.REMOVED):
                return ""
            root = read(stage.regex, stage.dialect)
            branches = root.branches if isinstance(root, Choice) else (root,)
            patterns = [regex.compile(rewrite(branch, Dialect.PYTHON_REGEX.rules)) for branch in branches]
            start, end, number = _segment_before(position, text, patterns)
            if number is not None and len(branches) * len(stages) > 1:
                found = _sources(root)[number] if isinstance(root, Choice) else stage.regex
            if end == position:
                return found if number is not None else ""
            text, position = text[start:end], position - start
        return found
    return ""


def _sources(choice: Choice) -> list[str]:
    """Each branch as it is written. A branch's own text lacks a group around it, such as (?i:…)."""
    ends = [branch.position - choice.position + len(branch.text) for branch in choice.branches[:-1]]
    bars = [-1, *(choice.text.find("|", end) for end in ends), len(choice.text)]
    return [choice.text[before + 1 : after] for before, after in pairwise(bars)]


def _segment_before(position: int, text: str, branches: Sequence[Any]) -> tuple[int, int, int | None]:
    """The match that holds the character before the position, with its branch; or else the gap."""
    gap_start = at = 0
    while at < len(text):
        matches = ((branch.match(text, at, timeout=_MATCH_TIMEOUT_S), n) for n, branch in enumerate(branches))
        end, number = next(((match.end(), n) for match, n in matches if match), (at, None))
        if end == at:
            at += 1
        elif at >= position:
            return gap_start, at, None
        elif end >= position:
            return at, end, number
        else:
            gap_start = at = end
    return gap_start, len(text), None
