"""What `verify` found, as Markdown."""

import re

from pretok_bench import display
from pretok_bench.report import figures, markup
from pretok_bench.verify.findings import Cause, Status, Verdict, Verification

_SHOWN_CAUSES = 6
_SHOWN_CODE_POINTS = 6
_SHOWN_CHARACTERS = 24
_LONG_RUN = re.compile(r"(.)\1{11,}", re.DOTALL)


def render(verification: Verification) -> str:
    title = f"## {markup.text(verification.model)}{', as written' if verification.as_written else ''}"
    rows = [(each.engine, each.status.value, _detail(each)) for each in verification.verdicts]
    blocks = [title, markup.table(("engine", "result", "detail"), rows), _scope(verification)]
    if verification.notes:
        blocks.append("\n".join(f"- {markup.text(note)}" for note in verification.notes))
    for verdict in verification.verdicts:
        if verdict.causes:
            blocks += [f"### {markup.text(verdict.engine)}", render_causes(verdict)]
    return "\n\n".join(blocks)


def render_causes(verdict: Verdict) -> str:
    lines = [line for cause in verdict.causes[:_SHOWN_CAUSES] for line in _cause(cause, verdict.engine)]
    if (hidden := len(verdict.causes) - _SHOWN_CAUSES) > 0:
        lines.append(f"- and at least {figures.count(hidden, 'other cause')}")
    return "\n".join(lines)


def drift(verdict: Verdict) -> str:
    count = figures.count(len(verdict.drifting), "code point")
    return f"{count} assigned or changed after Unicode 16 ({_some_code_points(verdict.drifting, 2)})"


def _scope(verification: Verification) -> str:
    tallies = [("the suite", verification.suite), ("the inputs", verification.inputs)]
    checked = " and ".join(
        f"{name} ({figures.count(tally.texts, 'text')}, {figures.size(tally.size_bytes)})"
        for name, tally in tallies
        if tally.texts
    )
    if not checked:
        return "Nothing was checked."
    scope = f"Checked on {checked} against the splits of {', then '.join(verification.references)}."
    if verification.extra_states is None:
        return scope
    extra = figures.count(verification.extra_states, "state")
    return f"{scope} The suite is complete for splitters with the model's classes and up to {extra} more."


def _detail(verdict: Verdict) -> str:
    details = []
    if verdict.is_reference:
        details.append("gave the right splits, so nothing checked it")
    if verdict.wrong_texts:
        details.append(f"{figures.count(verdict.wrong_texts, 'text')} split wrongly")
    if verdict.reason:
        details.append(verdict.reason)
    if verdict.stopped_in:
        details.append(f"stopped in {verdict.stopped_in}")
    if verdict.drifting:
        details.append(("" if verdict.status is Status.DRIFT else f"{Status.DRIFT} on ") + drift(verdict))
    if verdict.approximate and verdict.status is not Status.UNSUPPORTED:
        details.append("approximate, so no part of the exit status")
    return "; ".join(details)


def _cause(cause: Cause, engine: str) -> list[str]:
    seen = f", as with {_some_code_points(cause.code_points)}" if cause.code_points else ""
    lines = [f"- {markup.text(cause.summary)}{seen} (found in {markup.text(cause.part)})"]
    if cause.text is None:
        return lines
    if len(cause.text) <= _SHOWN_CHARACTERS:
        lines.append(
            f"  - text: {markup.pieces([cause.text])} ({display.code_points(cause.text) or 'empty'})"
        )
    else:
        lines.append(
            f"  - text of {figures.count(len(cause.text.encode()), 'byte')}: {_abridged(cause.text)}"
        )
        if cause.mismatch:
            encoded, offset = cause.text.encode(), cause.mismatch.offset
            near = encoded[max(0, offset - 4) : offset + 4].decode(errors="ignore")
            lines.append(f"  - the splits part at byte {offset:,}, amid {display.code_points(near)}")
    if cause.mismatch:
        for name, pieces in (("right", cause.mismatch.expected), (engine, cause.mismatch.actual)):
            lines.append(f"  - {markup.text(name)}: {markup.pieces(pieces) or 'no pieces'}")
    return lines


def _abridged(text: str) -> str:
    """Long runs as a character and a count, and only the ends of anything else that is long."""
    parts = []
    end = 0
    for run in _LONG_RUN.finditer(text):
        parts += [_ends(text[end : run.start()]), f"{markup.pieces([run[1]])} × {len(run[0]):,}"]
        end = run.end()
    parts = [part for part in (*parts, _ends(text[end:])) if part]
    return " + ".join(parts if len(parts) <= 7 else [*parts[:3], "…", *parts[-3:]])


def _ends(text: str) -> str:
    if len(text) <= 2 * _SHOWN_CHARACTERS:
        return markup.pieces([text]) if text else ""
    return f"{markup.pieces([text[:_SHOWN_CHARACTERS]])} … {markup.pieces([text[-_SHOWN_CHARACTERS:]])}"


def _some_code_points(codes: set[int] | frozenset[int], most: int = _SHOWN_CODE_POINTS) -> str:
    shown = display.code_points("".join(map(chr, sorted(codes)[:most])))
    return f"{shown} …" if len(codes) > most else shown
