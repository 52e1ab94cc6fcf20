# Runs from the default branch with a token that can comment. It never checks out the pull request.
name: Splitter comment

on:
  workflow_run:
    workflows: [Splitter benchmark, Tokenizer diff]
    types: [completed]

permissions:
  actions: read
  pull-requests: write

concurrency:
  group: splitter-comment-${{ github.event.workflow_run.workflow_id }}-${{ github.event.workflow_run.head_repository.full_name }}-${{ github.event.workflow_run.head_branch }}

jobs:
  comment:
    # A failed gate needs its comment most of all, and a failed build must not keep an old one.
    if: github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.conclusion != 'skipped'
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/setup-python@e797f83bcb11b83ae66e0230d6156d7c80228e7c # v6.0.0
        with:
          python-version: '3.12'
      # Replace OWNER and COMMIT with the repository and commit that you take pretok-bench from.
      - uses: OWNER/pretok-bench@COMMIT
        with:
          mode: comment
          fail-over: 5
