"""A model as regexes for a program in another dialect, which keeps the matches and the text between them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from pretok_bench import syntax
from pretok_bench.display import visible
from pretok_bench.errors import PatternError, UnsupportedError
from pretok_bench.loading import gap_note
from pretok_bench.models.chain import Behavior, Model, Stage, without_prefix
from pretok_bench.syntax.deep_repeats import last_deep_repeat, respellings
from pretok_bench.syntax.dialect import Dialect
from pretok_bench.syntax.parsed import (
    Choice,
    Group,
    GroupKind,
    OneOf,
    Parsed,
    Quantified,
    SearchAnchor,
    Sequence,
    can_be_empty,
    may_prefer_empty,
    walk,
    with_children,
)
from pretok_bench.syntax.quirks import refuse_unportable
from pretok_bench.syntax.reading import cautions, read, read_by
from pretok_bench.syntax.spelling import is_safe_to_paste
from pretok_bench.syntax.translation import rewrite
from pretok_bench.tables import compiler
from pretok_bench.unicode import VERSION
from pretok_bench.unicode.charset import ANY

# A set with more ranges than this, such as `\w` or `\d`, comes from the engine's tables.
_LISTED_RANGES = 16
_OVERFLOWS = "a repeated group can overflow the engine's stack on a long text"


@dataclass(frozen=True)
class Port:
    regexes: tuple[str, ...]
    flags: str
    notes: tuple[str, ...]


def port(model: Model, dialect: Dialect) -> Port:
    """Raises UnsupportedError unless the regexes split every text as the model does, under our Unicode."""
    plain = without_prefix(model.stages)
    if plain != model.stages and (text := compiler.differing_text(plain, model.stages)):
        raise UnsupportedError(
            f"{model.name} cannot be spelt as regexes: its prefix moves cuts, as in {text!r}. `emit` gives "
            "code that heeds it; or switch it off in a copy of the model, and add it to the text yourself"
        )
    stages = []
    for number, stage in enumerate(plain, 1):
        try:
            stages.append(_port_stage(stage, dialect))
        except (UnsupportedError, PatternError) as error:
            place = f"stage {number}: " if len(model.stages) > 1 else ""
            raise UnsupportedError(f"{model.name} cannot be spelt for {dialect}: {place}{error}") from None
    notes = (note for note in _notes(stages, dialect) if note and note not in model.notes)
    return Port(tuple(stage.regex for stage in stages), dialect.rules.grammar.literal_flags, tuple(notes))


def _port_stage(stage: Stage, dialect: Dialect) -> Stage:
    try:
        root = read(stage.regex, stage.dialect)
    except UnsupportedError:
        is_bare = stage.regex.isprintable() and not dialect.rules.grammar.literal_flags
        if stage.dialect is dialect and stage.behavior is Behavior.ISOLATED and is_bare:
            return stage
        raise
    if stage.dialect is not dialect:
        refuse_unportable(root)
    isolated = _with_loop_of(dialect, _isolating(root, stage), stage.dialect)
    # Few possessive repeats change a split, and their only other spelling is hard to read.
    if (
        not dialect.rules.grammar.has_atomic_groups
        and (plain := _without_atomic_groups(isolated)) != isolated
        and (ported := _written_if_equal(plain, stage, dialect))
    ):
        return ported
    ported = _written(isolated, stage, dialect)
    try:
        text = _difference(stage, ported)
    except UnsupportedError:
        if stage.behavior is Behavior.ISOLATED and not _may_depend_on_loop(root, stage.dialect, dialect):
            return ported
        raise
    if text is None:
        return _for_long_texts(isolated, stage, ported)
    if stage.behavior is Behavior.ISOLATED:
        raise UnsupportedError(f'it goes on otherwise after an empty match, as in "{visible(text)}"')
    raise UnsupportedError(
        f'its behavior is {stage.behavior}, which no regex alone reproduces on "{visible(text)}"; '
        "`emit` writes the whole splitter"
    )


def _for_long_texts(root: Parsed, stage: Stage, ported: Stage) -> Stage:
    """`ported`, which spells `root`, without the repeats that would overflow its engine's stack."""
    while repeat := last_deep_repeat(root, ported.dialect.rules.grammar):
        try:
            compiler.marked_dfa([stage])
        except UnsupportedError:
            return ported  # No respelling could be proved, and `emit` is no way out. A note says so.
        for respelt in respellings(root, repeat):
            if proved := _written_if_equal(respelt, stage, ported.dialect):
                root, ported = respelt, proved
                break
        else:
            raise UnsupportedError(
                f"{_OVERFLOWS}, and no other spelling is known of {repeat}; `emit` writes the whole splitter"
            )
    return ported


def _written_if_equal(root: Parsed, stage: Stage, dialect: Dialect) -> Stage | None:
    try:
        ported = _written(root, stage, dialect)
        return ported if _difference(stage, ported) is None else None
    except (UnsupportedError, PatternError):
        return None


