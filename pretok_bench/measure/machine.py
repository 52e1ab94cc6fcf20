"""The machine on which a run is taken."""

import os
import platform
import re
import subprocess
from contextlib import suppress
from pathlib import Path

from pretok_bench.native import _kernel
from pretok_bench.results import Machine

_CPUINFO = Path("/proc/cpuinfo")


def usable_cores() -> list[int]:
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def this_machine() -> Machine:
    return Machine(
        cpu=cpu_name(),
        isa=_kernel.ISAS[0],
        cores=len(usable_cores()),
        system=f"{platform.system()} {platform.machine()}",
        python=platform.python_version(),
    )


def cpu_name() -> str:
    """`compare` warns when this differs between two runs, so its spelling must not change."""
    if platform.system() == "Darwin":
        return output_of("/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string") or platform.machine()
    listing = ""
    with suppress(OSError):
        listing = _CPUINFO.read_text(errors="replace")
    # On Arm the kernel lists only part numbers, which lscpu knows by name.
    return _model_names(listing) or _model_names(output_of("lscpu")) or platform.machine()


def _model_names(listing: str) -> str:
    """Several, if the cores are of several kinds."""
    names = re.findall(r"^[ \t]*model name[ \t]*:(.*)", listing, re.IGNORECASE | re.MULTILINE)
    return " + ".join(dict.fromkeys(name.strip() for name in names if name.strip(" \t-")))


def output_of(*command: str) -> str:
    """Empty if the program is missing or fails."""
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=10,
            env=os.environ | {"LC_ALL": "C"},
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.decode(errors="replace").strip() if done.returncode == 0 else ""
