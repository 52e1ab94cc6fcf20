"""What `list` prints: the models, engines and fixtures."""

import textwrap
from collections.abc import Iterable, Sequence

from tabulate import tabulate

from pretok_bench import corpus, models
from pretok_bench.display import printable
from pretok_bench.errors import UnsupportedError
from pretok_bench.models import Model, llama_cpp
from pretok_bench.models.formats import normalizers
from pretok_bench.tables import compiler, recognition
from pretok_bench.workers.worker import describe_engines

_SHOWN_TOKENS = 8


def overview() -> list[str]:
    return [_models(), _llama_cpp_names(), _engines(), _fixtures()]


def _models() -> str:
    aliases = models.aliases()
    rows = [
        (
            name,
            model.stages[0].dialect if model.stages else "",
            str(len(model.stages)),
            ", ".join(other for other in recognition.catalogue_equals(model) if other != name),
            ", ".join(alias for alias, entry in aliases.items() if entry == name),
        )
        for name, model in models.catalogue().items()
    ]
    refused = "".join(f"\nNo entry for {name}: {reason}." for name, reason in models.REFUSED.items())
    return f"{_table(('model', 'dialect', 'stages', 'equals', 'aliases'), rows)}\n{refused}"


def _llama_cpp_names() -> str:
    names = ", ".join(sorted(llama_cpp.names()))
    return textwrap.fill(
        f"Names of llama.cpp, bare or as llama.cpp:NAME: {names}.", 110, break_on_hyphens=False
    )


def _engines() -> str:
    rows = [
        (name, "", f"unavailable: {about}")
        if isinstance(about, str)
        else (name, about.version, about.settings)
        for name, about in describe_engines().items()
    ]
    return _table(("engine", "version", "settings"), rows)


def _fixtures() -> str:
    rows = [(source.name, source.group, f"{source.sample().size_bytes:,}") for source in corpus.fixtures()]
    return _table(("fixture", "group", "bytes"), rows)


def details(model: Model) -> str:
    try:
        compiler.marked_dfa(model.stages)
        equals = ", ".join(recognition.catalogue_equals(model)) or "no catalogue pattern"
    except UnsupportedError as error:
        equals = f"not decided, since the automaton refuses it: {error}"
    rows = [("model", model.name), ("source", model.source)]
    if model.normalizer is not None:
        rows.append(("normalizer", normalizers.describe(model.normalizer)))
    if model.piece_prefix:
        rows.append(("prefix", f"after the split, {model.piece_prefix.describe()}"))
    for number, stage in enumerate(model.stages, 1):
        rows += [(f"stage {number}", stage.describe()), ("regex", f"/{stage.regex}/")]
    if tokens := model.special_tokens:
        shown = " ".join(token.content for token in tokens[:_SHOWN_TOKENS])
        more = f" and {len(tokens) - _SHOWN_TOKENS:,} more" if len(tokens) > _SHOWN_TOKENS else ""
        rows.append(("special tokens", shown + more))
    rows += [("equals", equals), *(("note", note) for note in model.notes)]
    return _table((), rows)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    cells = [[printable(cell) for cell in row] for row in rows]
    return str(tabulate(cells, [name.upper() for name in header], tablefmt="plain", disable_numparse=True))
