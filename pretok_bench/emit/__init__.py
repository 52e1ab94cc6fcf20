"""Models' splitters as source code that stands alone. Each language is one file in templates/."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from pretok_bench import tables
from pretok_bench.automata.scanners import Scanners
from pretok_bench.emit import amalgamation, header, literals
from pretok_bench.emit.arrays import Table, portable_tables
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
# In a file of many models, their names stand in strings and identifiers.
_PLAIN_MODEL_NAME = re.compile(r"[\w .:/+~-]+", re.ASCII)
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
    """How the command line names the models, for the header."""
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


def generate(models: Sequence[Model], request: Request) -> dict[str, bytes]:
    """The files by name. Raises UnsupportedError for a model that has no automaton."""
    template = _checked_template(request)
    is_many = len(models) > 1
    if is_many and (template is None or request.simd):
        option = "--simd" if request.simd else f"--lang {TABLES}"
        raise InputError(f"{option} takes one model; run emit again for each, with another --name")
    if template is None:
        with _naming(models[0]):
            return {f"{request.name}.pretok": tables.compiled_tables(models[0].stages)}

    values = _names(request) | {"header": header.lines(models, request.arguments, template.comment_escapes)}
    each = _model_names(models, template)
    conditions = {*request.switches, "many" if is_many else "one", "package" if request.package else "alone"}
    if request.simd:
        values["kernel"] = amalgamation.kernel_source().splitlines()
        with _naming(models[0]):
            values["kernel_tables"] = Table([list(tables.compiled_tables(models[0].stages))])
    else:
        portable = portable_tables([_scanners(model) for model in models])
        values |= portable.values
        conditions |= {"portable", *portable.kinds}
        if len(portable.kinds) == 1:
            conditions.add("only")
        each = [own | {"place": place} for own, place in zip(each, portable.places, strict=True)]
    if request.tests:
        each = [own | _test_values(model) for own, model in zip(each, models, strict=True)]
    return {name: sealed(text) for name, text in template.render(values, each, conditions).items()}


def how_to_check(request: Request, is_many: bool, model_specs: Sequence[str]) -> Iterator[str]:
    """Lines that tell the user which commands test, verify and time the emitted code."""
    known = commands(request, is_many)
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


def commands(request: Request, is_many: bool = False) -> dict[str, str]:
    """Those of "test", "build" and "engine" that apply. They run in the folder of the files."""
    template = _checked_template(request)
    if template is None:
        return {}
    can_run = request.driver or "driver" not in template.conditions
    wanted = {"test": request.tests, "build": can_run, "engine": can_run}
    chosen = {kind: command for kind, command in template.commands.items() if wanted[kind]}
    names = _names(request) | {
        "suffix": "_{model}" if is_many else "",
        "argument": " {model}" if is_many else "",
    }
    return {kind: template.fill(command, names) for kind, command in chosen.items()}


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
    if template and template.package:
        known.add("package")
    for option in ("simd", "tests", "driver", "package"):
        if getattr(request, option) and option not in known:
            raise InputError(f"--{option} does not go with --lang {language}")
    if template and template.reserves(name):
        raise InputError(f"--name {name} has another meaning with --lang {language}; choose another")
    if template and request.package:
        parts = request.package.split(".")
        if not re.fullmatch(template.package, request.package) or not set(parts).isdisjoint(
            template.keywords
        ):
            raise InputError(f"--package {request.package!r:.80} is no package name for --lang {language}")
    return template


def _names(request: Request) -> dict[str, TemplateValue]:
    return {
        "name": request.name,
        "NAME": request.name.upper(),
        "Name": "".join(word[0].upper() + word[1:] for word in request.name.split("_")),
        "package": request.package or request.name,
        "package_dot": request.package and f"{request.package}.",
    }


def _model_names(models: Sequence[Model], template: Template) -> list[dict[str, TemplateValue]]:
    """How a file of many spells each model. `word` is what {model} stands for in `--engine`."""
    if len(models) == 1:
        return [dict.fromkeys(("word", "Word", "member", "suffix"), "")]
    each = []
    taken: dict[str, str] = {}
    for index, model in enumerate(models):
        if not _PLAIN_MODEL_NAME.fullmatch(model.name):
            raise InputError(
                f"no function can be named after the model {model.name!r:.80}; "
                "emit it alone, or give it a plain ASCII name in a pattern file"
            )
        word = re.sub(r"\W", "_", model.name)
        names: dict[str, TemplateValue] = {
            "model": model.name,
            "index": str(index),
            "word": word,
            "suffix": f"_{word}",
            "WORD": word.upper(),
            "Word": _camel_case(word),
        }
        member = template.fill(template.member, names)
        if taken.setdefault(member, model.name) != model.name:
            raise InputError(
                f"{taken[member]} and {model.name} would have the same name in the code; drop one"
            )
        each.append(names | {"member": member})
    return each


def _camel_case(word: str) -> str:
    """An underscore stays between digits, or qwen3.5 would be qwen35."""
    capitalized = "_".join(part[:1].upper() + part[1:] for part in word.split("_"))
    return re.sub(r"(?<!\d)_|_(?!\d)", "", capitalized)


def _scanners(model: Model) -> Scanners:
    with _naming(model):
        return compiler.plain_scanners(model.stages)


@contextmanager
def _naming(model: Model) -> Iterator[None]:
    try:
        yield
    except UnsupportedError as error:
        raise UnsupportedError(f"{model.name} has no automaton to emit: {error}") from error


def _test_values(model: Model) -> dict[str, TemplateValue]:
    split = Splitter(model).split
    return {
        "cases": literals.Pairs([(text, "|".join(split(text))) for text in _TEST_TEXTS]),
        "run": str(_TEST_RUN),
        "run_pieces": str(len(split(" " * _TEST_RUN + "1" * _TEST_RUN + "x"))),
    }
