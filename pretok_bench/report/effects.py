"""What a change of pattern does to each input, as Markdown and as JSON."""

from collections.abc import Iterator, Mapping
from typing import Any

from pretok_bench.counting.changes import SplitChange
from pretok_bench.counting.effects import Effect
from pretok_bench.report import markup, tables
from pretok_bench.report.figures import BLANK, figure, size
from pretok_bench.report.markup import name

_CHANGES_SHOWN = 3
_CHANGES_SAVED = 20
_PIECES_SHOWN = 10
_MAX_PIECE = 30


def as_json(effects: Mapping[str, Effect]) -> list[dict[str, Any]]:
    return [
        {
            "fixture": row,
            "bytes": effect.size_bytes,
            "pieces_a": effect.pieces_a,
            "pieces_b": effect.pieces_b,
            "changed_bytes": effect.changed_bytes,
            "counts_are_exact": effect.counts_are_exact,
            "changes": [
                {"text": each.text, "a": each.a, "b": each.b, "count": each.count, "clipped": each.is_clipped}
                for each in effect.commonest(_CHANGES_SAVED)
            ],
        }
        for row, effect in effects.items()
    ]


def render(effects: Mapping[str, Effect], a: str, b: str) -> str:
    return markup.paragraphs(_blocks(effects, a, b))


def ranked(effects: Mapping[str, Effect]) -> dict[str, Effect]:
    """The most affected first."""
    return dict(sorted(effects.items(), key=lambda item: -changed_share(item[1])))


def changed_share(effect: Effect) -> float:
    return effect.changed_bytes / (effect.size_bytes + effect.gained_bytes or 1)


def share(fraction: float) -> str:
    """Never 0.0% for some, nor 100.0% for less than all."""
    if 0 < fraction < 0.001:
        return "under 0.1%"
    return f"{fraction:.0%}" if fraction in (0, 1) else f"{min(fraction, 0.999):.1%}"


def change_in_pieces(effect: Effect) -> str:
    if not effect.pieces_a:
        return BLANK
    gain = effect.pieces_b - effect.pieces_a
    fraction = abs(gain) / effect.pieces_a
    if fraction < 0.0005:
        return "0.0%" if gain else "0%"
    return f"{'+' if gain > 0 else '−'}{fraction:,.1%}"


def _blocks(effects: Mapping[str, Effect], a: str, b: str) -> Iterator[str]:
    effects, total = ranked(effects), Effect()
    for e in effects.values():
        total.add(Effect(e.size_bytes, e.pieces_a, e.pieces_b, e.changed_bytes, e.gained_bytes))
    rows = [[name(row), *_figures(effect)] for row, effect in effects.items()]
    if len(rows) > 1:
        rows.append([markup.Markdown("**all**"), *_figures(total)])
    header = [
        "input",
        "size",
        "pieces A",
        "pieces B",
        "change",
        "bytes/piece A",
        "bytes/piece B",
        "split differently",
    ]
    yield tables.from_rows(header, rows, "lrrrrrrr")
    yield (
        f"A is {name(a)} and B is {name(b)}. "
        "Split differently is the share of bytes in pieces that only one of them gives."
    )
    if total.changed_bytes:
        yield "The commonest changes:"
    for row, effect in effects.items():
        if effect.changed_bytes:
            changes = (_change(each, effect.counts_are_exact) for each in effect.commonest(_CHANGES_SHOWN))
            yield "\n".join([f"- {name(row)}", *changes])


def _figures(effect: Effect) -> list[markup.Markdown]:
    counts = effect.pieces_a, effect.pieces_b
    cells = [
        size(effect.size_bytes),
        *(f"{pieces:,}" for pieces in counts),
        change_in_pieces(effect),
        *(figure(effect.size_bytes / pieces if pieces else None) for pieces in counts),
        share(changed_share(effect)),
    ]
    return [*map(markup.Markdown, cells)]


def _change(change: SplitChange, is_exact: bool) -> str:
    def side(pieces: list[str]) -> str:
        shown = markup.pieces(pieces[:_PIECES_SHOWN], _MAX_PIECE) or "dropped"
        return f"{shown} …" if change.is_clipped or len(pieces) > _PIECES_SHOWN else shown

    often = f"{change.count:,}×" if is_exact else f"at least {change.count:,}×"
    return f"  - {often}: {side(change.a)} → {side(change.b)}"
