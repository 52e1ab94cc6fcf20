# For a repository that holds a tokenizer's file. It has a read-only token and no secrets.
name: Tokenizer diff

# Replace tokenizer.json, here and below, with the path of your file.
on:
  pull_request:
    paths: [tokenizer.json]

permissions:
  contents: read

concurrency:
  group: tokenizer-diff-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  diff:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      # The pull request merged into its base, and the base itself as the first parent.
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-python@e797f83bcb11b83ae66e0230d6156d7c80228e7c # v6.0.0
        with:
          python-version: '3.12'
      - name: Check out the base
        run: git worktree add --detach base HEAD^1
      # Replace OWNER and COMMIT with the repository and commit that you take pretok-bench from.
      - uses: OWNER/pretok-bench@COMMIT
        with:
          diff-args: base/tokenizer.json tokenizer.json
