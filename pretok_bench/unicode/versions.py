"""What each version of Unicode added and changed, by which an engine's version can be told."""

from functools import cache

from pretok_bench.unicode import VERSION, data
from pretok_bench.unicode.charset import CharSet

VERSIONS = tuple(data.load()["added"])
"""Those that added characters, oldest first. The last ones are newer than ours."""
COMPARABLE = VERSIONS[-len(data.load()["changed"]) - 1 :]
"""The versions between which the changes are known."""


def added_in(version: str) -> CharSet:
    """The code points of this age. Noncharacters, which are `Cn` in every version, have none."""
    return data.unpack(data.load()["added"][version])


@cache
def assigned_by(version: str) -> CharSet:
    return CharSet.union(map(added_in, VERSIONS[: VERSIONS.index(version) + 1]))


def changed_in(version: str) -> CharSet:
    """The older characters to which this version gave another general category, script or case partner,
    or that it moved into or out of Alphabetic, Uppercase, Lowercase or White_Space.

    It is known for the comparable versions but the first, as the releases of `regex` show it.
    """
    return data.unpack(data.load()["changed"][version])


@cache
def drift(version: str) -> CharSet:
    """The code points that a comparable version, older or newer, may class otherwise than ours does."""
    low, high = sorted(map(COMPARABLE.index, (version, VERSION)))
    between = COMPARABLE[low + 1 : high + 1]
    return CharSet.union([*map(added_in, between), *map(changed_in, between)])
