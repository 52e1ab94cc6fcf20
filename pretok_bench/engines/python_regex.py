"""The `regex` module, called from Python as tokenizers call it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import regex

from pretok_bench.engines.helpers import rewrites, translate
from pretok_bench.engines.protocol import Engine, PythonSplitter
from pretok_bench.errors import UnsupportedError
from pretok_bench.models.chain import Behavior, Model, Prefix, Stage

Place = tuple[int, int]


class PythonRegex(Engine):
    interpreted = True
    regex_library = True

    def version(self) -> str:
        return str(regex.__version__)

    def settings(self) -> str:
        return "findall on str, or split where matches leave gaps; returns strings, not offsets"

    def compile(self, model: Model, *, as_written: bool = False) -> PythonSplitter:
        stages = translate(model, "regex", as_written=as_written)
        chain = [_CompiledStage(stage) for stage in stages]
        split = chain[0].pieces if len(chain) == 1 else partial(_pieces, chain)
        locate: Callable[[str], list[Place]] = partial(_places, chain)
        for place, stage in enumerate(stages):
            if stage.prefix:
                prefixed = _PrefixedChain(chain[:place], stage.prefix, chain[place:])
                split, locate = prefixed.pieces, prefixed.places
        return PythonSplitter(split, locate, rewrites(model, stages))


class _CompiledStage:
    def __init__(self, stage: Stage) -> None:
        try:
            self._pattern = regex.compile(stage.regex)
        except (regex.error, RecursionError, OverflowError, ValueError) as error:
            raise UnsupportedError(f"the regex module cannot compile the regex: {error}") from error
        self._stage = stage
        self._cuts = [[stage.behavior.cuts_between(a, b) for b in (False, True)] for a in (False, True)]
        self._keeps_only_matches = stage.behavior is Behavior.REMOVED and stage.invert
        self._splitter = None
        # With a group, findall and split return what the group caught. \K would upset our own.
        is_plain = not self._pattern.groups and r"\K" not in stage.regex
        if is_plain and stage.behavior is Behavior.ISOLATED:
            with suppress(regex.error):
                self._splitter = regex.compile(f"({stage.regex})")
        self._tries_findall = is_plain and (self._keeps_only_matches or stage.behavior is Behavior.ISOLATED)

    def pieces(self, text: str) -> list[str]:
        """By the fastest call that is right for this text. One that failed is not tried on later texts.

        The dialects differ on empty matches, so those need the last way. Holding the GIL (`concurrent`)
        saves releasing it for every match.
        """
        if self._tries_findall:
            matches: list[str] = self._pattern.findall(text, concurrent=False)
            if all(matches) and (self._keeps_only_matches or len("".join(matches)) == len(text)):
                return matches
            self._tries_findall = False
        if self._splitter:
            gaps_and_matches = self._splitter.split(text, concurrent=False)
            if all(gaps_and_matches[1::2]):
                return list(filter(None, gaps_and_matches))
            self._splitter = None
        return [text[start:end] for start, end in self.places(text)]

    def places(self, text: str) -> list[Place]:
        stage = self._stage
        drops = stage.behavior is Behavior.REMOVED
        cuts = self._cuts
        places = []
        start, in_delimiter = 0, False
        for at, is_match in self._segments(text):
            is_delimiter = is_match != stage.invert
            if cuts[in_delimiter][is_delimiter]:
                if start < at and not (drops and in_delimiter):
                    places.append((start, at))
                start = at
            in_delimiter = is_delimiter
        if start < len(text) and not (drops and in_delimiter):
            places.append((start, len(text)))
        return places

    def _segments(self, text: str) -> Iterator[tuple[int, bool]]:
        """Where each segment starts, and whether it is a match."""
        done = 0
        for start, end in self._matches(text):
            if done < start:
                yield done, False
            yield start, True
            done = end
        if done < len(text):
            yield done, False

    def _matches(self, text: str) -> Iterator[Place]:
        """By the rule of the stage's dialect for empty matches, which need not be this module's."""
        retries = self._stage.dialect.retries_after_empty_match
        has_search_anchor = r"\G" in self._stage.regex
        resume, matched_to = 0, -1
        while resume < len(text):
            for match in self._pattern.finditer(text, resume, concurrent=False):
                start, end = place = match.span()
                if start < end or retries:
                    yield place
                    matched_to = end
                    continue
                resume = end + 1
                if end != matched_to:
                    yield place
                    matched_to = end
                    # The next search starts here. Only \G can make it find other than this match again.
                    resume -= has_search_anchor
                break
            else:
                return


@dataclass(frozen=True)
class _PrefixedChain:
    earlier: list[_CompiledStage]
    prefix: Prefix
    later: list[_CompiledStage]

    def pieces(self, text: str) -> list[str]:
        pieces = []
        for at, to in _places(self.earlier, text):
            added = self.prefix.before(text[at:to], is_first=at == 0)
            found = _pieces(self.later, whole := added + text[at:to])
            if len("".join(found)) < len(whole):
                # Where text is dropped, only places tell which pieces hold the prefix.
                return [text[start:end] for start, end in self.places(text)]
            left = len(added)
            while left >= len(found[0]):
                left -= len(found.pop(0))
            found[0] = found[0][left:]
            pieces += found
        return pieces

    def places(self, text: str) -> list[Place]:
        places = []
        for at, to in _places(self.earlier, text):
            added = self.prefix.before(text[at:to], is_first=at == 0)
            origin, found = at - len(added), _places(self.later, added + text[at:to])
            places += [(max(origin + start, at), origin + end) for start, end in found if end > len(added)]
        return places


def _pieces(chain: list[_CompiledStage], text: str) -> list[str]:
    pieces = [text] if text else []
    for stage in chain:
        outer, pieces = pieces, []
        for piece in outer:
            pieces += stage.pieces(piece)
    return pieces


def _places(chain: list[_CompiledStage], text: str) -> list[Place]:
    places = [(0, len(text))] if text else []
    for stage in chain:
        places = [(at + start, at + end) for at, to in places for start, end in stage.places(text[at:to])]
    return places
