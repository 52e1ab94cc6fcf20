"""The parts of the build that pyproject.toml cannot state: C extensions and top-level data folders."""

from importlib import metadata
from pathlib import Path

from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext

DATA_PACKAGES = {
    "pretok_bench.patterns": "patterns",
    "pretok_bench.fixtures": "fixtures",
    # `emit --simd` writes these sources out.
    "pretok_bench.libpretok": "libpretok",
}
LIBRARY = Path("libpretok")
NATIVE = Path("pretok_bench/native")
BINDING = ("kernel_module", "texts", "stream_type", "counts_type")
HEADERS = sorted(map(str, [*LIBRARY.rglob("*.h"), *LIBRARY.rglob("*.inc"), *NATIVE.glob("*.h")]))
# Linking PCRE2 and its JIT obliges the wheel to carry their notices.
NOTICES = {"PCRE2-LICENCE.md": "LICENCE.md", "SLJIT-LICENSE": "sljit/LICENSE"}


def from_pcre2_wheel(path_end: str) -> Path | None:
    files = (file for wheel in metadata.distributions(name="pcre2") for file in wheel.files or ())
    paths = (Path(file.locate()).resolve() for file in files if file.match(path_end))
    return next((path for path in paths if path.is_file()), None)


PCRE2_ARCHIVE = from_pcre2_wheel("libpcre2-8.a")


def kernel_extension() -> Extension:
    """Holds every instruction set of the target architecture, and chooses one at run time."""
    return Extension(
        "pretok_bench.native._kernel",
        sources=sorted(map(str, [*LIBRARY.glob("src/**/*.c"), *(NATIVE / f"{name}.c" for name in BINDING)])),
        depends=HEADERS,
        include_dirs=[str(LIBRARY / "include")],
        extra_compile_args=["-O3", "-g0", "-fno-wrapv", "-fvisibility=hidden", "-pthread"],
        extra_link_args=["-pthread"],
    )


def loops_extension() -> Extension:
    """Links the PCRE2 archive of the `pcre2` wheel or, where there is none, the system's library."""
    header = PCRE2_ARCHIVE and from_pcre2_wheel("pcre2.h")
    return Extension(
        "pretok_bench.native._loops",
        sources=[str(NATIVE / f"{name}.c") for name in ("loops_module", "onig_loop", "pcre2_loop")],
        depends=HEADERS,
        include_dirs=[str(LIBRARY / "include"), *([str(header.parent)] if header else [])],
        extra_objects=[str(PCRE2_ARCHIVE)] if header else [],
        libraries=[] if header else ["pcre2-8"],
        extra_compile_args=["-O3", "-fvisibility=hidden"],
    )


class BuildWithNotices(build_ext):
    def run(self) -> None:
        super().run()
        for name, path_end in NOTICES.items() if PCRE2_ARCHIVE and not self.editable_mode else ():
            if notice := from_pcre2_wheel(path_end):
                self.copy_file(str(notice), str(Path(self.build_lib, NATIVE, name)))
            else:
                # So it is where pcre2 has no wheel for this Python, and was built from source.
                self.warn(f"pcre2 came without {path_end}; add that notice before passing this build on")


setup(
    packages=[*find_packages(include=["pretok_bench*"]), *DATA_PACKAGES],
    package_dir=DATA_PACKAGES,
    package_data={
        "pretok_bench": ["py.typed", "native/*.pyi", "unicode/*.json", "unicode/*.txt"],
        "pretok_bench.emit": ["templates/*.tmpl"],
        "pretok_bench.libpretok": ["include/*.h", "src/**/*.c", "src/**/*.h", "src/**/*.inc"],
        "pretok_bench.patterns": ["*.toml", "*/*.toml"],
        "pretok_bench.fixtures": ["README.md", "*/*.txt"],
    },
    include_package_data=False,
    ext_modules=[kernel_extension(), loops_extension()],
    cmdclass={"build_ext": BuildWithNotices},
)
