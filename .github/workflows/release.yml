name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  pack:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Check that the tag names this version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: npm ci
      - run: npm test
      - run: npm run test:slow
      - name: Pass the quality gate
        run: node dist/riffle.js eval --cases test/fixtures/review --gate
        env:
          RIFFLE_MODEL: ${{ vars.RIFFLE_MODEL }}
          OPENAI_BASE_URL: ${{ vars.OPENAI_BASE_URL }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      - name: Pack
        run: |
          mkdir release
          npm pack --pack-destination release
          cd release
          sha256sum -- *.tgz > SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: release

  # A job of its own, so that no dependency's code runs with the right to sign or publish.
  publish:
    needs: pack
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
      - uses: sigstore/cosign-installer@v3
      - name: Sign the checksums
        run: cosign sign-blob --yes --bundle SHA256SUMS.sigstore.json SHA256SUMS
      - name: Publish
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./*.tgz SHA256SUMS SHA256SUMS.sigstore.json
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
