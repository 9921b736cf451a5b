#!/usr/bin/env bash
# The Action's review step. Inputs arrive as variables, so none is ever read as shell code.
set -euo pipefail

if [[ $INPUT_URL != http*://* ]]; then
  echo "riffle: this event has no pull request: set the url input" >&2
  exit 1
fi

setting() { if [[ -n $2 ]]; then export "$1=$2"; fi; }
setting GITHUB_TOKEN "$INPUT_GITHUB_TOKEN"
setting RIFFLE_MODEL "$INPUT_MODEL"
setting RIFFLE_PROVIDER "$INPUT_PROVIDER"
setting RIFFLE_REVIEW_TOKENS "$INPUT_MAX_TOKENS"
# This step runs in the Action's own folder, and ./policy means the workspace's.
setting RIFFLE_POLICY_REPOSITORY "${INPUT_POLICY_REPOSITORY/#.\//"${GITHUB_WORKSPACE:-.}"/}"
case $INPUT_PROVIDER in
  anthropic) key=ANTHROPIC_API_KEY endpoint=ANTHROPIC_BASE_URL ;;
  bedrock) key=AWS_BEARER_TOKEN_BEDROCK endpoint=RIFFLE_BEDROCK_URL ;;
  *) key=OPENAI_API_KEY endpoint=OPENAI_BASE_URL ;;
esac
setting "$key" "$INPUT_API_KEY"
setting "$endpoint" "$INPUT_BASE_URL"

folder=$(mktemp -d "$RUNNER_TEMP/riffle.XXXXXX")
export RIFFLE_DATA_DIR=${RIFFLE_DATA_DIR:-$folder} RIFFLE_DISABLE_GLOBAL_CONFIG=1
options=(--output=markdown "--save=json=$folder/review.json")
option() { if [[ -n $2 ]]; then options+=("--$1=$2"); fi; }
option fail-on "$INPUT_FAIL_ON"
option reviewers "$INPUT_REVIEWERS"
option phase "$INPUT_PHASE"
option skill-set "$INPUT_SKILL_SET"
if [[ $INPUT_DRY_RUN == true ]]; then options+=(--dry-run); else options+=(--post); fi
if [[ $GITHUB_EVENT_NAME == pull_request* ]]; then options+=(--automatic); fi

# The runner obeys log lines that start with `::`, and a review quotes the change.
resume=$(node -p 'crypto.randomUUID()')
echo "::stop-commands::$resume"
status=0
"$INSTALLED" review "${options[@]}" -- "$INPUT_URL" | tee -a "$GITHUB_STEP_SUMMARY" || status=$?
echo "::$resume::"

if [[ -f $folder/review.json ]]; then echo "artifact=$folder/review.json" >>"$GITHUB_OUTPUT"; fi
exit "$status"
