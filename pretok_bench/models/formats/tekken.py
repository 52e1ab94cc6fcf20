"""Reads the split of Mistral's tekken.json."""

from collections.abc import Mapping
from typing import Any

from pretok_bench.errors import ModelError
from pretok_bench.models.chain import Behavior, Model, SpecialToken, Stage
from pretok_bench.models.formats import special_tokens
from pretok_bench.models.formats.reading import typed
from pretok_bench.syntax.dialect import Dialect

FILE_NAME = "tekken.json"

# What mistral-common takes for a file that lists none, as those up to v7 do.
_UNLISTED_TOKENS = (
    *("<unk>", "<s>", "</s>", "[INST]", "[/INST]", "[AVAILABLE_TOOLS]", "[/AVAILABLE_TOOLS]"),
    *("[TOOL_RESULTS]", "[/TOOL_RESULTS]", "[TOOL_CALLS]", "[IMG]", "<pad>", "[IMG_BREAK]", "[IMG_END]"),
    *("[PREFIX]", "[MIDDLE]", "[SUFFIX]", "[SYSTEM_PROMPT]", "[/SYSTEM_PROMPT]", "[TOOL_CONTENT]"),
)


def tekken_model(document: Mapping[str, Any], label: str) -> Model:
    config = typed(document, "config", dict)
    # mistral-common hands the pattern to tiktoken, which keeps only the matches.
    stage = Stage(typed(config, "pattern", str), Dialect.FANCY_REGEX, Behavior.REMOVED, invert=True)
    tokens = list(_UNLISTED_TOKENS)
    if document.get("special_tokens") is not None:
        entries = typed(document, "special_tokens", list)
        if not all(isinstance(entry, dict) for entry in entries):
            raise ModelError("'special_tokens' must be a list of objects")
        tokens = [typed(entry, "token_str", str) for entry in entries]
    count = special_tokens.within_limit(typed(config, "default_num_special_tokens", int, 0))
    tokens += [f"<SPECIAL_{number}>" for number in range(len(tokens), count)]
    special = special_tokens.distinct(map(SpecialToken, tokens))
    return Model(label, (stage,), label, special_tokens=special, normalizer=())
