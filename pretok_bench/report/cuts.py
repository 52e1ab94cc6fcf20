"""What `cuts` prints."""

import textwrap
from dataclasses import asdict
from typing import Any

from pretok_bench.cutting import BrokenCut, CutSurvey
from pretok_bench.display import printable, visible, visible_pieces
from pretok_bench.models.chain import Model
from pretok_bench.report import markup, tables


def survey_as_json(found: CutSurvey) -> dict[str, Any]:
    return {
        "model": found.model.name,
        "rules": [*map(asdict, found.rules)],
        "reason": found.obstacle,
        "characters": found.characters,
        "safe_places": found.safe_places,
    }


def survey_as_text(found: CutSurvey) -> str:
    def how_often(places: int) -> str:
        return f"once in {found.characters / places:,.1f} characters" if places else "nowhere"

    name = printable(found.model.name)
    if found.obstacle:
        outcome = "finds no cut"
        if found.leading_tokens:
            outcome = f"cuts only where one of {found.leading_tokens:,} added tokens begins"
        return _filled(f"No rule is sure for {name}: {printable(found.obstacle)}. `safe_cuts` {outcome}.")
    blocks = [f"No simple rule is sure for {name}."]
    if found.rules:
        rows = [(markup.code(r.before), markup.code(r.after), how_often(r.places)) for r in found.rules]
        blocks = [
            _filled(f"A text for {name} may always be cut between these characters of Unicode 16:"),
            tables.from_rows(["before the cut", "after the cut", "in the input"], rows, "llr"),
        ]
    total = f"`safe_cuts` knows more pairs, and can cut the input {how_often(found.safe_places)}."
    return markup.paragraphs([*blocks, _filled(f"{total} {_scope(found.model)}")])


def verdict_as_json(model: Model, broken: BrokenCut | None) -> dict[str, Any]:
    example = {"text": broken.left + broken.right, **asdict(broken)} if broken else {"text": None}
    return {"model": model.name, "safe": not broken, **example}


def verdict_as_text(model: Model, broken: BrokenCut | None) -> str:
    if not broken:
        return _filled(f"Safe: no such cut changes a piece of {printable(model.name)}. {_scope(model)}")
    remark = " Only one of these has an added token." if broken.whole == broken.parts else ""
    return (
        f'Unsafe: cut "{visible(broken.left + broken.right)}" after "{visible(broken.left)}".{remark}\n'
        f"  whole  {visible_pieces(broken.whole)}\n"
        f"  parts  {visible_pieces(broken.parts)}"
    )


def _scope(model: Model) -> str:
    if model.normalizer is not None:
        return "This holds for the whole tokenizer, with its normalizer and added tokens."
    return (
        "This heeds only the split and the listed special tokens. If your tokenizer has a normalizer or more "
        "added tokens, pass its tokenizer.json."
    )


def _filled(text: str) -> str:
    return textwrap.fill(text, tables.PREFERRED_WIDTH, break_long_words=False, break_on_hyphens=False)
