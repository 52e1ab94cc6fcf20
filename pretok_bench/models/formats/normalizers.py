"""A normalizer object of tokenizer.json to a flat list of steps, spelt in one way."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pretok_bench import syntax
from pretok_bench.errors import ModelError, UnsupportedError
from pretok_bench.models.chain import Prefix
from pretok_bench.syntax import tree
from pretok_bench.syntax.dialect import Dialect

Step = dict[str, Any]
FORMS = ("NFC", "NFD", "NFKC", "NFKD")


def steps_of(normalizer: Any) -> list[Step]:
    steps: list[Step] = []
    for step in _flattened(normalizer):
        kind, last = step["type"], steps[-1]["type"] if steps else ""
        if kind in FORMS and last in FORMS:
            # UAX #15: the later form says whether to compose, and either can ask for compatibility.
            steps[-1] = {"type": ("NFK" if "K" in kind + last else "NF") + kind[-1]}
        elif kind == last == "Strip":
            steps[-1] = steps[-1] | {side: True for side in ("strip_left", "strip_right") if step.get(side)}
        elif not (kind == last == "Lowercase" or _does_nothing(step)):
            steps.append(step)
    return steps


def as_json(steps: Iterable[Step]) -> tuple[str, ...]:
    return tuple(json.dumps(step, sort_keys=True) for step in steps)


def describe(normalizer: Sequence[str]) -> str:
    return ", ".join(json.loads(step)["type"] for step in normalizer) or "none"


def replacing(old: str, new: str) -> Step:
    return {"type": "Replace", "pattern": {"String": old}, "content": new}


def literal_replacement(step: Step) -> tuple[str, str] | None:
    match step:
        case {"type": "Replace", "pattern": {"String": str(old)}, "content": str(new)} if old:
            return old, new
    return None


def take_prefix(steps: list[Step]) -> Prefix | None:
    """Removes the last Prepend, if the steps after it treat the prefix and the text separately."""
    for index in reversed(range(len(steps))):
        if steps[index]["type"] == "Prepend" and isinstance(text := steps[index].get("prepend"), str):
            del steps[index]
            for old, new in filter(None, map(literal_replacement, steps[index:])):
                text = text.replace(old, new)
            return Prefix(text, from_normalizer=True)
        old, new = literal_replacement(steps[index]) or ("", "")
        if len(old) != 1 or not new:
            break
    return None


def _flattened(normalizer: Any) -> Iterator[Step]:
    match normalizer:
        case None:
            pass
        case {"normalizers": list(members)}:
            for member in members:
                yield from _flattened(member)
        case {"type": "Replace", "pattern": {"Regex": regex}}:
            yield normalizer | {"pattern": _pattern(regex)}
        case {"clean_text": _}:
            # The oldest files name no type. Unless they say otherwise, accents go where capitals do.
            strips = normalizer.get("strip_accents")
            strips = normalizer.get("lowercase") if strips is None else strips
            yield {"type": "BertNormalizer"} | normalizer | {"strip_accents": strips}
        case {"type": str()}:
            yield normalizer
        case _:
            raise ModelError("a normalizer must be null, or an object with a 'type'")


def _pattern(regex: Any) -> dict[str, str]:
    """As both formats of tokenizer.json can state it, and as a string if it is one."""
    try:
        match regex:
            case {"pattern": str(tagged), "syntax": str(name)}:
                regex = syntax.translate(tagged, Dialect(name), Dialect.ONIGURUMA)
            case str():
                pass
            case _:
                raise ModelError("the Regex of a Replace must be a string")
    except UnsupportedError as error:
        raise ModelError(f"cannot reproduce the regex of a Replace: {error}") from None
    try:
        root = syntax.meaning(regex, Dialect.ONIGURUMA)
    except UnsupportedError:
        return {"Regex": regex}
    nodes = root.items if isinstance(root, tree.Concat) else (root,)
    sets = [node.members for node in nodes if isinstance(node, tree.Chars) and len(node.members) == 1]
    if nodes and len(sets) == len(nodes):
        return {"String": "".join(chr(code) for members in sets for code in members)}
    return {"Regex": regex}


def _does_nothing(step: Step) -> bool:
    if step["type"] in ("Prepend", "Strip", "BertNormalizer"):
        settings = [value for key, value in step.items() if key != "type"]
        return bool(settings) and not any(settings)
    return (pair := literal_replacement(step)) is not None and pair[0] == pair[1]
