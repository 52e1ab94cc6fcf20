name: pretok-bench
description: Check and time a tokenizer's splitter, and keep one pull-request comment up to date.

inputs:
  mode:
    description: '`measure` in a pull_request workflow; `comment` in the workflow_run workflow that follows it.'
    default: measure
  args:
    description: >-
      The options of `pretok-bench bench`, split at white space with shell-style quotes and no expansion.
      Without base-args they must include --baseline.
    default: ''
  base-args:
    description: The options of a separate run of the base, for builds that cannot share a run.
    default: ''
  fail-over:
    description: Fail on a slowdown that clears both the noise and this percentage. Give both modes the same.
    default: '5'
  artifact:
    description: The name of the artifact that carries the results from one workflow to the other.
    default: pretok-bench
  token:
    description: For `comment`, a token that can read actions and write pull requests.
    default: ${{ github.token }}
  comment-author:
    description: The login that the token comments as.
    default: github-actions[bot]

runs:
  using: composite
  steps:
    - name: Check the mode
      shell: bash
      env:
        MODE: ${{ inputs.mode }}
      run: |
        case "$MODE/$GITHUB_EVENT_NAME" in
          measure/pull_request_target | measure/workflow_run)
            echo "::error::Measuring runs the pull request's code, so it is refused under $GITHUB_EVENT_NAME."
            exit 2 ;;
          measure/* | comment/workflow_run) ;;
          *)
            echo "::error::The mode must be measure or, in a workflow_run workflow, comment."
            exit 2 ;;
        esac

    # Into the job's own Python, where a py: engine finds its packages.
    - name: Install pretok-bench
      shell: bash
      run: python -m pip install --quiet "$GITHUB_ACTION_PATH"

    - name: Make a folder for the results
      id: folder
      shell: bash
      run: echo "path=$(mktemp -d "$RUNNER_TEMP/pretok-bench.XXXXXX")" >> "$GITHUB_OUTPUT"

    - name: Measure
      id: measure
      if: inputs.mode == 'measure'
      shell: bash
      env:
        ARGS: ${{ inputs.args }}
        BASE_ARGS: ${{ inputs.base-args }}
        FAIL_OVER: ${{ inputs.fail-over }}
        RESULTS: ${{ steps.folder.outputs.path }}
      run: |
        # Status 1 is a finding. It must reach the comment before it fails the job.
        measure() {
          python -c 'import shlex, sys; from pretok_bench.cli import main; main(["bench", *shlex.split(sys.argv[1]), "--json", sys.argv[2]])' \
            "$1" "$RESULTS/$2" || [ $? -eq 1 ]
        }
        if [ -n "$BASE_ARGS" ]; then measure "$BASE_ARGS" base.json; fi
        measure "$ARGS" head.json

        cd "$RESULTS"
        status=0
        pretok-bench compare ./*.json --fail-over "$FAIL_OVER" --full > report.md || status=$?
        if [ "$status" -gt 1 ]; then exit "$status"; fi
        echo "status=$status" >> "$GITHUB_OUTPUT"
        # GitHub drops a step summary of more than 1 MiB.
        if [ "$(wc -c < report.md)" -lt 1000000 ]; then
          cat report.md >> "$GITHUB_STEP_SUMMARY"
        else
          pretok-bench compare ./*.json --fail-over "$FAIL_OVER" >> "$GITHUB_STEP_SUMMARY" || [ $? -eq 1 ]
        fi

    - name: Upload the results
      if: inputs.mode == 'measure'
      uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.folder.outputs.path }}
        overwrite: true

    - name: Apply the gate
      if: inputs.mode == 'measure'
      shell: bash
      env:
        RESULTS: ${{ steps.folder.outputs.path }}
        STATUS: ${{ steps.measure.outputs.status }}
      run: |
        head -n 1 "$RESULTS/report.md"
        exit "$STATUS"

    - name: Download the results
      if: inputs.mode == 'comment'
      uses: actions/download-artifact@37930b1c2abaa49bbe596cd826c3c89aef350131 # v7.0.0
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.folder.outputs.path }}/artifact
        run-id: ${{ github.event.workflow_run.id }}
        github-token: ${{ inputs.token }}

    # The artifact is a stranger's. Two files of it are read, as data, and its Markdown is never used.
    - name: Render the comment
      if: inputs.mode == 'comment'
      shell: bash
      env:
        FAIL_OVER: ${{ inputs.fail-over }}
        RESULTS: ${{ steps.folder.outputs.path }}
      run: |
        runs=("$RESULTS/artifact/head.json")
        if [ -e "$RESULTS/artifact/base.json" ]; then runs=("$RESULTS/artifact/base.json" "${runs[@]}"); fi
        pretok-bench compare "${runs[@]}" --fail-over "$FAIL_OVER" > "$RESULTS/comment.md" || [ $? -eq 1 ]
        test -s "$RESULTS/comment.md"

    - name: Post the comment
      if: inputs.mode == 'comment'
      shell: bash
      env:
        COMMENT_AUTHOR: ${{ inputs.comment-author }}
        GITHUB_TOKEN: ${{ inputs.token }}
        RESULTS: ${{ steps.folder.outputs.path }}
      run: python -P "$GITHUB_ACTION_PATH/action/github.py" "$RESULTS/comment.md"
