"""Starts a worker in a Python that has nothing of ours installed. Any from 3.9 on can run it by its path.

The modules that such a worker needs use the standard library alone, and import each other relatively.
"""

import importlib
import sys
from pathlib import Path
from types import ModuleType

# Not our own name, since the engine may import its environment's pretok_bench.
_ALIAS = "pretok_bench_worker"

if __name__ == "__main__":
    here = Path(__file__).resolve().parent
    # Python has put this folder first, where its files could hide the engine's own modules.
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != here]
    # Empty packages stand in for these two, whose __init__.py needs our dependencies.
    for name, folder in ((_ALIAS, here.parent), (f"{_ALIAS}.engines", here.parent / "engines")):
        sys.modules[name] = package = ModuleType(name)
        package.__path__ = [str(folder)]
    importlib.import_module(f"{_ALIAS}.workers.host").main()
