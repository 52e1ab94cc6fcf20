"""The added tokens of a tokenizer.json that tiktoken's plain table of special tokens cannot express."""

from pretok_bench.engines.libraries.adapters import token_finder
from pretok_bench.tokenizer.byte_level import Document

_OPTIONS = ("lstrip", "rstrip", "single_word")


def beyond_ranks(document: Document) -> dict[str, str]:
    """Each such token, with why. On a text without any of them, the table gives the right ids."""
    tokens = {token["content"]: token for token in document.get("added_tokens") or () if token["content"]}
    # tokenizers takes the longest token at a place, and looks for the normalized ones only between the rest.
    earlier = [content for content, token in tokens.items() if not token.get("normalized")]
    starts_of_earlier = {content[:end] for content in earlier for end in range(1, len(content))}
    holds_earlier = token_finder(earlier).search

    found = {}
    for content, token in tokens.items():
        cuts = range(1, len(content))
        if options := [option for option in _OPTIONS if token.get(option)]:
            found[content] = f"uses {' and '.join(options)}"
        elif any(content[:cut] in tokens for cut in cuts) or (
            token.get("normalized")
            and (
                holds_earlier(content)
                or any(content[cut:] in starts_of_earlier for cut in range(len(content)))
            )
        ):
            found[content] = "overlaps another"
    return found