def _isolating(root: Parsed, stage: Stage) -> Parsed:
    """A regex whose matches are likely to be the pieces of a stage that merges."""
    if stage.invert:
        return root
    anything = Quantified(OneOf(ANY), 0, None, lazy=True)
    root_or_end = Choice((root, read(r"\z", Dialect.ONIGURUMA)))
    match stage.behavior, root:
        case Behavior.CONTIGUOUS, _:
            return Quantified(root, 1, None, lazy=False)
        case Behavior.MERGED_WITH_NEXT, OneOf(members):
            return Sequence((root, Quantified(OneOf(~members), 0, None, lazy=False)))
        case Behavior.MERGED_WITH_NEXT, _:
            return Sequence((root, anything, Group(root_or_end, GroupKind.AHEAD)))
        case Behavior.MERGED_WITH_PREVIOUS, OneOf(members):
            word = Quantified(OneOf(~members), 1, None, lazy=False)
            return Choice((Sequence((word, Quantified(root, 0, 1, lazy=False))), root))
        case Behavior.MERGED_WITH_PREVIOUS, _:
            return Sequence((anything, root_or_end))
    return root


def _seeks_longer_match(dialect: Dialect) -> bool:
    return dialect.retries_after_empty_match and not dialect.rules.steps_past_empty_match


def _with_loop_of(target: Dialect, root: Parsed, source: Dialect) -> Parsed:
    """An atomic group around the regex keeps an engine from seeking a longer match after an empty one."""
    if _seeks_longer_match(target):
        needs_group = not _seeks_longer_match(source) and may_prefer_empty(root)
        return Group(root, GroupKind.ATOMIC) if needs_group else root
    is_wrapped = (
        source.rules.steps_past_empty_match and isinstance(root, Group) and root.kind is GroupKind.ATOMIC
    )
    return root.body if is_wrapped and isinstance(root, Group) else root


def _may_depend_on_loop(root: Parsed, source: Dialect, target: Dialect) -> bool:
    if source is target or not can_be_empty(root):
        return False
    has_search_anchor = any(isinstance(node, SearchAnchor) for node in walk(root))
    return has_search_anchor or (may_prefer_empty(root) and not _seeks_longer_match(target))


def _without_atomic_groups(node: Parsed) -> Parsed:
    if isinstance(node, Group) and node.kind is GroupKind.ATOMIC:
        return _without_atomic_groups(node.body)
    return with_children(node, _without_atomic_groups)


def _written(root: Parsed, stage: Stage, dialect: Dialect) -> Stage:
    """With as little change as the dialect allows."""
    rules, grammar = dialect.rules, dialect.rules.grammar
    is_literal = stage.dialect.rules.grammar.literal_flags and stage.regex.startswith("/")
    if (
        all(map(is_safe_to_paste, stage.regex))
        and not is_literal
        and (read_by(rules, grammar.preamble + stage.regex) == root)
    ):
        regex = grammar.finish(grammar.preamble + stage.regex)
    else:
        regex = rewrite(root, rules, stage.dialect.rules)
    # A space at the end of a line would be lost in pasting.
    if regex.endswith(" ") and read_by(rules, shown := regex[:-1] + r"\x20") == read_by(rules, regex):
        regex = shown
    if read_by(rules, bare := regex.removeprefix(grammar.preamble)) == read_by(rules, regex):
        regex = bare
    for caution in cautions(regex, dialect):
        raise UnsupportedError(caution)
    return Stage(regex, dialect)


def _difference(stage: Stage, ported: Stage) -> str | None:
    """Raises UnsupportedError if either has no automaton."""
    trees = [syntax.meaning(each.regex, each.dialect) for each in (stage, ported)]
    is_respelt = trees[0] == trees[1] and replace(ported, regex=stage.regex, dialect=stage.dialect) == stage
    if is_respelt and not can_be_empty(read(stage.regex, stage.dialect)):
        return None
    return compiler.differing_text([stage], [ported])


def _notes(stages: list[Stage], dialect: Dialect) -> Iterator[str | None]:
    if not stages:
        yield "it has no regex: a text is one piece"
    elif len(stages) > 1:
        yield "each regex cuts every piece of the one before into its matches and the text between them"
    else:
        yield gap_note(stages[0])
    yield dialect.rules.grammar.usage
    for stage in stages:
        root = read_by(dialect.rules, stage.regex)
        if root and (repeat := last_deep_repeat(root, dialect.rules.grammar)):
            yield f"{_OVERFLOWS}: {repeat}"
    if any(_uses_unicode_tables(stage) for stage in stages):
        yield (
            f"the splits are the same under Unicode {VERSION}. Only the engine's own Unicode version can "
            "make them differ, on the characters that were added or changed in between"
        )


def _uses_unicode_tables(stage: Stage) -> bool:
    root = read_by(stage.dialect.rules, stage.regex)
    return root is None or any(
        isinstance(node, OneOf)
        and (node.properties or node.folded or len(node.members.ranges) > _LISTED_RANGES)
        for node in walk(root)
    )
