"""Sorting one engine's wrong splits into causes, and counting the real text that each hits."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from pretok_bench.automata.equivalence import plainness
from pretok_bench.checking.examples import Examples
from pretok_bench.checking.spans import Evidence
from pretok_bench.diagnose.faults import Fault, FaultFinder, kind_of
from pretok_bench.diagnose.shrink import SHORT_TEXT_CHARACTERS
from pretok_bench.diagnose.wording import branch_at, wrong_split
from pretok_bench.errors import CallError
from pretok_bench.models.chain import Stage
from pretok_bench.results.verification import Cause, IdChange
from pretok_bench.workers.batch import Batch, Split

# Shrinking is dear, so each kind of wrong edge in real text gets one try, and each part of the suite a share.
_MAX_KINDS_OF_EDGE = 96
_TRIES_PER_PART = 40
_MAX_LONG_TRIES = 2
_LONG_CHARACTERS = 1_000
_MAX_SUSPECTS = 2_000
_MAX_CODE_POINTS = 64


class WrongEdge(NamedTuple):
    """A piece edge that only one of two splits has."""

    text_index: int
    offset: int
    """In bytes from the start of that text."""
    position: int
    """The same in characters."""
    kind: Hashable
    """Edges of one kind mostly have one cause."""


def wrong_edges(evidence: Evidence) -> Iterator[WrongEdge]:
    data, bounds = evidence.batch.data, evidence.batch.bounds
    places, indices, has_edges = evidence.wrong_edges()
    text, characters_before = (
        data.decode(),
        np.append(0, np.cumsum(np.frombuffer(data, np.uint8) & 0xC0 != 0x80)),
    )
    positions, starts, ends = (characters_before[at] for at in (places, bounds[indices], bounds[indices + 1]))
    rows = np.column_stack([indices, places - bounds[indices], has_edges, positions, starts, ends])
    for index, offset, has_edge, position, start, end in rows.tolist():
        beside = text[max(position - 1, start) : min(position + 1, end)]
        yield WrongEdge(index, offset, position - start, (has_edge, *map(kind_of, beside)))


@dataclass(frozen=True)
class _IdExample:
    change: IdChange
    summary: str
    position: int


@dataclass
class _FaultGroup:
    fault: Fault
    """The one with the shortest text."""
    part: str
    odd: set[str] = field(default_factory=set)
    inputs: set[str] = field(default_factory=set)
    lines: int = 0
    ids: _IdExample | None = None
    id_changes: int = 0
    """How often it changes ids in a sample of real text."""


class _LazyTranslation(dict[int, str]):
    """For `str.translate`, filled on demand."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule

    def __missing__(self, code: int) -> str:
        self[code] = self._rule(chr(code))
        return self[code]


