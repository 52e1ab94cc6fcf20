from kernel_builds import targets_that_ran


def pytest_terminal_summary(terminalreporter):
    if targets_that_ran:
        terminalreporter.write_line(f"The kernel ran as: {'; '.join(sorted(targets_that_ran))}")
