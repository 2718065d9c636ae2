name: SayDo
description: Run an MCP server in a sandbox, check that it does what it says, and write a signed receipt.
branding:
  icon: check-circle
  color: green

inputs:
  npm:
    description: The server's npm package, as PKG[@VERSION], a folder, or a tarball such as ./*.tgz. Of npm, pypi, bundle, image and command, the first that is given counts.
  pypi:
    description: The server's PyPI package, as PKG[==VERSION], a folder, or a wheel such as dist/*.whl.
  bundle:
    description: The path of the server's MCP bundle, an .mcpb file.
  settings:
    description: Values for the settings in a bundle's manifest, written as for env.
  image:
    description: The server's container image, as a reference or the path of an archive from `docker save`.
  command:
    description: The command that starts the server, from the workspace.
  args:
    description: More arguments for the server, quoted as in a shell.
  env:
    description: Variables for the server, one a line, as NAME=VALUE or as the NAME of one that the step has.
  declaration:
    description: The path of the server's declaration. Without one, the contract is inferred.
  policy:
    description: The path of a policy, in YAML or JSON. The job fails if it refuses the run.
  registry:
    description: The address of a SayDo registry. The job fails if that has revoked the server, or gives no answer.
  log-key:
    description: The DID that must sign that registry's log.
  live:
    description: Hosts that the declaration's example calls may really reach. All others stay sealed.
  sandbox:
    description: Contain the server. With false it is only watched, and can do whatever the job can.
    default: "true"
  require-coverage:
    description: Fail the job if the run is inconclusive. The default is true, unless there is a policy to decide that.
  previous-receipt:
    description: The path of an earlier receipt to compare with, or of a folder that holds one.
  fail-on-drift:
    description: Fail the job on serious drift, or if there is no earlier receipt.
    default: "false"
  signing-key:
    description: The contents of a key file from `saydo keygen`, kept as a secret. Without one, the runner makes its own key.
  upload-receipt:
    description: Upload the receipt and the reports as an artifact.
    default: "true"

outputs:
  verdict:
    description: conformant, not-conformant, inconclusive or revoked.
    value: ${{ steps.verify.outputs.verdict }}
  conformant:
    description: true only for a conformant run of a server that is not revoked.
    value: ${{ steps.verify.outputs.conformant }}
  enforcement:
    description: contained or observed.
    value: ${{ steps.verify.outputs.enforcement }}
  hazards:
    description: The kinds of hazard that the run demonstrated, with commas between. Only a policy makes them fail the job.
    value: ${{ steps.verify.outputs.hazards }}
  receipt-head:
    description: The hash that identifies the receipt.
    value: ${{ steps.verify.outputs.receipt-head }}
  receipt-path:
    description: The receipt. Its anchor is beside it.
    value: ${{ steps.verify.outputs.receipt-path }}
  sarif-path:
    description: The report for code scanning.
    value: ${{ steps.verify.outputs.sarif-path }}
  junit-path:
    description: The report as test results.
    value: ${{ steps.verify.outputs.junit-path }}

runs:
  using: composite
  steps:
    # Go 1.21 and later fetch the toolchain that go.mod names. setup-go is the last
    # resort, since it changes the Go of every later step in the job.
    - name: Look for Go
      id: go
      shell: bash
      run: |
        if [ -z "$(GOTOOLCHAIN=local go env GOTOOLCHAIN 2>/dev/null)" ]; then
          echo missing=true >>"$GITHUB_OUTPUT"
        fi

    - if: steps.go.outputs.missing == 'true'
      uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - name: Build saydo
      shell: bash
      env:
        CGO_ENABLED: "0"
        GOTOOLCHAIN: auto
        GOWORK: "off"
      run: |
        unset GOFLAGS GOOS GOARCH
        # saydo uses only a saydo-sandbox that has the same stamp, and that others cannot change.
        umask 022
        go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$RUNNER_TEMP/saydo-bin/" \
          -ldflags "-X saydo/internal/sandbox.stamp=action.${GITHUB_RUN_ID:-0}.${GITHUB_RUN_ATTEMPT:-0}" \
          ./cmd/saydo ./cmd/saydo-sandbox

    # Ubuntu denies a user namespace its capabilities. The setting is the whole
    # machine's, so it is changed only on a runner that is thrown away after the job.
    - name: Allow user namespaces
      if: inputs.sandbox != 'false' && runner.environment == 'github-hosted'
      shell: bash
      run: |
        setting=kernel.apparmor_restrict_unprivileged_userns
        if [ "$(sysctl -n "$setting" 2>/dev/null)" = 1 ]; then
          sudo sysctl -w "$setting=0"
        fi

    - name: Verify the server
      id: verify
      shell: bash
      env:
        SAYDO_INPUT_NPM: ${{ inputs.npm }}
        SAYDO_INPUT_PYPI: ${{ inputs.pypi }}
        SAYDO_INPUT_BUNDLE: ${{ inputs.bundle }}
        SAYDO_INPUT_SETTINGS: ${{ inputs.settings }}
        SAYDO_INPUT_IMAGE: ${{ inputs.image }}
        SAYDO_INPUT_COMMAND: ${{ inputs.command }}
        SAYDO_INPUT_ARGS: ${{ inputs.args }}
        SAYDO_INPUT_ENV: ${{ inputs.env }}
        SAYDO_INPUT_DECLARATION: ${{ inputs.declaration }}
        SAYDO_INPUT_POLICY: ${{ inputs.policy }}
        SAYDO_INPUT_REGISTRY: ${{ inputs.registry }}
        SAYDO_INPUT_LOG_KEY: ${{ inputs.log-key }}
        SAYDO_INPUT_LIVE: ${{ inputs.live }}
        SAYDO_INPUT_SANDBOX: ${{ inputs.sandbox }}
        SAYDO_INPUT_REQUIRE_COVERAGE: ${{ inputs.require-coverage }}
        SAYDO_INPUT_PREVIOUS_RECEIPT: ${{ inputs.previous-receipt }}
        SAYDO_INPUT_FAIL_ON_DRIFT: ${{ inputs.fail-on-drift }}
        SAYDO_INPUT_SIGNING_KEY: ${{ inputs.signing-key }}
        SAYDO_INPUT_UPLOAD_RECEIPT: ${{ inputs.upload-receipt }}
      run: |
        exec "$RUNNER_TEMP/saydo-bin/saydo" action

    - name: Upload the receipt
      if: always() && steps.verify.outputs.artifact != ''
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.verify.outputs.artifact }}
        path: ${{ steps.verify.outputs.folder }}
