"""libpretok as a C program gets it: from CMake, found by pkg-config or by CMake."""

import re
import struct
import subprocess
from pathlib import Path

import pytest
from emitted_code import emit_into, needs, shell
from kernel_builds import LIBRARY
from split_oracles import IS_FULL_RUN

from pretok_bench.models import load_model

EXAMPLE = Path(__file__).parents[2] / "examples" / "split_with_tables.c"
USER = f"""cmake_minimum_required(VERSION 3.16)
project(user C)
find_package(pretok 0.1 REQUIRED)
add_executable(split "{EXAMPLE}")
target_link_libraries(split pretok::pretok)
"""
# Optimising the kernel takes most of a minute.
OPTIONS = {
    "shared": "-DBUILD_SHARED_LIBS=ON -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS=-Dalways_inline=unused",
    "default": "",
}


@pytest.fixture(scope="module", params=OPTIONS if IS_FULL_RUN else ["shared"])
def installed(request, tmp_path_factory):
    needs("cmake", "make", "cc", "pkg-config", "nm")
    folder = tmp_path_factory.mktemp("library")
    shell(f'cmake -S "{LIBRARY}" -B build -DCMAKE_INSTALL_LIBDIR=lib {OPTIONS[request.param]}', folder)
    shell("cmake --build build && cmake --install build --prefix usr", folder)
    flags = "$(PKG_CONFIG_PATH=usr/lib/pkgconfig pkg-config --cflags --libs pretok)"
    shell(f'cc "{EXAMPLE}" {flags} -Wl,-rpath,"$PWD/usr/lib" -o split', folder)
    emit_into(folder, load_model("o200k"), "tables")
    return folder


def test_the_example_splits_with_an_emitted_file(installed):
    assert shell('./split "It\'s 2026" <mine.pretok', installed) == "[It's][ ][202][6]"


def test_cmake_finds_it_too(installed):
    (installed / "CMakeLists.txt").write_text(USER)
    shell('cmake -S . -B user -DCMAKE_PREFIX_PATH="$PWD/usr" && cmake --build user', installed)
    assert shell("user/split 'a b' <mine.pretok", installed) == "[a][ b]"


def test_a_shared_library_exports_only_the_public_header(installed):
    declared = set(re.findall(r"(pretok_\w+)\(", (LIBRARY / "include" / "pretok.h").read_text()))
    if (installed / "usr/lib/libpretok.so").exists():
        assert set(shell("nm -Dj --defined-only usr/lib/libpretok.so", installed).split()) == declared
    else:
        assert set(shell("nm -gj --defined-only usr/lib/libpretok.a", installed).split()) > declared


def test_each_kind_of_bad_file_has_its_own_error(installed):
    good = (installed / "mine.pretok").read_bytes()
    flipped = good[:500] + bytes([good[500] ^ 1]) + good[501:]
    newer = good[:8] + struct.pack("<I", 3) + good[12:]
    runs = [
        subprocess.run([installed / "split", "a"], input=data, capture_output=True)
        for data in (b"text", good[:-1], flipped, newer)
    ]
    assert [(run.returncode, run.stdout) for run in runs] == [(1, b"")] * 4
    assert len({run.stderr for run in runs}) == 4
    assert b"newer" in runs[-1].stderr
