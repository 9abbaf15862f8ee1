#!/bin/bash
# Downloads proofmill if the action is used at a release's tag, and builds it otherwise.
set -euo pipefail

folder=$RUNNER_TEMP/proofmill

fail() {
	echo "::error title=proofmill::$1"
	exit 2
}

download() {
	local name arch
	[[ ${ACTION_REF:-} =~ ^v[0-9][0-9A-Za-z.-]*$ ]] || return 1
	arch=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
	name=proofmill_${ACTION_REF}_linux_$arch
	cd "$(mktemp -d "$folder/release.XXXXXX")"
	curl --fail --fail-early --silent --location --retry 3 --remote-name-all \
		"$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$ACTION_REF/"{SHA256SUMS,"$name.tar.gz"} || return 1
	sha256sum "$name.tar.gz" | grep -qxFf - SHA256SUMS || fail "$name.tar.gz does not match the release's checksum."
	tar -xzf "$name.tar.gz" -C "$folder" --strip-components 1 --no-same-owner "$name/proofmill" || fail "$name.tar.gz holds no proofmill."
}

# It leaves PATH alone, since the Go on it is the one that the project's own tests are to use.
build() {
	command -v go >/dev/null || fail "Go 1.21 or later is needed to build proofmill. Set it up first, use the action at a release's tag, or name a binary."
	cd "$ACTION_PATH"
	GOTOOLCHAIN=auto CGO_ENABLED=0 GOFLAGS="-buildvcs=false -trimpath" GOWORK=off go build -ldflags='-s -w' -o "$folder/proofmill" ./cmd/proofmill
}

download || build
