"""Seeded texts that keep to one script for long enough that the kernel guesses it."""

import random

from split_oracles import FRAGMENTS

# Whole blocks with their holes and edges, so that a range that is one character too wide moves a cut.
SCRIPTS = {
    "Latin with marks": [(0xC0, 0x17F), (0x1EA0, 0x1EFF)],
    "Greek": [(0x386, 0x3CF)],
    "Cyrillic": [(0x400, 0x48F)],
    "Arabic": [(0x61B, 0x66F)],
    "across two and three bytes": [(0x7C0, 0x83F)],
    "Devanagari": [(0x900, 0x97F)],
    "Thai": [(0xE00, 0xE5F)],
    "Ethiopic": [(0x1200, 0x137F)],
    "spaces and signs": [(0x2000, 0x206F)],
    "Japanese": [(0x3040, 0x30FF), (0x4E00, 0x9FFF)],
    "Han": [(0x4D80, 0xA4FF)],
    "Hangul": [(0xAB80, 0xD7FF)],
    "emoji": [(0x1F300, 0x1F6FF)],
    "Han of the second plane": [(0x20000, 0x2A6FF)],
}
# The bytes whose keys are special, and the neighbours of those.
_ODD = ["\0", "\1", "\2", "~", "\x7f", "\x80"]


def in_script(name, size, seed=0):
    """About `size` bytes of words, of which a few are very long. Some of what parts them is foreign."""
    rng = random.Random(f"{name} {seed}")
    text = bytearray()
    while len(text) < size:
        first, last = rng.choice(SCRIPTS[name])
        length = 200 if rng.random() < 0.01 else rng.randint(1, 12)
        word = "".join(chr(rng.randint(first, last)) for _ in range(length))
        gap = rng.choice(FRAGMENTS + _ODD * 3) if rng.random() < 0.2 else rng.choice(["", " ", " "])
        text += (word + gap).encode()
    return bytes(text)


def in_turns(size_of_each, count, seed=0):
    """Scripts, and ASCII, that take over from each other."""
    rng = random.Random(seed)
    names = rng.choices([*SCRIPTS, "ASCII"], k=count)
    return b"".join(
        b"It's 2026. " * (size_of_each // 11) if name == "ASCII" else in_script(name, size_of_each, turn)
        for turn, name in enumerate(names)
    )
