import pytest
from hypothesis import given
from hypothesis import strategies as st

from pretok_bench import corpus
from pretok_bench.corpus import Sample, Shape
from pretok_bench.corpus.shapes import bounded
from pretok_bench.errors import InputError


def write(folder, names, content=b"plain text"):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def rows(*paths):
    return {source.name: len(source.files) for source in corpus.open_inputs(paths).sources}


def test_the_fixtures_are_22_texts_of_10_kb_in_two_groups():
    sources = corpus.fixtures()
    assert [source.group for source in sources] == ["language"] * 14 + ["modality"] * 8
    assert all(source.sample().size_bytes >= 10_000 and source.sample().is_complete for source in sources)


def test_globs_select_by_name_or_group():
    chosen = corpus.select(corpus.fixtures(), ["*_Latn", "agentic*"])
    assert [source.name for source in chosen] == ["eng_Latn", "agentic-traces", "agentic_swe"]
    assert len(corpus.select(corpus.fixtures(), ["language"])) == 14
    with pytest.raises(InputError, match="no fixture matches 'eng'; did you mean 'eng_Latn'"):
        corpus.select(corpus.fixtures(), ["eng"])


def test_a_missing_path_and_an_empty_folder_are_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.txt: No such file"):
        rows(tmp_path / "absent.txt")
    with pytest.raises(InputError, match="holds no text file"):
        rows(tmp_path)


def test_rows_take_their_stem_and_as_much_of_their_path_as_tells_them_apart(tmp_path):
    write(tmp_path, ["en/train.txt", "fr/train.txt", "notes.md", "notes.txt", "web.txt.gz"])
    assert set(rows(tmp_path)) == {"en/train.txt", "fr/train.txt", "notes.md", "notes.txt", "web"}
    assert list(rows(tmp_path / "notes.md", tmp_path / "en/../notes.md")) == ["notes"]


def test_a_folder_skips_what_is_hidden_binary_or_empty(tmp_path):
    write(tmp_path, ["a.py", ".git/config", ".hidden", "__pycache__/a.pyc"])
    write(tmp_path, ["lib.so"], b"\x7fELF\0\0\xff")
    write(tmp_path, ["__init__.py"], b"")
    (tmp_path / "loop").symlink_to(tmp_path)
    inputs = corpus.open_inputs([tmp_path])
    assert [source.name for source in inputs.sources] == ["a"]
    assert [each.label for each in inputs.skipped] == [
        str(tmp_path / "__init__.py"),
        str(tmp_path / "lib.so"),
    ]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_a_folder_does_not_skip_utf16_as_binary(tmp_path, encoding):
    write(tmp_path, ["a.txt"], "plain English".encode(encoding))
    with pytest.raises(InputError, match="UTF-16"):
        corpus.open_inputs([tmp_path]).sources[0].sample()


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ([f"a/{n}.txt" for n in range(50)], {str(n): 1 for n in range(50)}),
        ([f"a/{n}.txt" for n in range(50)] + ["b.txt"], {"a": 50, "b": 1}),
        ([f"{n}.txt" for n in range(50)] + ["a/b.txt"], {"a": 1, "data": 50}),
        ([f"{n}/a.txt" for n in range(51)], {"data": 51}),
    ],
)
def test_a_folder_never_gives_more_than_50_rows(tmp_path, names, expected):
    write(tmp_path / "data", names)
    assert rows(tmp_path / "data") == expected


@pytest.mark.parametrize(
    ("limit", "texts", "is_complete"),
    [(5, ["abcd"], False), (9, ["abcd", "é茶"], True), (8, ["abcd", "é"], False), (4, ["abcd"], False)],
)
def test_a_sample_is_the_start_in_whole_characters(tmp_path, limit, texts, is_complete):
    write(tmp_path, ["a.jsonl"], '{"text": "abcd"}\n{"text": "é茶"}'.encode())
    sample = corpus.open_inputs([tmp_path]).sources[0].sample(limit)
    assert ([text.decode() for text in sample.texts], sample.is_complete) == (texts, is_complete)


def test_the_hash_covers_where_texts_end():
    assert Sample((b"ab", b"c"), True).sha256 != Sample((b"a", b"bc"), True).sha256


def test_a_long_file_streams_in_texts_that_end_at_line_ends(tmp_path):
    write(tmp_path, ["a.txt"], b"one\ntwo\nthree and more\n")
    texts = corpus.open_inputs([tmp_path]).sources[0].texts(10)
    assert list(texts) == [b"one\ntwo\n", b"three and ", b"more\n"]


def test_shapes():
    assert list(Shape.LINES.apply([b"a\r\nb\rc\n\nd", b"e"])) == [b"a\r\n", b"b\rc\n", b"\n", b"d", b"e"]
    assert [len(text) for text in Shape("4k").apply(["茶".encode() * 2000])] == [4095, 1905]


@given(st.lists(st.text("a\né茶😀")), st.integers(4, 12), st.booleans())
def test_cutting_loses_nothing_and_keeps_characters_whole(blocks, limit, at_line_ends):
    texts = list(bounded(map(str.encode, blocks), limit, at_line_ends=at_line_ends))
    assert "".join(text.decode() for text in texts) == "".join(blocks)
    assert all(0 < len(text) <= limit for text in texts)
