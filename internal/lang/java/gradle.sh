# Runs Gradle in this folder. The argument "fetch" downloads what the tests need; any others are tasks, which run offline.
# Starting takes seconds, so a mark in the cache saves fetching twice for the same build files. It holds the program that worked.
# shellcheck shell=sh
inputs() {
	echo "${JAVA_HOME:-}" "$(readlink -f "$(command -v javac)")" "$(readlink -f "$(command -v gradle)")"
	find . -name .gradle -prune -o -type f \( -name '*.gradle*' -o -name 'gradle*.properties' -o -name '*.versions.toml' \) -print | sort |
		while read -r file; do echo "$file" && cat "$file"; done
}
mark=$GRADLE_USER_HOME/.fetched-$(inputs | git hash-object --stdin)
build() {
	# shellcheck disable=SC2086 # the wrapper is two words
	$program --no-daemon --console=plain --continue --init-script "${0%/*}/init.gradle" \
		-Dorg.gradle.caching=false -Dorg.gradle.configuration-cache=false -Dorg.gradle.vfs.watch=false "$@"
}
# The quick compiler shortens a short build. The tests do not get it.
export JAVA_TOOL_OPTIONS="${JAVA_TOOL_OPTIONS:-} -XX:TieredStopAtLevel=1"
if [ "$1" != fetch ]; then
	program=$(cat "$mark" 2>/dev/null || echo gradle)
	build --offline "$@"
	exit
fi
[ ! -e "$mark" ] || exit 0

# shellcheck source=/dev/null
. "${0%/*}/trust"
port=${HTTPS_PROXY:-:1}
JAVA_TOOL_OPTIONS="$JAVA_TOOL_OPTIONS ${trusting:-}"
for protocol in http https; do
	JAVA_TOOL_OPTIONS="$JAVA_TOOL_OPTIONS -D$protocol.proxyHost=127.0.0.1 -D$protocol.proxyPort=${port##*:}"
done
program=gradle
if [ -f gradlew ] && sh gradlew --version; then program="sh gradlew"; fi
mkdir -p "$GRADLE_USER_HOME" && build proofmillFetch && echo "$program" >"$mark"
