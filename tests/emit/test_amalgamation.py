"""`--simd` takes from libpretok what a split needs, whatever else the library gains."""

import shutil

import pytest
from emitted_code import STRICT, needs, shell
from kernel_builds import LIBRARY

from pretok_bench.emit.amalgamation import kernel_source


@pytest.fixture
def grown(tmp_path):
    """A copy of the library with one more source, whose header calls it."""
    home = shutil.copytree(LIBRARY, tmp_path / "libpretok")
    (home / "src/extra.h").write_text(
        "#ifndef EXTRA_H\n#define EXTRA_H\nint pretok_extra(void);\n"
        "static inline int extra(void) { return pretok_extra(); }\n#endif\n"
    )
    (home / "src/extra.c").write_text('#include "extra.h"\nint pretok_extra(void) { return 1; }\n')
    return home


def test_what_no_split_reaches_is_left_out(grown):
    source = kernel_source(grown)
    assert source == kernel_source()
    assert "src/stream.c" not in source
    assert "src/tokens.h" not in source


def test_what_only_a_header_calls_is_taken(grown):
    needs("cc")
    with (grown / "src/split.c").open("a") as file:
        file.write('#include "extra.h"\nint main(void) { return !extra(); }\n')
    (grown / "whole.c").write_text(source := kernel_source(grown))
    assert "src/extra.c" in source
    shell(f"cc -std=c11 {STRICT} -fsyntax-only whole.c", grown)
