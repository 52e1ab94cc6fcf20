"""The last lines of a report of `verify` or `stress`, with which a reader can repeat it."""

from collections.abc import Mapping

from pretok_bench.report import markup
from pretok_bench.results import EngineInfo

_SHOWN_HASH = 12


def provenance(tool: str, engines: Mapping[str, EngineInfo], command: str) -> str:
    versions = [
        f"{name} {info.version or f'build {info.build[:_SHOWN_HASH]}'}"
        for name, info in engines.items()
        if (info.version or info.build) and not info.kernel
    ]
    line = f"Versions: {', '.join(map(markup.text, (tool, *versions)))}."
    return f"{line}\n\nCommand: {markup.code(command)}" if command else line
