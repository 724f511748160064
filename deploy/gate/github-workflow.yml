# For the compiler's repository. Copy it to .github/workflows/, and set the three values under `env`.
name: gate

on: pull_request

concurrency:
  group: gate-${{ github.ref }}
  cancel-in-progress: true

permissions:
  contents: read

env:
  # Anything that pip can install moonfarm from, such as a wheel or git+https://...
  MOONFARM: ${{ vars.MOONFARM }}
  # The command that builds the compiler, and the file that it leaves.
  BUILD: make
  MOONC: bin/moonc

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          path: new
      - uses: actions/checkout@v6
        with:
          path: old
          ref: ${{ github.event.pull_request.base.sha }}
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: pip install "$MOONFARM"
      - name: Build both compilers, each with a standard library of its own
        run: |
          for side in old new; do
            (cd "$side" && sh -c "$BUILD")
            farm toolchains install moon@nightly
            home="$RUNNER_TEMP/$side"
            cp -r "$HOME/.cache/moonfarm/moon/nightly" "$home"
            cp "$side/$MOONC" "$home/bin/moonc"
            rm -rf "$home/lib/core/_build"
            MOON_HOME="$home" "$home/bin/moon" -C "$home/lib/core" bundle --warn-list -a --all
          done
      - name: Hunt. It fails only for what the old compiler gets right.
        run: farm hunt --duration 10m --set "execution.toolchain=$RUNNER_TEMP/new" --baseline "$RUNNER_TEMP/old"
      - name: Write JUnit and the job's summary
        if: always() && hashFiles('runs/task-*/summary.json') != ''
        run: |
          farm report runs/task-* --junit gate.xml
          head -c 1000000 runs/task-*/report.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: gate
          path: |
            gate.xml
            runs
