name: proofmill check
description: Judge a pull request with proofmill's gates. It needs no secret, and only reads the repository.
branding: {icon: check-circle, color: green}
inputs:
  base:
    description: What the change would be merged into. By default, the pull request's base, or the commit before a push.
  head:
    description: The commit to judge. By default, the pull request's head, or the commit that was pushed.
  strict:
    description: Fail for the verdict review too.
    default: "false"
  quick:
    description: Try no mutants on the changed lines. The verdict is the same.
    default: "false"
  sarif:
    description: A file to write the findings to, as SARIF.
  config:
    description: An operator's config, for the sandbox's settings. Keep it out of a pull request's reach.
  path:
    description: The folder of the checkout.
    default: .
  token:
    description: Reads the history that a shallow checkout lacks.
    default: ${{ github.token }}
  binary:
    description: A proofmill program to use. By default it is downloaded if the action is used at a release's tag, and built otherwise.
  cache:
    description: Keep the program and the base's test results in the workflow's cache.
    default: "true"
outputs:
  verdict:
    description: clean, review or refused. It is empty if the gates could not report.
    value: ${{ steps.check.outputs.verdict }}
  evidence:
    description: The file of signed evidence.
    value: ${{ steps.check.outputs.evidence }}
runs:
  using: composite
  steps:
    - id: cache
      shell: bash
      run: bash "$ACTION_PATH/deploy/action/cache.sh"
      env:
        ACTION_PATH: ${{ github.action_path }}
        INPUT_CACHE: ${{ inputs.cache }}
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_HEAD: ${{ inputs.head }}
    - id: cached-binary
      if: steps.cache.outputs.reads == 'true' && inputs.binary == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/proofmill/proofmill
        key: proofmill-binary-${{ steps.cache.outputs.key }}
    - if: inputs.binary == '' && steps.cached-binary.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$ACTION_PATH/deploy/action/binary.sh"
      env:
        ACTION_PATH: ${{ github.action_path }}
        ACTION_REF: ${{ github.action_ref }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
    - if: steps.cache.outputs.writes == 'true' && inputs.binary == '' && steps.cached-binary.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/proofmill/proofmill
        key: proofmill-binary-${{ steps.cache.outputs.key }}
    - if: steps.cache.outputs.reads == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/proofmill/data/proofmill.db
        key: proofmill-results-${{ steps.cache.outputs.key }}-${{ github.job }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: proofmill-results-${{ steps.cache.outputs.key }}-${{ github.job }}-
    - id: check
      shell: bash
      run: bash "$ACTION_PATH/deploy/action/check.sh"
      env:
        ACTION_PATH: ${{ github.action_path }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_HEAD: ${{ inputs.head }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_QUICK: ${{ inputs.quick }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_BINARY: ${{ inputs.binary }}
        EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        EVENT_HEAD: ${{ github.event.pull_request.head.sha || github.sha }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
    - if: always() && steps.cache.outputs.writes == 'true' && steps.check.outputs.verdict != ''
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/proofmill/data/proofmill.db
        key: proofmill-results-${{ steps.cache.outputs.key }}-${{ github.job }}-${{ github.run_id }}-${{ github.run_attempt }}
