"""The parts of the build that pyproject.toml cannot state: C extensions and top-level data folders."""

from setuptools import Extension, find_packages, setup

DATA_PACKAGES = {"pretok_bench.patterns": "patterns", "pretok_bench.fixtures": "fixtures"}

extensions: list[Extension] = []

setup(
    packages=[*find_packages(include=["pretok_bench*"]), *DATA_PACKAGES],
    package_dir=DATA_PACKAGES,
    package_data={
        "pretok_bench": ["py.typed", "native/*.pyi"],
        "pretok_bench.patterns": ["*.toml"],
        "pretok_bench.fixtures": ["README.md", "*/*.txt"],
    },
    include_package_data=False,
    ext_modules=extensions,
)
