"""The matches that node, the JDK and PCRE2 find, each going from match to match in its own way.

Each function takes a regex and texts, and gives each text's spans in characters; None if it rejects the
regex. A place between the UTF-16 halves of a character is a number that ends in .5.
"""

import atexit
import json
import os
import shutil
import subprocess
from base64 import b64encode
from functools import cache
from itertools import pairwise
from pathlib import Path

import pcre2
from kernel_builds import lacks
from regex_oracles import compile_pcre2

from pretok_bench.syntax import Dialect

RUNNERS = Path(__file__).parent / "syntax" / "runners"


@cache
def _process(tool, *arguments):
    if not shutil.which(tool):
        lacks(tool)
    process = subprocess.Popen([tool, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    atexit.register(process.communicate)
    return process


def _ask(process, regex, texts):
    process.stdin.write(b",".join(b64encode(field.encode()) for field in (regex, *texts)) + b"\n")
    process.stdin.flush()
    answer = json.loads(process.stdout.readline())
    return None if answer is None else list(map(_in_characters, texts, answer))


def _in_characters(text, spans):
    places = _places(text)
    return [(places[start], places[end]) for start, end in spans]


@cache
def _places(text):
    halves = (index + 0.5 for index, character in enumerate(text) if character > "\uffff")
    return sorted([*range(len(text) + 1), *halves])


def node_spans(regex, texts):
    return _ask(_process("node", RUNNERS / "matches.mjs"), regex, texts)


def java_spans(regex, texts):
    java = os.environ.get("PRETOK_BENCH_JAVA", "java")
    return _ask(_process(java, "-XX:TieredStopAtLevel=1", RUNNERS / "Matches.java"), regex, texts)


def pcre2_spans(regex, texts):
    try:
        compiled = compile_pcre2(regex)
    except pcre2.PatternError:
        return None
    return [[match.span() for match in compiled.finditer(text)] for text in texts]


SPANS = {Dialect.JAVASCRIPT: node_spans, Dialect.JAVA: java_spans, Dialect.PCRE2: pcre2_spans}


def isolated(regexes, dialect, texts):
    """What a port does: each regex cuts the pieces of the one before into its matches and the gaps."""
    splits = [[text] if text else [] for text in texts]
    for regex in regexes:
        spans = iter(SPANS[dialect](regex, [piece for pieces in splits for piece in pieces]))
        splits = [[part for piece in pieces for part in cut(piece, next(spans))] for pieces in splits]
    return splits


def cut(text, spans):
    places = sorted({0, len(text), *(place for span in spans for place in span)})
    return [text[start:end] for start, end in pairwise(places)]
