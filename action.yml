name: Riffle review
description: Reviews a pull request and keeps its comments up to date. Needs no checkout and no AWS account.
branding:
  icon: eye
  color: blue

inputs:
  url:
    description: The pull request to review
    default: ${{ github.event.pull_request.html_url }}
  github-token:
    description: Reads the repository and posts the review
    default: ${{ github.token }}
  model:
    description: The model's name. Without one, only the model-free checks run
  provider:
    description: openai, openai-responses, anthropic or bedrock
    default: openai
  api-key:
    description: The provider's key
  base-url:
    description: The provider's endpoint, when it is not the usual one
  max-tokens:
    description: The token budget of one review
  policy-repository:
    description: The central policy, as a repository that github-token can read or a folder such as ./policy
  fail-on:
    description: Fail the step on a finding at or above critical, major, minor or info
  reviewers:
    description: auto, or reviewer roles separated by commas
  phase:
    description: upstream, midstream or downstream
  skill-set:
    description: A set of skills from the repository's registry.yaml
  dry-run:
    description: With true, call no model and post nothing
    default: "false"
  release-token:
    description: Reads the releases of the Action's own repository. A private one needs more than the job's token
    default: ${{ github.token }}
  package:
    description: A packed release to install instead, as a URL or as a file such as ./riffle-review.tgz

outputs:
  artifact:
    description: The path of the review as JSON
    value: ${{ steps.review.outputs.artifact }}

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v4
      with:
        node-version: 24
    # Both steps stay in the Action's own folder, so that no file of a checkout is read.
    - name: Install Riffle
      id: install
      shell: bash
      working-directory: ${{ github.action_path }}
      run: bash ci/install.sh
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        INPUT_PACKAGE: ${{ inputs.package }}
        INPUT_RELEASE_TOKEN: ${{ inputs.release-token }}
    - name: Review
      id: review
      shell: bash
      working-directory: ${{ github.action_path }}
      run: bash ci/action.sh
      env:
        INSTALLED: ${{ steps.install.outputs.command }}
        INPUT_URL: ${{ inputs.url }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_PROVIDER: ${{ inputs.provider }}
        INPUT_API_KEY: ${{ inputs.api-key }}
        INPUT_BASE_URL: ${{ inputs.base-url }}
        INPUT_MAX_TOKENS: ${{ inputs.max-tokens }}
        INPUT_POLICY_REPOSITORY: ${{ inputs.policy-repository }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_REVIEWERS: ${{ inputs.reviewers }}
        INPUT_PHASE: ${{ inputs.phase }}
        INPUT_SKILL_SET: ${{ inputs.skill-set }}
        INPUT_DRY_RUN: ${{ inputs.dry-run }}
