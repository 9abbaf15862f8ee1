#!/bin/bash
# Says whether the job may read and write the workflow's cache, and under which key.
set -euo pipefail

reads=false writes=false
# GitHub keeps a pull request's entries from every other. Gitea's and Forgejo's runners have one cache for all.
if [ "${INPUT_CACHE,,}" = true ] && [ -z "${GITEA_ACTIONS:-}${FORGEJO_ACTIONS:-}" ]; then
	reads=true
	# Other events, such as pull_request_target, write the default branch's entries, and may judge anybody's code.
	if [ "${GITHUB_EVENT_NAME:-}" = pull_request ] || { [ "${GITHUB_EVENT_NAME:-}" = push ] && [ -z "${INPUT_HEAD:-}${INPUT_BASE:-}" ]; }; then
		writes=true
	fi
fi

if [ -n "${INPUT_BINARY:-}" ]; then
	digest=$(sha256sum <"$(command -v "$INPUT_BINARY")")
else
	digest=$(cd "$ACTION_PATH" && find go.mod go.sum cmd forge internal runner templates webhook -type f -print0 | LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum)
fi
mkdir -p "$RUNNER_TEMP/proofmill/data"
printf '%s\n' "reads=$reads" "writes=$writes" "key=$(uname -m)-${digest:0:32}" >>"$GITHUB_OUTPUT"
