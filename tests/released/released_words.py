"""A splitter for data/words.toml, as a function and as a command."""

import json
import re
import sys

WORDS = re.compile("[0-9]{1,3}| ?[^ 0-9]+| ")


def split(text):
    return WORDS.findall(text)


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(split(json.loads(line))), flush=True)
