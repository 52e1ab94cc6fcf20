"""A pytest plug-in: where PRETOK_BENCH_REQUIRE_TOOLS is set, as in CI, a skip fails unless it is expected.

A test expects to be skipped by the mark `may_skip`, or for one cause by calling `skip_as_expected`.
"""

import os

import pytest

_EXPECTED = "as expected: "


def skip_as_expected(reason):
    __tracebackhide__ = True
    pytest.skip(_EXPECTED + reason)


def pytest_configure(config):
    config.addinivalue_line("markers", "may_skip: the test may be skipped even in CI")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if not (item.get_closest_marker("may_skip") or hasattr(report, "wasxfail")):
        _fail_if_skipped(report)
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    report = yield
    _fail_if_skipped(report)
    return report


def _fail_if_skipped(report):
    if report.skipped and os.environ.get("PRETOK_BENCH_REQUIRE_TOOLS"):
        _, _, reason = report.longrepr
        if _EXPECTED not in reason:
            report.outcome, report.longrepr = "failed", f"CI does not expect this skip. {reason}"
