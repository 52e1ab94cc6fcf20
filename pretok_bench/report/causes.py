"""Causes, and what they do to token ids, as Markdown. `verify` and `diff` share it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from pretok_bench import corpus, display
from pretok_bench.report import markup, reproduction
from pretok_bench.report.figures import count, share
from pretok_bench.results.reproduction import Reproduction
from pretok_bench.results.verification import Cause, IdChange, LineCount

NONE_FOUND = "no change of ids found"
SHOWN_CHARACTERS = 24

_SHOWN_CAUSES = 6
_SHOWN_CODE_POINTS = 6
_SHOWN_INPUTS = 3
_SHOWN_IDS = 16
_LONG_RUN = re.compile(r"(.)\1{11,}", re.DOTALL)


@dataclass(frozen=True)
class CauseList:
    causes: Sequence[Cause]
    names: tuple[str, str]
    """Of the right split and of the other."""
    inputs: str
    """The real text, as in "22 fixtures"."""
    has_vocabulary: bool

    def render(self, shows_all: bool) -> str:
        shown = self.causes if shows_all else self.causes[:_SHOWN_CAUSES]
        lines = [line for cause in shown for line in self._cause(cause)]
        if hidden := len(self.causes) - len(shown):
            lines.append(f"- and {count(hidden, 'other cause')}, which `--all` shows")
        return "\n".join(lines)

    def how_to_reproduce(self, recipe: Reproduction | None) -> str:
        change = next((cause.ids for cause in self.causes if cause.ids), None)
        if not (recipe and change):
            return ""
        return (
            f"To reproduce the first change of ids:\n\n{reproduction.as_markdown(recipe, change, self.names)}"
        )

    def _cause(self, cause: Cause) -> list[str]:
        seen = f", as with {some_code_points(cause.code_points)}" if cause.code_points else ""
        headline = markup.phrase(cause.summary) + ("" if cause.remark else seen)
        if cause.part:
            headline += f" (found in {markup.text(cause.part)})"
        details = []
        if cause.ids:
            details += self._id_change(cause.ids)
        elif self.has_vocabulary and cause.expected is not None:
            details.append(f"- {NONE_FOUND}")
        if cause.remark:
            details.append(f"- {markup.phrase(cause.remark)}{seen}")
        if cause.branch:
            details.append(f"- the regex matches there with {markup.code(cause.branch)}")
        if cause.inputs_hit:
            details.append(
                f"- hits {cause.inputs_hit:,} of {self.inputs}, in {count(cause.lines_hit, 'line')}"
            )
        if cause.text is not None and not (cause.ids and cause.ids.text == cause.text):
            details += self._shortest(cause, cause.text)
        return [f"- {headline}", *(f"  {line}" for line in details)]

    def _id_change(self, change: IdChange) -> list[str]:
        is_short = len(change.text) <= 2 * SHOWN_CHARACTERS
        lines = [
            f"- **ids change** on {markup.code(ascii(change.text)) if is_short else _abridged(change.text)}"
        ]
        sides = zip(
            self.names, (change.expected_pieces, change.actual_pieces), shown_ids(change), strict=True
        )
        for name, pieces, ids in sides:
            split = f"{markup.pieces(pieces) or 'no pieces'} → " if is_short else ""
            lines.append(f"  - {markup.text(name)}: {split}{markup.code(ids)}")
        return lines

    def _shortest(self, cause: Cause, text: str) -> list[str]:
        title = "shortest text" if cause.ids else "text"
        if len(text) <= SHOWN_CHARACTERS:
            lines = [f"- {title}: {markup.pieces([text])} ({display.code_points(text) or 'empty'})"]
        else:
            encoded = text.encode(errors="replace")
            lines = [f"- {title} of {count(len(encoded), 'byte')}: {_abridged(text)}"]
            if (offset := cause.offset) is not None:
                near = encoded[max(0, offset - 4) : offset + 4].decode(errors="ignore")
                lines.append(f"- the splits part at byte {offset:,}, amid {display.code_points(near)}")
        if cause.expected is not None and cause.actual is not None and not cause.ids:
            for name, pieces in zip(self.names, (cause.expected, cause.actual), strict=True):
                lines.append(f"- {markup.text(name)}: {markup.pieces(pieces) or 'no pieces'}")
        return lines


def shown_ids(change: IdChange) -> list[str]:
    """Both lists; of long ones, the part where they first differ."""
    sides = change.expected, change.actual
    if max(map(len, sides)) <= _SHOWN_IDS:
        return [*map(str, sides)]
    alike = next((at for at, (a, b) in enumerate(zip(*sides, strict=False)) if a != b), min(map(len, sides)))
    start = max(alike - 2, 0)
    shown = []
    for ids in sides:
        before, after = ["…"] if start else [], ["…"] if len(ids) > start + _SHOWN_IDS else []
        shown.append(f"[{', '.join([*before, *map(str, ids[start : start + _SHOWN_IDS]), *after])}]")
    return shown


def _fraction(counted: LineCount) -> float:
    return counted.changed / max(counted.lines, 1)


def changed_lines(
    lines: Mapping[str, LineCount], inputs: str, vocabulary: str, shown: Callable[[str], str] = markup.name
) -> str:
    """How much the causes matter. `shown` makes a name safe."""
    counts = lines.values()
    total = LineCount.model_construct(
        lines=sum(c.lines for c in counts), changed=sum(c.changed for c in counts)
    )
    sentence = (
        f"With the vocabulary of {shown(vocabulary)}, the ids change in {total.changed:,} of "
        f"{count(total.lines, 'line')} of {inputs} ({share(_fraction(total))})"
    )
    hit = [name for name in lines if lines[name].changed]
    hit.sort(key=lambda name: -_fraction(lines[name]))
    languages = {source.name for source in corpus.fixtures() if source.group == "language"}

    def highest(names: Sequence[str]) -> str:
        return ", ".join(f"{shown(name)} ({share(_fraction(lines[name]))})" for name in names[:_SHOWN_INPUTS])

    in_languages, in_others = (
        [name for name in hit if name in languages],
        [name for name in hit if name not in languages],
    )
    if in_languages and in_others:
        return (
            f"{sentence}. Of the languages, the share is highest in {highest(in_languages)}; "
            f"of the rest, in {highest(in_others[:1])}."
        )
    return (
        f"{sentence}. The share is highest in {highest(hit)}." if hit and len(lines) > 1 else f"{sentence}."
    )


def _abridged(text: str) -> str:
    """Long runs as a character and a count, and only the ends of anything else that is long."""
    parts = []
    end = 0
    for run in _LONG_RUN.finditer(text):
        parts += [_ends(text[end : run.start()]), f"{markup.pieces([run[1]])} × {len(run[0]):,}"]
        end = run.end()
    parts = [part for part in (*parts, _ends(text[end:])) if part]
    return " + ".join(parts if len(parts) <= 7 else [*parts[:3], "…", *parts[-3:]])


def _ends(text: str) -> str:
    if len(text) <= 2 * SHOWN_CHARACTERS + 24:
        return markup.pieces([text]) if text else ""
    return f"{markup.pieces([text[:SHOWN_CHARACTERS]])} … {markup.pieces([text[-SHOWN_CHARACTERS:]])}"


def some_code_points(codes: Sequence[int], limit: int = _SHOWN_CODE_POINTS) -> str:
    shown = display.code_points("".join(map(chr, codes[:limit])))
    return f"{shown} …" if len(codes) > limit else shown
