import pytest
from hypothesis import given
from hypothesis import strategies as st

from pretok_bench.display import code_points, printable, visible, visible_pieces


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (" a\r\n\t", r"␣a\r\n\t"),
        ("\x1b[2J\x9b", r"\u{001B}[2J\u{009B}"),
        ("\u202e\u200b\xa0\u3164", r"\u{202E}\u{200B}\u{00A0}\u{3164}"),
        ("❤\ufe0f", r"❤\u{FE0F}"),
        ("e\u0301 \u0301", "e\u0301␣\\u{0301}"),
        ("␣│\\n", r"\u{2423}\u{2502}\\n"),
        ("नमस्ते茶😀", "नमस्ते茶😀"),
    ],
)
def test_visible(text, shown):
    assert visible(text) == shown


SPLITS = st.lists(st.text(" ␣│\\n\n\u0301", min_size=1, max_size=2), max_size=2)


@given(SPLITS, SPLITS)
def test_different_splits_look_different(first, second):
    assert (visible_pieces(first) == visible_pieces(second)) == (first == second)


@given(st.text(st.characters()))
def test_nothing_acts_on_the_terminal(text):
    assert visible(text).isprintable()
    assert printable(text).isprintable()


def test_names_keep_their_spaces_and_backslashes():
    assert printable("a \\s\n") == r"a \s\n"
    assert code_points("a😀") == "U+0061 U+1F600"
