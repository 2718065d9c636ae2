# Uses the action from this checkout on a stock runner, against an honest server, a liar and a silent one.
name: action

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        include:
          - { server: honest, verdict: conformant, step: success }
          - { server: liar, verdict: not-conformant, step: failure }
          - { server: silent, verdict: inconclusive, step: failure }
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - id: saydo
        uses: ./
        continue-on-error: true
        with:
          command: node internal/jobs/action/testdata/server.js
          args: ${{ matrix.server }}
          env: GIVEN=a b=c
          declaration: internal/jobs/action/testdata/declaration.json
      - name: Check the result
        env:
          GOT: ${{ steps.saydo.outputs.verdict }} ${{ steps.saydo.outcome }}
          WANT: ${{ matrix.verdict }} ${{ matrix.step }}
        run: test "$GOT" = "$WANT"
