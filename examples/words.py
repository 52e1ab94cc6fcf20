"""A hand-written splitter for words.toml, as a function and as a program.

pretok-bench --model examples/words.toml --engine mine=py:examples.words:split --engine regex
pretok-bench verify --model examples/words.toml --engine "mine=cmd:python examples/words.py"
"""

import json
import sys

DIGITS = "0123456789"


def split(text: str) -> list[str]:
    pieces = []
    start = 0
    while start < len(text):
        end = start + 1
        if text[start] in DIGITS:
            while end < len(text) and end - start < 3 and text[end] in DIGITS:
                end += 1
        else:
            while end < len(text) and text[end] != " " and text[end] not in DIGITS:
                end += 1
        pieces.append(text[start:end])
        start = end
    return pieces


if __name__ == "__main__":
    for line in sys.stdin:
        # Flushing lets one process serve the whole run.
        print(json.dumps(split(json.loads(line))), flush=True)
