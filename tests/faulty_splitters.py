"""Splitters for examples/words.toml that go wrong in every way we know of, each on texts that hold "!"."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import regex

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
WORDS = str(EXAMPLES / "words.toml")
right = regex.compile("[0-9]{1,3}| ?[^ 0-9]+| ").findall


def spec(function):
    return f"mine=py:{__file__}:{function}"


def build_library(source, library):
    subprocess.run([os.environ.get("CC", "cc"), "-shared", "-fPIC", source, "-o", library], check=True)
    return library


def _faulty(fault):
    return lambda text: fault(text) if "!" in text else right(text)


def _leave_ids_and_hang(text):
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    Path("ids.tmp").write_text(f"{os.getpid()} {child.pid}")
    Path("ids.tmp").rename("ids")
    # PyDLL keeps the GIL, so no Python code in this process can end it.
    ctypes.PyDLL(None).sleep(600)


def _chatter(text):
    print("debug " * 20_000)
    os.write(1, b"more\n")
    return right(text)


def _tire(text, calls=[]):  # noqa: B006
    calls.append(text)
    return right(text) if len(calls) == 1 else [text]


def _move_the_cut(text, calls=[]):  # noqa: B006
    calls.append(text)
    return right(text) if len(calls) == 1 else [text[:-1], text[-1]]


def dawdles(text):
    time.sleep(0.001)
    return right(text)


def interrupts(text):
    """Is wrong on "!", and presses Ctrl-C when it meets a long text."""
    if len(text) > 500:
        os.kill(os.getppid(), signal.SIGINT)
        time.sleep(600)
    return cuts_at_bang(text)


moves_its_cut = _faulty(_move_the_cut)
cuts_at_bang = _faulty(regex.compile("[0-9]{1,3}| ?[^ 0-9!]+|[ !]").findall)
segfaults = _faulty(lambda text: ctypes.string_at(0))
hangs = _faulty(lambda text: time.sleep(600))
hangs_with_a_child = _faulty(_leave_ids_and_hang)
raises = _faulty(lambda text: 1 / 0)
exits = _faulty(lambda text: os._exit(3))
is_killed = _faulty(lambda text: os.kill(os.getpid(), signal.SIGKILL))
fills_the_memory = _faulty(lambda text: [bytes(1 << 60)])
chatters = _faulty(_chatter)
tires = _faulty(_tire)
invents = _faulty(lambda text: ["zzz"])
reverses = _faulty(lambda text: right(text)[::-1])
gives_none = _faulty(lambda text: None)
gives_bytes = _faulty(lambda text: [text.encode()])
gives_empty = _faulty(lambda text: ["", *right(text)])


def forks(text):
    if os.fork():
        os.wait()
    return right(text)


def forks_and_leaves(text):
    if os.fork():
        os._exit(0)
    time.sleep(0.1)
    return right(text)


def forks_properly(text):
    if not os.fork():
        sys.exit(0)
    os.wait()
    return right(text)


def uses_a_pool(text):
    import multiprocessing

    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply(_right, [text])


def _right(text):
    return right(text)
