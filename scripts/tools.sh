#!/usr/bin/env bash
# usage: scripts/tools.sh TOOL... -- [COMMAND...]
# Installs what a check needs beyond `npm ci`, once and outside the tracked files, then runs the command.
# Tools: sst, node24, actionlint, lambda. The command finds them in the folder $TEST_TOOLS.
set -euo pipefail
cd "$(dirname "$0")/.."
export TEST_TOOLS=${TEST_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/riffle-test-tools}

# once FOLDER INSTALLER PACKAGE...: installs again only after an interruption or a change of packages.
once() {
  local folder=$TEST_TOOLS/$1 installer=$2
  shift 2
  [[ -f $folder/.installed && $(<"$folder/.installed") == "$*" ]] && return
  echo "Installing $* in $folder" >&2
  rm -rf "$folder"
  "$installer" "$folder" "$@"
  echo "$*" >"$folder/.installed"
}

from_conda() {
  micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$@"
}

from_npm() {
  npm install --no-audit --no-fund --loglevel=error --prefix "$@"
}

# The runtime client compiles against Node's headers, which in conda-forge's build lack libuv's. The rest of
# that folder would shadow the system's headers.
compiled_for_node24() {
  local node=$TEST_TOOLS/node24
  mkdir -p "$1/libuv"
  cp -r "$node/include/uv" "$node/include/uv.h" "$1/libuv"
  PATH=$node/bin:$PATH:$TEST_TOOLS/lambda/bin npm_config_nodedir=$node CPATH=$1/libuv from_npm "$@"
}

# SST unpacks its components and types into .sst/. These settings keep it from fetching Pulumi and from AWS.
install_sst() {
  local version
  version=$(node -p 'require("./package.json").devDependencies.sst')
  [[ -f .sst/provider-lock.json && -d .sst/platform/node_modules && $(<.sst/platform/version) == "$version" ]] && return
  env -u AWS_PROFILE -u AWS_SESSION_TOKEN AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test AWS_REGION=us-east-1 \
    AWS_ENDPOINT_URL=http://127.0.0.1:1 AWS_EC2_METADATA_DISABLED=true \
    SST_SKIP_DEPENDENCY_CHECK=1 SST_NO_BUN=1 SST_TELEMETRY_DISABLED=1 node_modules/.bin/sst install --stage test
}

install() {
  case $1 in
    sst) install_sst ;;
    node24) once node24 from_conda nodejs=24 ;;
    actionlint) once actionlint from_conda actionlint=1.7 ;;
    lambda)
      install node24
      once lambda from_conda moto=5.1 aws-lambda-runtime-interface-emulator=1 openssl cmake make xz unzip
      once runtime-client compiled_for_node24 aws-lambda-ric@4.0.2
      # It is under the AGPL, so it stays out of the project's dependencies.
      once iam from_npm @cloud-copilot/iam-simulate@0.1.173
      ;;
    *) echo "No tool is called $1. There are: sst, node24, actionlint, lambda." >&2 && exit 1 ;;
  esac
}

while [[ $# -gt 0 && $1 != -- ]]; do
  install "$1"
  case $1 in node24 | actionlint) PATH=$TEST_TOOLS/$1/bin:$PATH ;; esac
  shift
done
exec "${@:2}"
