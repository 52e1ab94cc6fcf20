"""One C file for every name of llama.cpp, and its entry point for code points."""

import ctypes
import re

import numpy as np
import pytest
from emitted_code import STRICT, emit_into, needs, shell
from kernel_oracle import oniguruma, stage
from split_oracles import IS_FULL_RUN, fixture_texts, random_texts

from pretok_bench import emit
from pretok_bench.errors import InputError
from pretok_bench.loading import load_model, load_models
from pretok_bench.models import Model, llama_cpp

LONG_RUNS = ["1" * 3001 + "😀", "x" + " " * 1500 + "y"]
TEXTS = [
    "",
    *LONG_RUNS,
    *fixture_texts(2000 if IS_FULL_RUN else 100),
    *random_texts(500 if IS_FULL_RUN else 20),
]


def built(folder, models):
    needs("cc")
    emit_into(folder, models, "c")
    shell(f"cc -std=c99 -pedantic {STRICT} -Wconversion -Wshadow -shared -fPIC mine.c -o mine.so", folder)
    return ctypes.CDLL(folder / "mine.so")


def pointer(array):
    return ctypes.c_void_p(array.ctypes.data)


def lengths_and_starts(function, code_points, *model):
    codes = np.array(code_points, np.uint32)
    (lengths, starts), size = np.zeros((2, len(codes)), np.uintp), ctypes.c_size_t(len(codes))
    count = function(*model, pointer(codes), size, pointer(lengths), pointer(starts), size)
    for capacity, result in [(count, count), (count - 1, -1)][: 1 + bool(count)]:
        assert (
            function(*model, pointer(codes), size, pointer(lengths), None, ctypes.c_size_t(capacity))
            == result
        )
    return list(zip(lengths[:count].tolist(), starts[:count].tolist(), strict=True))


def expected_lengths_and_starts(split, text):
    data = text.encode()
    characters_before = np.cumsum([0, *(byte & 0xC0 != 0x80 for byte in data)])
    return [(end - start, start) for start, end in characters_before[split(data)].tolist()]


@pytest.fixture(scope="module")
def all_names(tmp_path_factory):
    folder, models = tmp_path_factory.mktemp("all"), load_models(["llama.cpp:all"])
    library = built(folder, models)
    library.mine_find.restype = ctypes.c_void_p
    return folder, models, library


def test_it_is_under_500_kb_and_is_also_cpp(all_names):
    folder, _, _ = all_names
    assert (folder / "mine.c").stat().st_size + (folder / "mine.h").stat().st_size < 500_000
    for compiler in ["c++", "clang++"][: 1 + IS_FULL_RUN]:
        needs(compiler)
        shell(f"{compiler} -xc++ -std=c++11 -pedantic {STRICT} -Wconversion -fsyntax-only mine.c", folder)


def test_the_header_says_whose_split_each_name_follows(all_names):
    folder, _, _ = all_names
    own, listed = re.findall(r"These names follow (.*?)\n//\n", (folder / "mine.c").read_text(), re.DOTALL)
    assert own.startswith("the model's own split")
    assert listed.startswith("llama.cpp's regexes")
    assert "`gpt-4o`" in own
    assert "`falcon`" in listed
    assert sorted(re.findall("`(.+?)`", own + listed)) == sorted(llama_cpp.names())


def test_each_name_is_found_and_splits_like_oniguruma(all_names):
    _, models, library = all_names
    expected = {}
    for model in models:
        if model.stages not in expected:
            split = oniguruma(model.stages)
            expected[model.stages] = split, [expected_lengths_and_starts(split, text) for text in TEXTS]
        split, wanted = expected[model.stages]
        found = ctypes.c_void_p(library.mine_find(model.name.encode()))
        for text, right in zip(TEXTS, wanted, strict=True):
            assert lengths_and_starts(library.mine_model_lengths, list(map(ord, text)), found) == right, (
                model.name
            )

        data = "".join(TEXTS[3:]).encode()
        spans, size = np.zeros((len(data), 2), np.uint32), ctypes.c_size_t(len(data))
        function = library["mine_split_" + re.sub(r"\W", "_", model.name)]
        assert np.array_equal(spans[: function(data, size, pointer(spans), size)], split(data)), model.name


@pytest.mark.parametrize("name", [b"", b"qwen", b"qwen22", b"QWEN2", None])
def test_an_unknown_name_is_not_found(all_names, name):
    library, nothing = all_names[2], ctypes.c_size_t(0)
    assert library.mine_find(name) is None
    assert library.mine_model_split(None, None, nothing, None, nothing) == -4
    assert library.mine_model_lengths(None, None, nothing, None, None, nothing) == -4


@pytest.mark.parametrize("name", ["bert", "superbpe"])
def test_what_is_no_code_point_is_split_as_a_replacement_character(name, tmp_path):
    model = load_model(name)
    function, split = built(tmp_path, model).mine_lengths, oniguruma(model.stages)
    for code in (0xD800, 0xDFFF, 0x110000, 0xFFFFFFFF):
        found = lengths_and_starts(function, [*b" a", code, *b"b,  1234", code, 0x10FFFF])
        assert found == expected_lengths_and_starts(split, " a\ufffdb,  1234\ufffd\U0010ffff")


def test_equal_chains_share_their_tables():
    def tables(*names):
        source = emit.generate(load_models(names), emit.Request("c", "mine"))["mine.c"]
        return source[source.index(b"groups[]") : source.index(b"enum {")]

    assert tables("gpt2", "minbpe-gpt2", "modernbert") == tables("gpt2")


def test_models_with_too_many_classes_between_them_are_refused():
    grid = np.array([chr(0x4E00 + number) for number in range(16 * 16)]).reshape(16, 16)
    models = [
        Model(name, (stage("|".join(f"[{''.join(line)}]+" for line in lines)),))
        for name, lines in [("rows", grid), ("columns", grid.T)]
    ]
    with pytest.raises(InputError, match="several files"):
        emit.generate(models, emit.Request("c", "mine"))
