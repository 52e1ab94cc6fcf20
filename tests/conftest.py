import gc
import io
import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["expected_skips", "run_folder"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Between the compiler's small products, the idle threads of OpenBLAS spin on the other worker's core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# A JVM that lives for seconds spends more on its optimising compiler and its collector than they save.
os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")


def pytest_collection_finish():
    """Tests build millions of small lists, and each collection would walk all that has been imported."""
    gc.freeze()
    gc.set_threshold(100_000)


@pytest.fixture(scope="session")
def shared():
    """The folder of outside data beside the checkout."""
    from expected_skips import skip_as_expected  # Once pytest has loaded it as a plug-in.

    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        skip_as_expected("no ../shared beside the checkout")
    return folder


@pytest.fixture(scope="session")
def gpt2_tokenizer():
    """The real one, from the hub."""
    import tokenizers
    from expected_skips import skip_as_expected

    try:
        return tokenizers.Tokenizer.from_pretrained("openai-community/gpt2")
    except Exception as error:
        skip_as_expected(f"cannot get gpt2 from the hub: {error}")


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs a command in an empty folder, and gives its status, output and errors."""
    from in_process import run_command

    monkeypatch.chdir(tmp_path)

    def outcome(*args, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        return run_command(capsys, *args)

    return outcome
