"""What users should be told about the regexes that they give."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from pretok_bench.display import printable
from pretok_bench.errors import PatternError, UnsupportedError
from pretok_bench.models.chain import Stage
from pretok_bench.syntax.dialect import Dialect
from pretok_bench.syntax.dialects.javascript import LITERAL
from pretok_bench.syntax.pasted import recognise
from pretok_bench.syntax.reading import MAX_LENGTH, cautions


def reading_notes(stages: Sequence[Stage]) -> tuple[str, ...]:
    """Where regexes of one dialect may not mean what their author thinks."""
    notes = list(_pasted_notes([stage.regex for stage in stages], stages[0].dialect)) if stages else []
    for stage in stages:
        with suppress(UnsupportedError):
            notes += cautions(stage.regex, stage.dialect)
    return tuple(dict.fromkeys(notes))


@contextmanager
def explaining_pasted(regexes: Sequence[str], dialect: Dialect | None) -> Iterator[None]:
    """Quoting often makes a regex malformed or ambiguous, and is then the better explanation."""
    try:
        yield
    except PatternError as error:
        if note := next(_pasted_notes(regexes, dialect), None):
            raise PatternError(f"{error}. Also, {note}") from None
        raise


def _pasted_notes(regexes: Sequence[str], dialect: Dialect | None) -> Iterator[str]:
    for number, regex in enumerate(regexes, 1):
        if len(regex) > MAX_LENGTH or (dialect is Dialect.JAVASCRIPT and LITERAL.fullmatch(regex)):
            continue
        if pasted := recognise(regex):
            which = f"regex {number}" if len(regexes) > 1 else "the regex"
            yield (
                f"{which} is read as it stands, but looks pasted from source code: {pasted.cause}. "
                f"Probably meant: {printable(pasted.meant)}"
            )
