"""What `diff --train` found, as Markdown and as JSON."""

from collections.abc import Sequence
from typing import Any

from pretok_bench.counting.training import TrainedSplit, TrainingSample
from pretok_bench.report import markup, tables
from pretok_bench.report.figures import figure, relative_change, size


def as_json(names: Sequence[str], sample: TrainingSample, trained: Sequence[TrainedSplit]) -> dict[str, Any]:
    """Each list has an entry for each model."""
    inputs = [
        {
            "fixture": row,
            "held_out_bytes": size_bytes,
            "tokens": [each.tokens[row] for each in trained],
            "bytes_per_token": [_bytes_per_token(size_bytes, each.tokens[row]) for each in trained],
        }
        for row, size_bytes in sample.held_out_bytes.items()
    ]
    train = {
        "models": names,
        "vocabulary_sizes": [each.vocabulary_size for each in trained],
        "training_bytes": sample.training_bytes,
        "held_out_bytes": sum(sample.held_out_bytes.values()),
    }
    return {"train": train, "inputs": inputs}


def render(names: Sequence[str], sample: TrainingSample, trained: Sequence[TrainedSplit], asked: int) -> str:
    sizes = sample.held_out_bytes
    rows = [[markup.name(row), *_cells(sizes[row], [each.tokens[row] for each in trained])] for row in sizes]
    if len(rows) > 1:
        totals = [sum(each.tokens.values()) for each in trained]
        rows.append([markup.Markdown("**all**"), *_cells(sum(sizes.values()), totals)])
    header = ["input", "held out", *map(markup.name, names)]
    origin = "from all of the input" if sample.is_complete else "from the start of each input"
    sentences = [
        f"Bytes per token on held-out text; more is better. In brackets is the change in tokens against "
        f"{markup.name(names[0])}. Each model got a BPE of {asked:,} tokens, trained on the same sample of "
        f"{size(sample.training_bytes)} {origin}."
    ]
    sentences += [
        f"The sample gave {markup.name(name)} only {each.vocabulary_size:,} tokens."
        for name, each in zip(names, trained, strict=True)
        if each.vocabulary_size < asked
    ]
    return markup.paragraphs(
        [tables.from_rows(header, rows, "l" + "r" * (len(header) - 1)), " ".join(sentences)]
    )


def _cells(size_bytes: int, counts: Sequence[int]) -> list[markup.Markdown]:
    first, *others = (figure(_bytes_per_token(size_bytes, tokens)) for tokens in counts)
    changes = (relative_change(counts[0], tokens) for tokens in counts[1:])
    cells = [
        size(size_bytes),
        first,
        *(f"{own} ({change})" for own, change in zip(others, changes, strict=True)),
    ]
    return [*map(markup.Markdown, cells)]


def _bytes_per_token(size_bytes: int, tokens: int) -> float | None:
    return size_bytes / tokens if tokens else None
