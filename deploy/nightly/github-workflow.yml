# For a repository that holds moonfarm's source. Copy it to .github/workflows/.
name: nightly

on:
  schedule:
    - cron: "0 2 * * *"
  workflow_dispatch:

concurrency: nightly

permissions:
  contents: read

jobs:
  hunt:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      # The findings database is the farm's memory. A cache can be evicted, so the artifact holds a copy too.
      - uses: actions/cache/restore@v5
        with:
          path: runs
          key: moonfarm-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: moonfarm-
      - run: pip install .
      - name: Hunt. It fails when something is new, regressed or broken.
        run: farm nightly examples/nightly.toml --set duration=1h --set output.directory=runs --set nightly.keep_days=3
        env:
          FARM_WEBHOOK_URL: ${{ secrets.FARM_WEBHOOK_URL }}
      - uses: actions/cache/save@v5
        if: always()
        with:
          path: runs
          key: moonfarm-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: findings
          path: |
            runs/report.html
            runs/findings.db
