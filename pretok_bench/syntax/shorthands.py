"""Definitions of the anchors and of `\\R`, in a syntax that every engine reads alike."""

TEXT_START = r"(?<![\s\S])"
TEXT_END = r"(?![\s\S])"
BEFORE_FINAL_NEWLINE = r"(?=\n?(?![\s\S]))"
LINE_START = r"(?<![^\n])"
LINE_START_BEFORE_TEXT = r"(?<![\s\S])|(?<=\n)(?=[\s\S])"
LINE_END = r"(?![^\n])"
WORD_START = r"(?<!\w)(?=\w)"
WORD_END = r"(?<=\w)(?!\w)"
COMMON = {
    "A": TEXT_START,
    "z": TEXT_END,
    "b": f"{WORD_END}|{WORD_START}",
    "B": r"(?<=\w)(?=\w)|(?<!\w)(?!\w)",
    "R": "(?>\\r\\n|[\\n-\\r\x85\u2028\u2029])",
}
