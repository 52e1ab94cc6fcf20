"""What `pretok-bench report` does: a saved file of any kind, in the format that was asked for."""

from pathlib import Path

from pretok_bench import results
from pretok_bench.errors import InputError, needing
from pretok_bench.outputs import StrPath
from pretok_bench.report import exports, markdown, saved_diff, stress, verification

FORMATS = ("markdown", "csv", "pytest-benchmark", "github-action-benchmark")


def render_file(
    path: StrPath,
    output_format: str = "markdown",
    *,
    charts_folder: Path | None = None,
    baseline: str | None = None,
    wide: bool = False,
) -> str:
    saved = results.load(path, results.Saved)
    if not isinstance(saved, results.Run):
        if output_format not in ("markdown", "csv") or charts_folder or baseline:
            raise InputError(f"{path} holds {saved.kind} results, which are rendered as Markdown or CSV only")
        if output_format == "csv":
            return exports.as_csv(saved)
        if isinstance(saved, results.Verification):
            return verification.render(saved)
        if isinstance(saved, results.SavedDiff):
            return saved_diff.render(saved)
        assert isinstance(saved, results.Stress)
        return stress.render(saved)

    if baseline is not None:
        if baseline not in saved.engine_names():
            raise InputError(f"{path} has no engine {baseline!r}; it has {', '.join(saved.engine_names())}")
        saved.baseline = baseline
    if charts_folder is not None:
        with needing("--charts", "matplotlib"):
            from pretok_bench.report.charts import draw  # matplotlib is optional.
        draw(saved, charts_folder)
    match output_format:
        case "csv":
            return exports.as_csv(saved)
        case "pytest-benchmark":
            return exports.as_pytest_benchmark(saved)
        case "github-action-benchmark":
            return exports.as_github_action_benchmark(saved)
    return markdown.render(saved, wide=wide)
