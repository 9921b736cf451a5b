#!/usr/bin/env bash
# The Action's install step: the built release of the version that the Action's own package.json names.
set -euo pipefail

folder=$(mktemp -d "$RUNNER_TEMP/riffle-release.XXXXXX")
version=$(node -p 'require("./package.json").version')
package=${INPUT_PACKAGE/#.\//"${GITHUB_WORKSPACE:-.}"/}
cd "$folder"

fail() {
  echo "riffle: $1" >&2
  exit 1
}

# Through the API, which also serves a private repository. curl drops the token when sent on to another host.
download() {
  curl --fail --silent --show-error --location --retry 3 --output "$3" --header "Accept: $2" \
    --header @- -- "$1" <<<"Authorization: Bearer $INPUT_RELEASE_TOKEN"
}

if [[ -z $package ]]; then
  repository=${ACTION_REPOSITORY:-$GITHUB_REPOSITORY}
  package=./riffle-review-$version.tgz
  download "$GITHUB_API_URL/repos/$repository/releases/tags/v$version" application/json release.json ||
    fail "cannot read the release v$version of $repository. Push that tag to publish it, give a release-token that can read it, or set the package input"
  for name in "${package#./}" SHA256SUMS; do
    url=$(node -p 'require("./release.json").assets.find(({ name }) => name === process.argv[1])?.url ?? ""' "$name")
    [[ -n $url ]] || fail "the release v$version of $repository has no $name"
    download "$url" application/octet-stream "$name"
  done
  sha256sum --check --status SHA256SUMS || fail "the release v$version of $repository does not match its SHA256SUMS"
fi

npm install --prefix . --no-audit --no-fund -- "$package"
echo "command=$folder/node_modules/.bin/riffle" >>"$GITHUB_OUTPUT"
