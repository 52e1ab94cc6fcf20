"""Engines that follow another version of Unicode: which version, and what that excuses."""

from functools import cache
from itertools import islice

from pretok_bench.automata.marked import MarkedDfa
from pretok_bench.checking.examples import Examples
from pretok_bench.checking.spans import character_edges
from pretok_bench.unicode import VERSION, versions
from pretok_bench.unicode.charset import CharSet
from pretok_bench.workers.batch import Split

# By length in UTF-8, code points that no Unicode version has assigned.
_NEVER_ASSIGNED = {2: "\u0378", 3: "\ufdd0", 4: "\U0001fffe"}
# These have gained case partners and nothing else, and a fault on ß is too likely to be excused.
_LATIN_1 = CharSet.from_ranges([(0, 0x100)])
_OURS = versions.COMPARABLE.index(VERSION)
_MAX_WITNESSES = 24
# A splitter that hard-codes whole blocks, as of Han, seems to know a few additions of every version.
_MIN_SHARE = 0.5
# Of newer additions we know only the age, so the witnesses include those that the model cannot show.
_MIN_SHARE_OF_NEWER = 0.25


def drifting(version: str) -> CharSet:
    """The code points that an engine on this version may class otherwise than we do."""
    return versions.drift(version) - _LATIN_1


@cache
def newer_code_points() -> CharSet:
    return drifting(versions.COMPARABLE[-1])


@cache
def unsettled_code_points() -> CharSet:
    return drifting(versions.COMPARABLE[0]) | newer_code_points()


def stable_examples(dfa: MarkedDfa, caveat: str | None = None) -> Examples:
    """A text that held a code point on which versions differ could have its fault excused as drift."""
    return Examples(dfa, unsettled_code_points(), caveat)


def may_matter(text: str, version: str) -> bool:
    """Whether an engine on that version could split the text otherwise than one on ours."""
    if version not in versions.COMPARABLE:
        return not text.isascii()
    return bool(stand_ins(text, drifting(version)))


def is_older(version: str | None) -> bool:
    return version in versions.COMPARABLE[:_OURS]


def excusable(version: str | None) -> CharSet:
    """A newer version can show in a few code points alone, so those are excused on less evidence."""
    return drifting(version) if version and is_older(version) else newer_code_points()


def stand_ins(text: str, codes: CharSet) -> dict[int, str]:
    """For `str.translate`: the text's members of `codes`, each to an unassigned one of its length."""
    return {ord(char): _stand_in(char) for char in set(text) if ord(char) in codes}


def version_of(code_point: int) -> str:
    """The version after ours that added or changed it."""
    return next(version for version in versions.COMPARABLE[_OURS:] if code_point in versions.drift(version))


def followed_version(split: Split, examples: Examples) -> str | None:
    """The newest version whose additions the engine tells from unassigned code points.

    It is compared with itself alone, so that its faults do not count. None if the model cannot show it,
    or if the engine lacks the additions before those as well: then it has a fault, and no version.
    """
    for version in reversed(versions.COMPARABLE[_OURS + 1 :]):
        if _share_known(split, examples, versions.added_in(version)) > _MIN_SHARE_OF_NEWER:
            return version
    answers = (
        (version, _share_known(split, examples, telling) > _MIN_SHARE)
        for version in reversed(versions.COMPARABLE[: _OURS + 1])
        if (telling := _telling(examples, versions.added_in(version)))
    )
    followed = VERSION
    for version, is_known in answers:
        if is_known:
            # A version may add to one block alone, as 15.1 does to Han, so the one before must agree.
            return followed if all(agrees for _, agrees in islice(answers, 1)) else None
        followed = versions.COMPARABLE[versions.COMPARABLE.index(version) - 1]
    return None


def unknown_to(version: str, examples: Examples) -> CharSet:
    """The code points that an older version lacks, and whose lack shows in the model's split."""
    return _telling(examples, versions.assigned_by(VERSION) - versions.assigned_by(version))


def describe(code_points: set[int], version: str | None) -> str:
    """The drift of an engine that follows that version."""
    shown = " ".join(f"U+{code:04X}" for code in sorted(code_points)[:3])
    lacking = version if is_older(version) else VERSION.removesuffix(".0")
    return f"Unicode version drift: code points unassigned in Unicode {lacking}, such as {shown}"


def _stand_in(character: str) -> str:
    return _NEVER_ASSIGNED[len(character.encode())]


def _telling(examples: Examples, codes: CharSet) -> CharSet:
    for character in _NEVER_ASSIGNED.values():
        codes -= examples.dfa.classes[examples.class_id(character)]
    return codes


def _share_known(split: Split, examples: Examples, codes: CharSet) -> float:
    starts = [chr(start) for start, _ in codes.ranges]
    witnesses = starts[:: 1 + len(starts) // _MAX_WITNESSES]
    cases = []
    for witness in witnesses:
        pair = witness, _stand_in(witness)
        cases += [
            (witness, *texts) for texts in zip(*(examples.framed(each, *pair) for each in pair), strict=True)
        ]
    found = character_edges(split, [text for _, *texts in cases for text in texts])
    known = {case[0] for case, own, other in zip(cases, found[::2], found[1::2], strict=True) if own != other}
    return len(known) / len(witnesses)
