name: Review quality

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  eval:
    if: vars.RIFFLE_MODEL != ''
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci
      - uses: actions/cache/restore@v4
        with:
          path: ledger.jsonl
          key: ledger-${{ github.run_id }}
          restore-keys: ledger-
      - name: Score the fixtures and report the drift since the last run
        shell: bash
        env:
          RIFFLE_MODEL: ${{ vars.RIFFLE_MODEL }}
          OPENAI_BASE_URL: ${{ vars.OPENAI_BASE_URL }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: node dist/riffle.js eval --lift --gate --ledger ledger.jsonl | sed 's/^/    /' | tee -a "$GITHUB_STEP_SUMMARY"
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: ledger.jsonl
          key: ledger-${{ github.run_id }}
