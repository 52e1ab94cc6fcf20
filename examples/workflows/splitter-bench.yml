# Runs the pull request's code, so it has a read-only token and no secrets.
name: Splitter benchmark

on: pull_request

permissions:
  contents: read

concurrency:
  group: splitter-bench-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  measure:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      # The pull request merged into its base, and the base itself as the first parent.
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-python@e797f83bcb11b83ae66e0230d6156d7c80228e7c # v6.0.0
        with:
          python-version: '3.12'
      # Each side gets its own environment, so a package with a compiled part works too.
      - name: Install the base and the head
        run: |
          git worktree add --detach "$RUNNER_TEMP/base" HEAD^1
          python -m venv base-env && base-env/bin/pip install "$RUNNER_TEMP/base"
          python -m venv head-env && head-env/bin/pip install .
      # Replace OWNER and COMMIT with the repository and commit that you take pretok-bench from,
      # and tok:split with your package and its function. For a shared library, write base=lib:old.so.
      - uses: OWNER/pretok-bench@COMMIT
        with:
          args: >-
            --model gpt2 --baseline base
            --engine base=py:tok:split@base-env/bin/python
            --engine head=py:tok:split@head-env/bin/python
          # Add --vocab with your tokenizer.json to see which faults change token ids.
          verify-args: --model gpt2 --engine head=py:tok:split@head-env/bin/python --budget 120
          fail-over: 5
