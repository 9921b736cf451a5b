name: Riffle

# `pull_request_target` runs this file as the base branch has it. Never add a checkout of the change to this job.
on:
  pull_request_target:
    types: [opened, synchronize, reopened, ready_for_review]
  # A member asks for a review here, of a draft or of an outsider's change.
  workflow_dispatch:
    inputs:
      number:
        description: The pull request's number
        required: true

permissions:
  contents: read
  pull-requests: write
  checks: write

concurrency:
  group: riffle-${{ github.event.pull_request.number || inputs.number }}
  cancel-in-progress: false

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: your-org/riffle@v0.1.0
        with:
          url: ${{ github.server_url }}/${{ github.repository }}/pull/${{ github.event.pull_request.number || inputs.number }}
          model: ${{ vars.RIFFLE_MODEL }}
          api-key: ${{ secrets.OPENAI_API_KEY }}
