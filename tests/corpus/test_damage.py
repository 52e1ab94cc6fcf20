"""A file that is cut short or changed never gives another total."""

import io
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from corpus_files import (
    PACKERS,
    arrow,
    feather,
    folder_of,
    parquet,
)
from known_records import BOTH, FIRST, SECOND, lines

from pretok_bench import corpus
from pretok_bench.errors import InputError


def total_of(path):
    """The texts that `count` gets, or None where it ends with exit 2."""
    try:
        sources = corpus.open_inputs([path], is_total=True).sources
        return sorted(text for source in sources for text in source.texts())
    except InputError as error:
        assert "shard" in str(error)
        return None


def assert_never_another_total(folder, name, content, damaged):
    """Beside a sound file, so that a shard that is passed over shows."""
    folder_of(folder, {"sound.txt": b"sound", name: content})
    expected = total_of(folder)
    assert len(expected) > 1
    for index, each in enumerate(damaged):
        (folder / name).write_bytes(each)
        assert total_of(folder) in (None, expected), index


def changed(content, offsets):
    bits = random.Random(0)
    return (
        content[:at] + bytes([content[at] ^ 1 << bits.randrange(8)]) + content[at + 1 :] for at in offsets
    )


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize("name", ["shard.jsonl", "shard.txt"])
def test_damage_to_any_stream_of_a_compressed_file_is_found(tmp_path, name, suffix):
    first, second = PACKERS[suffix](lines(FIRST)), PACKERS[suffix](lines(SECOND))
    if name == "shard.txt":
        first, second = PACKERS[suffix](b"one two"), PACKERS[suffix](b" three")
    content = first + second
    # A file that ends where a stream ends is a sound file.
    cut = [content[:size] for size in range(len(content)) if size != len(first)]
    assert_never_another_total(
        tmp_path, name + suffix, content, [*cut, *changed(content, range(len(content)))]
    )


@pytest.mark.parametrize(("name", "write"), [("parquet", parquet), ("arrow", arrow), ("feather", feather)])
def test_a_columnar_file_that_is_cut_short_is_found(tmp_path, name, write):
    content = write([{"text": text} for text in BOTH])
    # Arrow's messages end at multiples of 8.
    cut = (content[:size] for size in range(len(content)) if size < 16 or size % 4 == 0)
    assert_never_another_total(tmp_path, f"shard.{name}", content, cut)


def test_a_changed_byte_in_a_parquet_page_is_found(tmp_path):
    buffer = io.BytesIO()
    pq.write_table(pa.table({"text": BOTH}), buffer, compression="none", write_page_checksum=True)
    content = buffer.getvalue()
    pages = range(content.index(FIRST[0].encode()), content.index(SECOND[1].encode()) + len(SECOND[1]))
    assert_never_another_total(tmp_path, "shard.parquet", content, changed(content, pages))
