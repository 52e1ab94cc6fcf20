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
  verify-args:
    description: The options of `pretok-bench verify`, which then runs too. With these, args may be left out.
    default: ''
  diff-args:
    description: >-
      The arguments of `pretok-bench diff`, such as the base's and the head's tokenizer.json.
      With these, args may be left out.
    default: ''
  fail-over:
    description: Fail on a slowdown that clears both the noise and this percentage. Give both modes the same.
    default: '5'
  artifact:
    description: >-
      The name of the artifact that carries the results from one workflow to the other.
      Two benchmarks in one workflow need a name each.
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

    # Into the job's own Python, where a py: engine finds its packages. Token ids need tokenizers.
    - name: Install pretok-bench
      shell: bash
      run: python -P -m pip install --quiet "$GITHUB_ACTION_PATH" 'tokenizers>=0.23'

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
        DIFF_ARGS: ${{ inputs.diff-args }}
        FAIL_OVER: ${{ inputs.fail-over }}
        RESULTS: ${{ steps.folder.outputs.path }}
        VERIFY_ARGS: ${{ inputs.verify-args }}
      run: python -P "$GITHUB_ACTION_PATH/action" measure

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

    # A run that failed to build has no artifact, and the comment must say so.
    - name: Download the results
      if: inputs.mode == 'comment'
      continue-on-error: true
      uses: actions/download-artifact@37930b1c2abaa49bbe596cd826c3c89aef350131 # v7.0.0
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.folder.outputs.path }}/artifact
        run-id: ${{ github.event.workflow_run.id }}
        github-token: ${{ inputs.token }}

    - name: Post the comment
      if: inputs.mode == 'comment'
      shell: bash
      env:
        ARTIFACT: ${{ inputs.artifact }}
        COMMENT_AUTHOR: ${{ inputs.comment-author }}
        FAIL_OVER: ${{ inputs.fail-over }}
        GITHUB_TOKEN: ${{ inputs.token }}
        RESULTS: ${{ steps.folder.outputs.path }}
      run: python -P "$GITHUB_ACTION_PATH/action" comment
