"""The peak memory of `verify` and all its workers together, on a corpus of repeated fixtures. Linux only.

python benchmarks/verify_memory.py 2000 --model cl100k --engine fsm --jobs 2
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from pretok_bench import corpus


def resident_bytes(pid: str) -> int:
    """Of a process and its descendants. Pages that they share count for each."""
    with suppress(OSError, IndexError):
        folder = Path("/proc", pid)
        own = int((folder / "status").read_text().split("VmRSS:")[1].split()[0]) * 1024
        children = " ".join(path.read_text() for path in folder.glob("task/*/children")).split()
        return own + sum(map(resident_bytes, children))
    return 0


def main(megabytes: str, *options: str) -> None:
    block = b"".join(text for source in corpus.fixtures() for text in source.texts())
    with tempfile.NamedTemporaryFile(suffix=".txt") as file:
        file.writelines([block] * (int(megabytes) * 1_000_000 // len(block) + 1))
        file.flush()
        start, peak = time.monotonic(), 0
        command = [sys.executable, "-m", "pretok_bench", "verify", "--input", file.name, *options]
        with subprocess.Popen(command) as verify:
            while verify.poll() is None:
                peak = max(peak, resident_bytes(str(verify.pid)))
                time.sleep(0.05)
    print(f"\nPeak of all processes: {peak / 1e6:.0f} MB, in {time.monotonic() - start:.0f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
