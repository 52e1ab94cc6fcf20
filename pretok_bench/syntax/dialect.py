"""The regex dialects that patterns are written in."""

from enum import StrEnum


class Dialect(StrEnum):
    ONIGURUMA = "oniguruma"
    FANCY_REGEX = "fancy-regex"
    PYTHON_REGEX = "python-regex"

    @property
    def engine(self) -> str:
        """The name of the engine that defines the dialect."""
        from pretok_bench.syntax.reading import OWN_ENGINE

        return OWN_ENGINE[self]

    @property
    def retries_after_empty_match(self) -> bool:
        """How the dialect's engine goes from match to match.

        True: after an empty match it looks for a non-empty one at the same place, and an empty match may
        touch the match before it. False: an empty match that touches the match before it is ignored, and
        the search resumes one character later.
        """
        return self is Dialect.PYTHON_REGEX