class Causes:
    def __init__(
        self, examples: Examples, reference_split: Split, tries_per_part: int = _TRIES_PER_PART
    ) -> None:
        self.examples = examples
        self._reference_split, self._tries_per_part = reference_split, tries_per_part
        self._groups: dict[Hashable, _FaultGroup] = {}
        self._faults: dict[str, Fault | None] = {}
        self._by_edge: dict[Hashable, _FaultGroup] = {}
        self._confusions: dict[Hashable, str] = {}
        self._patterns: list[tuple[re.Pattern[str], _FaultGroup]] = []
        self._tries: Counter[str] = Counter()
        self._long_groups: list[_FaultGroup] = []
        self._unshrunk: _FaultGroup | None = None
        self._has_hung = False

    def ranked(self, stages: Sequence[Stage] = ()) -> list[Cause]:
        """Those that change ids first; then by the real text that each hits, and how plain its text is.

        `stages` are the model's, from which each cause quotes a branch.
        """
        groups = [*self._groups.values()] or ([self._unshrunk] if self._unshrunk else [])
        groups.sort(
            key=lambda g: (
                not g.ids,
                -g.id_changes,
                -len(g.inputs),
                -g.lines,
                not g.fault.text.isascii(),
                _cost(g.fault.text),
            )
        )
        return [_cause(group, stages) for group in groups]

    def texts_without_ids(self) -> list[str]:
        """Of each cause that is not yet known to change ids."""
        return (
            [] if self._has_hung else [group.fault.text for group in self._groups.values() if not group.ids]
        )

    def count_id_change(self, kind_of_edge: Hashable) -> None:
        if kind_of_edge in self._by_edge:
            self._by_edge[kind_of_edge].id_changes += 1

    def lacks_ids_for(self, kind_of_edge: Hashable) -> bool:
        return kind_of_edge not in self._by_edge or not self._by_edge[kind_of_edge].ids

    def add_id_change(
        self, change: IdChange, evidence: Evidence, edge: WrongEdge, engine_split: Split
    ) -> None:
        """Puts it down to the cause of that edge. The evidence is of its text alone."""
        group = next((group for group in self._groups.values() if group.fault.text == change.text), None)
        group = group or self._explain(
            self._finder(engine_split), evidence, 0, edge.position, "the vocabulary"
        )
        # The first is the best, as real text is searched before made-up text.
        if not group.ids:
            group.ids = _IdExample(change, wrong_split(evidence, 0, edge.offset), edge.position)

    def add_real_text(self, evidence: Evidence, engine_split: Split, name: str) -> None:
        self._keep_unshrunk(evidence, name)
        finder, batch = self._finder(engine_split), evidence.batch
        line_feeds = np.flatnonzero(np.frombuffer(batch.data, np.uint8) == ord("\n")).tolist()
        starts = batch.bounds.tolist()
        hit: dict[Hashable, set[int]] = {}
        for index, offset, position, kind in wrong_edges(evidence):
            if kind not in self._by_edge and len(self._by_edge) < _MAX_KINDS_OF_EDGE:
                self._by_edge[kind] = self._explain(finder, evidence, index, position, name)
            if group := self._by_edge.get(kind):
                group.inputs.add(name)
                hit.setdefault(group.fault.key, set()).add(
                    bisect_left(line_feeds, starts[index] + offset) + index
                )
        for key, numbers in hit.items():
            self._groups[key].lines += len(numbers)

    def add_suite_texts(self, evidence: Evidence, engine_split: Split, part: str) -> None:
        """Looks only into texts that the known causes do not explain, lest a common fault hide a rare one."""
        self._keep_unshrunk(evidence, part)
        finder = self._finder(engine_split)
        texts = [evidence.batch[index].decode() for index in evidence.wrong]
        while texts and self._tries[part] < self._tries_per_part and not self._has_hung:
            if self._confusions:
                plain = _LazyTranslation(
                    lambda character: self._confusions.get(self._sort_of(character), character)
                )
                try:
                    evidence = Evidence.of(
                        Batch.encoded(t.translate(plain) for t in texts), self._reference_split, engine_split
                    )
                except CallError:
                    return
            if not (suspects := self._unexplained(evidence)):
                return
            (index, position), *others = suspects[:_MAX_SUSPECTS]
            self._tries[part] += 1
            self._explain(finder, evidence, index, position, part)
            evidence = Evidence(evidence.batch, evidence.expected, evidence.actual, [at for at, _ in others])
            texts = [evidence.batch[index].decode() for index in evidence.wrong]

    def _finder(self, engine_split: Split) -> FaultFinder:
        return FaultFinder(self.examples, self._reference_split, engine_split, self._faults)

    def _unexplained(self, evidence: Evidence) -> list[tuple[int, int]]:
        """Shortest first, each text that has a wrong edge away from the known patterns, and that edge."""
        places, indices, _ = evidence.wrong_edges()
        offsets = places - evidence.batch.bounds[indices]
        stride = 1 + len(places) // max(8 * len(evidence.wrong), _MAX_SUSPECTS)
        spelled, found, unusual = _LazyTranslation(self.examples.like), {}, self._unusual()
        for index, offset in zip(indices[::stride].tolist(), offsets[::stride].tolist(), strict=True):
            if index not in found:
                data = evidence.batch[index]
                around = data[max(offset - 32, 0) : offset + 32].decode(errors="ignore")
                if unusual.isdisjoint(map(self._sort_of, around) if unusual else ()):
                    around = around.translate(spelled)
                    if not any(pattern.search(around) for pattern, _ in self._patterns):
                        found[index] = len(data[:offset].decode(errors="ignore"))
        return sorted(found.items(), key=lambda item: len(evidence.batch[item[0]]))

    def _unusual(self) -> set[Hashable]:
        """The sorts of character that the engine is known to put in a class of their own."""
        groups = (group for group in self._groups.values() if not group.fault.confusion)
        return {self._sort_of(character) for group in groups for character in group.odd}

    def _explain(
        self, finder: FaultFinder, evidence: Evidence, index: int, position: int, part: str
    ) -> _FaultGroup:
        text, fault = evidence.batch[index].decode(), None
        try:
            near = None if self._has_hung else finder.near(text, position)
            is_long = len(near or "") > _LONG_CHARACTERS
            if is_long and len(self._long_groups) >= _MAX_LONG_TRIES:
                return self._long_groups[-1]
            fault = finder.fault_in(near) if near else None
        except CallError as error:
            self._has_hung |= error.status == "timeout"
            summary = "splits wrongly, and breaks down on parts of the text"
        else:
            summary = "wrong after other texts, yet right on its own"
        mismatch = evidence.mismatch(index)
        group = self._add(fault or Fault(summary, summary, text, mismatch), part)
        if fault and len(fault.text) > _LONG_CHARACTERS:
            self._long_groups.append(group)
        return group

    def _add(self, fault: Fault, part: str) -> _FaultGroup:
        group = self._groups.get(fault.key)
        if fault.pattern and not group:
            covering = (
                known
                for pattern, known in self._patterns
                if pattern.search(fault.text) or fault.pattern.search(known.fault.text)
            )
            group = next(covering, None)
        group = group or self._groups.setdefault(fault.key, _FaultGroup(fault, part))
        if _cost(fault.text) < _cost(group.fault.text):
            group.fault = replace(fault, key=group.fault.key)
        group.odd |= fault.odd
        if fault.confusion:
            self._confusions.setdefault(self._sort_of(fault.confusion[0]), fault.confusion[1])
        if fault.pattern:
            self._patterns.append((fault.pattern, group))
        return group

    def _sort_of(self, character: str) -> Hashable:
        """Characters of one sort are taken to share their faults. In ASCII, each may have its own."""
        return character if character.isascii() else (self.examples.like(character), kind_of(character))

    def _keep_unshrunk(self, evidence: Evidence, part: str) -> None:
        """Shown if time runs out before any text is shrunk."""
        if not self._unshrunk:
            index = min(evidence.wrong, key=lambda index: len(evidence.batch[index]))
            mismatch = evidence.mismatch(index)
            summary = "splits wrongly; there was no time to shrink the text"
            self._unshrunk = _FaultGroup(
                Fault(summary, summary, evidence.batch[index].decode(), mismatch), part
            )


def _cost(text: str) -> tuple[int, list[tuple[int, int]], bool]:
    # Of the two orders of CR and LF, real text has one.
    return len(text), sorted(map(plainness, text[:SHORT_TEXT_CHARACTERS]), reverse=True), "\n\r" in text


def _cause(group: _FaultGroup, stages: Sequence[Stage]) -> Cause:
    fault, ids = group.fault, group.ids
    before = fault.text.encode()[: fault.mismatch.offset].decode(errors="ignore")
    text, position = (ids.change.text, ids.position) if ids else (fault.text, len(before))
    return Cause(
        summary=ids.summary if ids else fault.summary,
        remark=fault.remark,
        branch=branch_at(stages, text, position) if 0 < position < len(text) <= _LONG_CHARACTERS else "",
        ids=ids.change if ids else None,
        part=group.part,
        text=fault.text,
        expected=fault.mismatch.expected,
        actual=fault.mismatch.actual,
        offset=fault.mismatch.offset,
        code_points=sorted(map(ord, group.odd))[:_MAX_CODE_POINTS],
        inputs_hit=len(group.inputs),
        lines_hit=group.lines,
    )
