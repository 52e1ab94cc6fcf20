"""A model's splitter as source code that stands alone. Each language is one file in templates/."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pretok_bench import tables
from pretok_bench.emit import amalgamation, header, literals
from pretok_bench.emit.arrays import Table, portable_values
from pretok_bench.emit.files import sealed
from pretok_bench.emit.template import Template, TemplateValue, languages, load_template
from pretok_bench.errors import InputError, UnsupportedError
from pretok_bench.models import is_path
from pretok_bench.models.chain import Model
from pretok_bench.splitter import Splitter
from pretok_bench.tables import compiler

TABLES = "tables"
LANGUAGES = (*languages(), TABLES)

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*")
_LONGEST_NAME = 64
_PACKAGE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*")
_TEST_TEXTS = (
    "",
    "Hello, world! It's 2026.",
    "I'LL pay $1234567.89 for camelCase",
    "  two spaces\r\n\r\n\tand a tab \n",
    'if (x != "a/b") { y += 1; }\n',
    "déjà vu: cafe\u0301",
    "中文のテ。ok",
    "हिन्दी ٣٤",
    "go 👍🏽 𝟗!",
)
_TEST_RUN = 5_000


@dataclass(frozen=True)
class Request:
    language: str
    name: str
    model_arguments: tuple[str, ...] = ()
    """How the command line names the model, for the header."""
    package: str = ""
    simd: bool = False
    tests: bool = False
    driver: bool = False

    @property
    def switches(self) -> list[str]:
        return [name for name in ("simd", "tests", "driver") if getattr(self, name)]

    @property
    def arguments(self) -> list[str]:
        package = ["--package", self.package] if self.package else []
        switches = [f"--{name}" for name in self.switches]
        return [*self.model_arguments, "--lang", self.language, "--name", self.name, *package, *switches]


def generate(model: Model, request: Request) -> dict[str, bytes]:
    """The files by name. Raises UnsupportedError for a model that has no automaton."""
    template = _checked_template(request)
    try:
        if template is None:
            return {f"{request.name}.pretok": tables.compiled_tables(model.stages)}
        values = _names(request) | _model_values(model, request)
    except UnsupportedError as error:
        raise UnsupportedError(f"{model.name} has no automaton to emit: {error}") from error
    values["header"] = header.lines(model, request.arguments, template.comment_escapes)
    conditions = {*request.switches, *(["package"] if request.package else [])}
    return {name: sealed(text) for name, text in template.render(values, conditions).items()}


def how_to_check(request: Request, model_specs: Sequence[str]) -> Iterator[str]:
    """Lines that tell the user which commands test, verify and time the emitted code."""
    known = commands(request)
    steps = [known[kind] for kind in ("test", "build") if kind in known]
    if "engine" in known:
        # The steps run in another folder, where a relative path would name nothing.
        paths = {spec: os.path.abspath(spec) for spec in model_specs if is_path(spec)}
        model = [paths.get(word, word) for word in request.model_arguments]
        options = shlex.join([*model, "--engine", f"emitted={known['engine']}"])
        steps += [f"pretok-bench verify {options} --strict", f"pretok-bench bench {options} --engine pcre2"]
    if steps:
        yield "To check it, in that folder:"
        yield from (f"  {step}" for step in steps)
    if "engine" not in known and request.language != TABLES:
        yield "To run verify and bench on it, add --driver."


def commands(request: Request) -> dict[str, str]:
    """Those of "test", "build" and "engine" that apply. They run in the folder of the files."""
    template = _checked_template(request)
    if template is None:
        return {}
    can_run = request.driver or "driver" not in template.conditions
    wanted = {"test": request.tests, "build": can_run, "engine": can_run}
    chosen = {kind: command for kind, command in template.commands.items() if wanted[kind]}
    return {kind: template.fill(command, _names(request)) for kind, command in chosen.items()}


def _checked_template(request: Request) -> Template | None:
    name, language = request.name, request.language
    if not _NAME.fullmatch(name) or len(name) > _LONGEST_NAME:
        raise InputError(
            f"--name {name!r:.80} must be ASCII letters and digits with single underscores between them, "
            f"start with a letter, and have at most {_LONGEST_NAME} characters"
        )
    template = None if language == TABLES else load_template(language)
    # C needs no driver, so asking for one does no harm.
    known = {*template.conditions, "driver"} if template else set()
    for option in ("simd", "tests", "driver", "package"):
        if getattr(request, option) and option not in known:
            raise InputError(f"--{option} does not go with --lang {language}")
    if template and template.reserves(name):
        raise InputError(f"--name {name} has another meaning with --lang {language}; choose another")
    if template and request.package:
        parts = request.package.split(".")
        if not _PACKAGE.fullmatch(request.package) or not set(parts).isdisjoint(template.keywords):
            raise InputError(
                f"--package {request.package!r:.80} is no package name, such as com.example.text"
            )
    return template


def _names(request: Request) -> dict[str, TemplateValue]:
    return {
        "name": request.name,
        "NAME": request.name.upper(),
        "Name": "".join(word[0].upper() + word[1:] for word in request.name.split("_")),
        "package": request.package,
        "package_dot": request.package and f"{request.package}.",
    }


def _model_values(model: Model, request: Request) -> dict[str, TemplateValue]:
    values: dict[str, TemplateValue] = {}
    if request.simd:
        values["kernel"] = amalgamation.kernel_source().splitlines()
        values["kernel_tables"] = Table(list(tables.compiled_tables(model.stages)))
    else:
        values |= portable_values(compiler.plain_scanners(model.stages))
    if request.tests:
        split = Splitter(model).split
        values["cases"] = literals.Pairs([(text, "|".join(split(text))) for text in _TEST_TEXTS])
        values["run"] = str(_TEST_RUN)
        values["run_pieces"] = str(len(split(" " * _TEST_RUN + "1" * _TEST_RUN + "x")))
    return values
