"""`pretok-bench diff`."""

import json
import sys
from typing import TYPE_CHECKING

import click

from pretok_bench import automata
from pretok_bench.cli.options import show_notes
from pretok_bench.display import code_points, printable, visible, visible_pieces
from pretok_bench.errors import UnsupportedError
from pretok_bench.models.chain import Model

if TYPE_CHECKING:
    from pretok_bench.automata.marked import MarkedDfa


@click.command("diff")
@click.argument("a")
@click.argument("b")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True)
def command(a: str, b: str, form: str) -> None:
    """Decide whether two models split every text alike.

    A and B are what --model takes. Prints "equal", or a shortest text that they split differently and
    exits with 1.
    """
    from pretok_bench.models import load_model

    models = [load_model(a), load_model(b)]
    dfas = [_automaton(spec, model) for spec, model in zip((a, b), models, strict=True)]
    for model in models:
        show_notes(model)
    text = automata.shortest_difference(*dfas)
    if text is None:
        click.echo(json.dumps({"equal": True}) if form == "json" else "equal")
        return
    first, second = (dfa.split(text) for dfa in dfas)
    if form == "json":
        click.echo(json.dumps({"equal": False, "text": text, "a": first, "b": second}))
    else:
        rows = [
            ("text", visible(text)),
            ("code points", code_points(text)),
            (printable(a), visible_pieces(first)),
            (printable(b), visible_pieces(second)),
        ]
        width = max(len(label) for label, _ in rows)
        click.echo("\n".join(["different", *(f"{label:{width}}  {value}" for label, value in rows)]))
    sys.exit(1)


def _automaton(spec: str, model: Model) -> "MarkedDfa":
    try:
        return automata.marked_dfa(model.stages)
    except UnsupportedError as error:
        raise UnsupportedError(f"cannot decide, as {spec} has no automaton: {error}") from None
