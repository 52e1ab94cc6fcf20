"""Records as the bytes of each kind of file, written by each format's own library."""

import bz2
import csv
import gzip
import io
import json
import lzma
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import zstandard

POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 319308785\n"


def json_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def delimited(records, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([records[0], *(record.values() for record in records)])
    return text.getvalue().encode()


def through_arrow(write):
    def content(records):
        buffer = io.BytesIO()
        write(records if isinstance(records, pa.Table) else pa.Table.from_pylist(records), buffer)
        return buffer.getvalue()

    return content


def ipc(new):
    def write(table, sink):
        with new(sink, table.schema) as writer:
            writer.write_table(table, 4)

    return through_arrow(write)


def zstd(data):
    return zstandard.ZstdCompressor(write_checksum=True).compress(data)


def folder_of(root, files):
    """A Path as the content makes a link to it."""
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            (root / name).symlink_to(content)
        else:
            (root / name).write_bytes(content)
    return root


parquet = through_arrow(partial(pq.write_table, row_group_size=4, write_page_checksum=True))
arrow, feather = ipc(pa.ipc.new_stream), ipc(pa.ipc.new_file)
PACKERS = {".gz": partial(gzip.compress, mtime=0), ".zst": zstd, ".xz": lzma.compress, ".bz2": bz2.compress}
