"""What a maintainer does with emitted files: format and lint them, run their tests, and verify them."""

import shlex
import shutil
import sys
from pathlib import Path

import pytest
from emitted_code import STRICT, TOOLCHAINS, emit_into, emitted_spans, needs, shell
from kernel_oracle import assert_same_spans, oniguruma
from split_oracles import IS_FULL_RUN

from pretok_bench import corpus, emit
from pretok_bench.engines.registry import select_engines
from pretok_bench.loading import load_models
from pretok_bench.models import load_model
from pretok_bench.workers.batch import Batch
from pretok_bench.workers.worker import Worker

CLANG_FORMAT = shutil.which("clang-format", path=Path(sys.executable).parent) or "clang-format"
STYLE = shlex.quote(f"--style=file:{Path(__file__).parents[2] / '.clang-format'}")
LINTS = {
    "clang-format": ("c", f"{shlex.quote(CLANG_FORMAT)} {STYLE} --dry-run -Werror *.c *.h"),
    "clang": ("c", f"clang -std=c99 -pedantic {STRICT} -Wconversion -fsyntax-only *.c"),
    "rustfmt": ("rust", "rustfmt --check *.rs"),
    "clippy-driver": (
        "rust",
        "clippy-driver --crate-type lib --emit metadata -D warnings -D clippy::pedantic mine.rs",
    ),
    "gofmt": ("go", '! gofmt -d . | grep ""'),
    "prettier": ("js", "prettier --check *.mjs"),
    "tsc": ("js", "tsc --noEmit --allowJs --strict --lib es2020 --skipLibCheck mine.mjs"),
    "google-java-format": ("java", "google-java-format --dry-run --set-exit-if-changed *.java"),
}
SLOW_LINTS = {"tsc", "google-java-format"}


@pytest.mark.parametrize("tool", [tool for tool in LINTS if IS_FULL_RUN or tool not in SLOW_LINTS])
def test_the_files_are_clean_under_their_language_s_tools(tool, tmp_path):
    language, command = LINTS[tool]
    needs(shlex.split(command.removeprefix("! "))[0])
    files = [
        ["kimi-k2"],
        ["gpt2", "superbpe"],
        ["superbpe"],
        ["llama-2"],
        ["gpt2", "bert"],
        ["llama.cpp:all"],
    ]
    for names in files if IS_FULL_RUN else files[:2]:
        emit_into(tmp_path, load_models(names), language, tests=True, driver=True)
        shell(command, tmp_path)


@pytest.mark.parametrize(
    "names", [["qwen3.5", "superbpe", "qwen35"], ["gpt2"]][: 1 + IS_FULL_RUN], ids=" ".join
)
@pytest.mark.parametrize("language", TOOLCHAINS)
def test_the_advised_commands_test_it_and_make_it_an_engine(language, names, tmp_path, monkeypatch):
    needs(*TOOLCHAINS[language].tools)
    models, package = load_models(names), {"java": "org.example", "go": "host"}.get(language, "")
    model = models[0]
    request = emit_into(tmp_path, models, language, "my_split", tests=True, driver=True, package=package)
    commands = emit.commands(request, len(models) > 1)
    shell(commands["test"], tmp_path)
    shell(commands.get("build", ":"), tmp_path)

    monkeypatch.chdir(tmp_path)
    (spec,) = select_engines([f"mine={commands['engine']}"])
    texts = [b"", b'"\\\x00\x08\x0c\r\n/', *(source.sample(300).texts[0] for source in corpus.fixtures())]
    with Worker(spec, model, timeout=60) as worker:
        splits = worker.split(Batch.encoded(text.decode() for text in texts))
        assert_same_spans(texts, [splits[i] for i in range(len(texts))], map(oniguruma(model.stages), texts))
        assert worker.info.ranked
        if IS_FULL_RUN:
            assert worker.time(2) > 0


@pytest.mark.parametrize("language", TOOLCHAINS if IS_FULL_RUN else ["js"])
def test_an_emitted_test_can_fail(language, tmp_path):
    needs(*TOOLCHAINS[language].tools)
    request = emit_into(tmp_path, load_model("gpt2"), language, tests=True)
    for path in tmp_path.iterdir():
        path.write_text(path.read_text().replace("It|'s", "It's"))
    with pytest.raises(AssertionError, match="It's"):
        shell(emit.commands(request)["test"], tmp_path)


def test_the_largest_model_is_within_the_limits_of_a_java_class(tmp_path):
    model, texts = load_model("jais-2"), [" " * 777 + "a 12345\n", "It's" + " " * 1500]
    (found,) = emitted_spans("java", [model], [text.encode("utf-16-le") for text in texts], tmp_path)
    assert (tmp_path / "M0.java").stat().st_size > 2 * 65_535
    assert_same_spans(texts, found, [oniguruma(model.stages)(text.encode()) for text in texts])


def test_portable_c_needs_no_c_library(tmp_path):
    """So it serves on Windows and in WebAssembly."""
    needs("clang")
    emit_into(tmp_path, load_model("gpt2"), "c")
    for target in ("wasm32", "x86_64-pc-windows-msvc", "i686-pc-windows-msvc"):
        shell(f"clang --target={target} -ffreestanding -std=c99 -pedantic {STRICT} -c mine.c", tmp_path)
