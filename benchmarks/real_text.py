"""Builds the corpus behind the published figures, and says which files differ from those that were timed.

python benchmarks/real_text.py CLONES_FOLDER OUT_FOLDER

CLONES_FOLDER holds these repositories from GitHub, each checked out at its commit with line ends unchanged:

    MicrosoftTranslator/NTREX    8561f6a6
    OpenLogicProject/OpenLogic   9620cc73
    SWE-agent/SWE-agent          3ea751c0

python.txt comes from the standard library, which was that of CPython 3.11.7.
"""

import hashlib
import random
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

MOST_BYTES = 256 << 10
NTREX_NAMES = {"cmn_Hani": "ref.zho-CN", "eng_Latn": "src.eng"}
EMOJI = [
    *range(0x1F300, 0x1F3FA),
    *range(0x1F400, 0x1F4FD),
    *range(0x1F600, 0x1F650),
    *range(0x1F90C, 0x1F9FF),
]
# The start of each file's SHA-256. A language's name ends in its script.
TIMED = {
    "agentic_swe": "a93557c9d740",
    "amh_Ethi": "16c360dd51a6",
    "arb_Arab": "7dabd2a3937e",
    "ben_Beng": "a950b5fd21ea",
    "cmn_Hani": "8bcd6f0868d3",
    "deu_Latn": "884a75204d01",
    "ell_Grek": "3d36294525c9",
    "emoji": "70692035e27d",
    "eng_Latn": "389e8f5796c6",
    "fra_Latn": "a35c3d349074",
    "heb_Hebr": "95c02be24551",
    "hin_Deva": "b8bd1035713c",
    "jpn_Jpan": "b6ce842f93f6",
    "kat_Geor": "31961d8db715",
    "kor_Hang": "d1d8003285d5",
    "math_latex": "38baadcca19e",
    "python": "5bd0e765b355",
    "rus_Cyrl": "a1e8354eef02",
    "tam_Taml": "cf088b520e40",
    "tha_Thai": "e3fb6f94dc41",
    "vie_Latn": "508f1689cd7a",
}


def emoji() -> bytes:
    """Random emoji, with a space or a line end after every 20 on average."""
    draw = random.Random(0).random
    characters = (
        chr(EMOJI[int(draw() * len(EMOJI))]) + ("" if draw() > 0.05 else " \n"[draw() < 0.5])
        for _ in range(MOST_BYTES // 4)
    )
    return "".join(characters).encode()


def joined(paths: Iterable[Path]) -> bytes:
    return b"".join(path.read_bytes() for path in paths)


def sources(clones: Path) -> dict[str, bytes]:
    def matching(*patterns: str) -> bytes:
        if not (paths := [path for pattern in patterns for path in sorted(clones.glob(pattern), key=str)]):
            sys.exit(f"{clones} has no {patterns[0]}")
        return joined(paths)

    news = {name: NTREX_NAMES.get(name, f"ref.{name[:3]}") for name in TIMED if name[-4].isupper()}
    library = Path(sysconfig.get_path("stdlib"))
    return {
        **{name: matching(f"NTREX/NTREX-128/newstest2019-{part}.txt") for name, part in news.items()},
        "math_latex": matching("OpenLogic/content/first-order-logic/**/*.tex"),
        "agentic_swe": matching(
            "SWE-agent/tests/test_data/trajectories/*/*.traj",
            "SWE-agent/trajectories/demonstrations/*/*.traj",
        ),
        "python": joined(library / f"{name}.py" for name in ("argparse", "typing", "inspect")),
        "emoji": emoji(),
    }


def main(clones: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for name, whole in sources(clones).items():
        text = whole[: whole.rindex(b"\n", 0, MOST_BYTES) + 1]
        (out / f"{name}.txt").write_bytes(text)
        digest = hashlib.sha256(text).hexdigest()[:12]
        print(name, "is as timed" if digest == TIMED[name] else f"differs: {digest}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
