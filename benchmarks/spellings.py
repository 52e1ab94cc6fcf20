"""Times spellings of one split in PCRE2's JIT, to show that the rewrites cost it nothing.

python benchmarks/spellings.py FILE...
"""

import sys
from array import array
from pathlib import Path
from statistics import geometric_mean

from pretok_bench import models, syntax
from pretok_bench.engines.pcre2 import Pcre2
from pretok_bench.models.chain import Model, Stage
from pretok_bench.workers.native_runner import NativeRunner

ROUNDS = 9
SEPARATORS = r"\t-\r\x{85}\p{Z}"


def spellings(name: str) -> dict[str, str]:
    (stage,) = models.load_model(name).stages
    found = {"rewritten": syntax.translate(stage.regex, stage.dialect, "pcre2")}
    if "&&" in stage.regex:
        guarded = stage.regex.replace(r"&&[^\p{Han}]]", r"](?<!\p{Han}))")
        for opening in (r"[\p{Lu}", r"[\p{Ll}"):
            guarded = guarded.replace(opening, f"(?:{opening}")
        return found | {"class and lookaround": guarded.replace("{Han}", "{sc=Han}")}
    listed = stage.regex.replace(r"[^\s", f"[^{SEPARATORS}").replace(r"\S", f"[^{SEPARATORS}]")
    return found | {
        "as written": stage.regex,
        "white space as a class": listed.replace(r"\s", f"[{SEPARATORS}]"),
    }


def best_times(regexes: dict[str, str], text: bytes) -> dict[str, int]:
    runners = {}
    for label, regex in regexes.items():
        # Any dialect will do, since the regex goes to the engine as it is.
        model = Model(label, (Stage(regex, syntax.Dialect.ONIGURUMA),))
        splitter = Pcre2().compile(model, as_written=True)
        runners[label] = NativeRunner(splitter, splitter.new_context(), text, array("q", [0, len(text)]))
    rounds = [{label: runner.time(1) for label, runner in runners.items()} for _ in range(ROUNDS)]
    return {label: min(taken[label].end_ns - taken[label].start_ns for taken in rounds) for label in runners}


def main() -> None:
    texts = [Path(path).read_bytes().decode().encode() for path in sys.argv[1:]]
    for name in ("gpt2", "cl100k", "o200k", "kimi-k2"):
        regexes = spellings(name)
        times = [best_times(regexes, text) for text in texts]
        for label in regexes:
            ratio = geometric_mean(taken[label] / taken["rewritten"] for taken in times)
            print(f"{name:8} {label:24} {ratio:.2f} × the time of the rewrite")


if __name__ == "__main__":
    main()
