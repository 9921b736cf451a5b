name: Riffle

on:
  # GitHub blocks `pull_request_target` on public repositories by default, so it is not used here.
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]
  # A member asks for a review here, of a draft or of a change from a fork.
  workflow_dispatch:
    inputs:
      number:
        description: The pull request's number
        required: true

permissions:
  contents: read
  pull-requests: write
  checks: write
  issues: read
  actions: read

concurrency:
  group: riffle-${{ github.event.pull_request.number || inputs.number }}
  cancel-in-progress: false

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: your-org/riffle@v0.2.0
        with:
          url: ${{ github.server_url }}/${{ github.repository }}/pull/${{ github.event.pull_request.number || inputs.number }}
          # A fork's or Dependabot's run gets no secrets, and so only the model-free checks.
          model: ${{ github.secret_source == 'Actions' && vars.RIFFLE_MODEL || '' }}
          api-key: ${{ secrets.OPENAI_API_KEY }}
