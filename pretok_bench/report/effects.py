"""What a change of pattern does to each input, as Markdown and as JSON."""

from collections.abc import Iterator, Mapping
from typing import Any

from pretok_bench.counting.changes import SplitChange
from pretok_bench.counting.effects import Effect
from pretok_bench.counting.tokens import TokenTally
from pretok_bench.report import markup, tables
from pretok_bench.report.figures import figure, relative_change, share, size
from pretok_bench.report.markup import name

_CHANGES_SHOWN = 3
_CHANGES_SAVED = 20
_PIECES_SHOWN = 10
_MAX_PIECE = 30


def as_json(effects: Mapping[str, Effect], has_tokens: bool) -> list[dict[str, Any]]:
    return [
        {
            "fixture": row,
            "bytes": effect.size_bytes,
            "pieces_a": effect.pieces_a,
            "pieces_b": effect.pieces_b,
            **(_token_fields(effect.tokens) if has_tokens else {}),
            "changed_bytes": effect.changed_bytes,
            "counts_are_exact": effect.counts_are_exact,
            "changes": [
                {"text": each.text, "a": each.a, "b": each.b, "count": each.count, "clipped": each.is_clipped}
                for each in effect.commonest(_CHANGES_SAVED)
            ],
        }
        for row, effect in effects.items()
    ]


def render(effects: Mapping[str, Effect], a: str, b: str, vocabulary: str = "") -> str:
    on_tokens = _token_blocks(effects, vocabulary) if vocabulary else ()
    return markup.paragraphs([*on_tokens, *_blocks(effects, a, b)])


def ranked(effects: Mapping[str, Effect]) -> dict[str, Effect]:
    """The most affected first."""
    return dict(sorted(effects.items(), key=lambda item: -changed_share(item[1])))


def changed_share(effect: Effect) -> float:
    return effect.changed_bytes / (effect.size_bytes + effect.gained_bytes or 1)


def change_in_pieces(effect: Effect) -> str:
    return relative_change(effect.pieces_a, effect.pieces_b)


def _token_fields(tally: TokenTally) -> dict[str, float]:
    return {
        "tokens_a": tally.tokens_a,
        "tokens_b": tally.tokens_b,
        "lines": tally.lines,
        "changed_lines": tally.changed_lines,
        "changed_line_share": _line_share(tally),
    }


def _line_share(tally: TokenTally) -> float:
    return tally.changed_lines / max(tally.lines, 1)


def _token_blocks(effects: Mapping[str, Effect], vocabulary: str) -> Iterator[str]:
    tallies = [(name(row), effect.tokens) for row, effect in effects.items()]
    tallies.sort(key=lambda row: -_line_share(row[1]))
    if len(tallies) > 1:
        total = TokenTally()
        for _, tally in tallies:
            total.add(tally)
        tallies.append((markup.Markdown("**all**"), total))
    rows = []
    for label, tally in tallies:
        a, b = tally.tokens_a, tally.tokens_b
        cells = [f"{a:,}", f"{b:,}", relative_change(a, b), f"{tally.lines:,}", share(_line_share(tally))]
        rows.append([label, *map(markup.Markdown, cells)])
    yield tables.from_rows(["input", "tokens A", "tokens B", "change", "lines", "ids differ"], rows, "lrrrrr")
    yield f"Both sides use the vocabulary of {name(vocabulary)}. Ids differ is a share of the lines."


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
