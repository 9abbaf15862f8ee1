#!/bin/bash
# Judges the commit, and reports to the runner.
set -euo pipefail

folder=$RUNNER_TEMP/proofmill
work=$(mktemp -d "$folder/check.XXXXXX")
repo=${INPUT_PATH:-.}
token=${INPUT_TOKEN:-}
unset INPUT_TOKEN

fail() {
	echo "::error title=proofmill::$1"
	exit 2
}

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo -n "$@"; fi; }

install() { as_root apt-get update -qq && as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$1" >/dev/null; }

set_up_sandbox() {
	command -v bwrap >/dev/null || install bubblewrap || fail "bubblewrap is missing, and could not be installed."
	# Ubuntu restricts user namespaces. From 25.04 it exempts bubblewrap, but not the one in which proofmill mounts its caches.
	# Only a runner that is thrown away afterwards is changed.
	local restricted=kernel.apparmor_restrict_unprivileged_userns
	if [ "${RUNNER_ENVIRONMENT:-}" = github-hosted ] && [ "$(sysctl -n "$restricted" 2>/dev/null)" = 1 ]; then
		as_root sysctl -q "$restricted=0" || echo "::warning title=proofmill::User namespaces could not be allowed."
	fi
}

# The token is sent only if the checkout kept none, and only to the workflow's own server.
fetch() {
	local header=http.${GITHUB_SERVER_URL:-}/.extraheader
	if [ -z "$token" ] || git -C "$repo" config --get-urlmatch http.extraheader "$(git -C "$repo" remote get-url origin)" >/dev/null 2>&1; then
		git -C "$repo" fetch --quiet "$@"
	else
		GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=$header GIT_CONFIG_VALUE_0="Authorization: Basic $(printf 'x-access-token:%s' "$token" | base64 -w0)" \
			git -C "$repo" fetch --quiet "$@"
	fi
}

commit_of() { git -C "$repo" rev-parse --quiet --verify --end-of-options "$1^{commit}"; }

# obtain prints the commit that a name stands for, here or on the server.
obtain() { commit_of "$1" || { fetch -- origin "${1#origin/}" && commit_of FETCH_HEAD; }; }

# Under act there may be no server, and the event's default branch is a guess.
default_tip() {
	if git -C "$repo" remote get-url origin >/dev/null 2>&1; then
		obtain "origin/${DEFAULT_BRANCH:-HEAD}" 2>/dev/null || obtain origin/HEAD
	else
		commit_of "${DEFAULT_BRANCH:-main}" || commit_of main
	fi
}

# In a container job the checkout is another user's, which git refuses. proofmill's git reads no safe.directory, so it gets a copy.
if [ -d "$repo/.git" ] && [ ! -O "$repo/.git" ]; then
	# Results are cached by the repository's path, so the copy has the same one in every job.
	copy=$folder/checkout-$(realpath "$repo" | sha256sum | cut -c1-12)
	rm -rf "$copy"
	cp -RP "$repo/." "$copy" || fail "The checkout is another user's, and could not be copied."
	repo=$copy
fi
said=$(git -C "$repo" rev-parse --git-dir 2>&1) || fail "Git finds no checkout (${said%%$'\n'*}). Put actions/checkout before this step."
# The merge base, and the tags that builds ask for, may be anywhere in the history.
if [ "$(git -C "$repo" rev-parse --is-shallow-repository)" = true ]; then
	# Before 6.0.2, actions/checkout leaves a plain tag in place of an annotated one, which only force replaces.
	fetch --unshallow --force --tags origin "$(commit_of HEAD)" || fail "The history could not be fetched. Check out with fetch-depth: 0."
fi

# A workflow checks out a trial merge. Its second parent is what the author wrote, and its first the base as it stands now.
head=$(obtain "${INPUT_HEAD:-${EVENT_HEAD:-HEAD}}") || fail "The commit to judge could not be fetched."
if [ -n "${INPUT_BASE:-}" ]; then
	base=$(obtain "$INPUT_BASE") || fail "The base could not be fetched."
elif [ "$(commit_of HEAD^2 || :)" = "$head" ]; then
	base=$(commit_of HEAD^1)
else
	# A new branch has no commit before, and a forced push may have lost it.
	base=$({ [ -n "${EVENT_BASE:-}" ] && obtain "$EVENT_BASE" 2>/dev/null; } || default_tip) || fail "No base was found. Name one with the input base."
fi

set_up_sandbox
# Each job adds its check and its logs to the cached database, so a large one is started anew.
find "$folder/data" -maxdepth 1 -name proofmill.db -size +32M -exec sh -c 'rm -rf "${1%/*}"/*' sh {} \;

flags=(--repo "$repo" --base "$base" --head "$head" --data "$folder/data" --json)
flags+=(--markdown "$work/summary.md" --annotations "$work/annotations" --evidence "$work/evidence.json")
for switch in "strict=${INPUT_STRICT:-false}" "quick=${INPUT_QUICK:-false}"; do flags+=("--${switch,,}"); done
[ -z "${INPUT_SARIF:-}" ] || flags+=(--sarif "$INPUT_SARIF")
[ -z "${INPUT_CONFIG:-}" ] || flags+=(--config "$INPUT_CONFIG")

# The report quotes the change's own output, which must not be taken for commands to the runner.
pause=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
status=0
echo "::stop-commands::$pause"
{ "${INPUT_BINARY:-$folder/proofmill}" check "${flags[@]}" >"$work/result.json"; } 2>&1 || status=$?
echo "::$pause::"

[ ! -f "$work/annotations" ] || cat "$work/annotations"
[ ! -f "$work/summary.md" ] || cat "$work/summary.md" >>"${GITHUB_STEP_SUMMARY:-/dev/null}"
{
	sed -n 's/^  "verdict": "\([a-z]*\)",$/verdict=\1/p' "$work/result.json"
	[ ! -f "$work/evidence.json" ] || echo "evidence=$work/evidence.json"
} >>"${GITHUB_OUTPUT:-/dev/null}"
exit "$status"
