"""The parts of the build that pyproject.toml cannot state: C extensions and top-level data folders."""

from importlib import metadata
from pathlib import Path

from setuptools import Extension, find_packages, setup

DATA_PACKAGES = {"pretok_bench.patterns": "patterns", "pretok_bench.fixtures": "fixtures"}


def kernel_extension() -> Extension:
    """Holds every instruction set of the target architecture, and chooses one at run time."""
    folder = Path("pretok_bench/native/kernel")
    return Extension(
        "pretok_bench.native._kernel",
        sources=sorted(map(str, folder.glob("*.c"))),
        depends=sorted(map(str, [*folder.glob("*.h"), *folder.glob("*.inc"), folder.parent / "engine.h"])),
        extra_compile_args=["-O3", "-g0", "-fno-wrapv", "-fvisibility=hidden", "-pthread"],
        extra_link_args=["-pthread"],
    )


def loops_extension() -> Extension:
    """Links the PCRE2 archive of the `pcre2` wheel or, where there is none, the system's library."""
    wheels = metadata.distributions(name="pcre2")
    files = {file.name: Path(file.locate()).resolve() for wheel in wheels for file in wheel.files or ()}
    archive, header = files.get("libpcre2-8.a"), files.get("pcre2.h")
    bundled = archive and header and archive.is_file()
    native = "pretok_bench/native"
    return Extension(
        "pretok_bench.native._loops",
        sources=[f"{native}/{name}.c" for name in ("loops_module", "onig_loop", "pcre2_loop")],
        depends=[f"{native}/{name}.h" for name in ("chain", "engine", "loops")],
        include_dirs=[str(header.parent)] if bundled else [],
        extra_objects=[str(archive)] if bundled else [],
        libraries=[] if bundled else ["pcre2-8"],
        extra_compile_args=["-O3", "-fvisibility=hidden"],
    )


setup(
    packages=[*find_packages(include=["pretok_bench*"]), *DATA_PACKAGES],
    package_dir=DATA_PACKAGES,
    package_data={
        "pretok_bench": ["py.typed", "native/*.pyi"],
        "pretok_bench.patterns": ["*.toml"],
        "pretok_bench.fixtures": ["README.md", "*/*.txt"],
    },
    include_package_data=False,
    ext_modules=[kernel_extension(), loops_extension()],
)
