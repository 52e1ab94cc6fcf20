"""Whether a stage that tokenizers runs on rewritten text makes the same cuts in the text as given."""

from collections.abc import Iterator

from pretok_bench import syntax
from pretok_bench.errors import UnsupportedError
from pretok_bench.models.chain import Stage
from pretok_bench.syntax import tree
from pretok_bench.unicode.charset import CharSet

# ByteLevel leaves these characters as they are, and maps nothing else to one of them.
_UNMAPPED = CharSet.from_ranges([(ord("!"), ord("~") + 1)])


def ignores_byte_map(stage: Stage) -> bool:
    """True if the regex names only unmapped characters, and has no empty match to cut one in two."""
    node = _meaning(stage)
    return (
        node is not None
        and not tree.can_be_empty(node)
        and not any(members - _UNMAPPED for members in _sets(node))
    )


def ignores_replacement(stage: Stage, old: str, new: str) -> bool:
    node = _meaning(stage)
    return node is not None and all((ord(old) in members) == (ord(new) in members) for members in _sets(node))


def _meaning(stage: Stage) -> tree.Node | None:
    try:
        return syntax.meaning(stage.regex, stage.dialect)
    except UnsupportedError:
        return None


def _sets(node: tree.Node) -> Iterator[CharSet]:
    match node:
        case tree.Chars(members) | tree.Lookbehind(members):
            yield members
        case tree.Concat(children) | tree.Alternation(children):
            for child in children:
                yield from _sets(child)
        case tree.Repeat(body) | tree.Atomic(body) | tree.Lookahead(body):
            yield from _sets(body)
