# Downloads what the tests of the build in this folder need.
# It builds and selects no test, since only then does Surefire say which provider it needs.
# That takes as long as a run of the tests, so a mark in the cache saves doing it twice for the same POMs and JDK.
# The mark holds the flags that the build turned out to need, which the argument "flags" prints.
# Any other argument is the Java version that the POM asks for as its source.
# PHASE, with its flags, is how far the build goes.
# shellcheck shell=sh
inputs() {
	echo "${JAVA_HOME:-}" "$(readlink -f "$(command -v javac)")"
	find . -name target -prune -o -name pom.xml -print | sort | while read -r pom; do
		echo "$pom" && cat "$pom" && find "${pom%/*}/src/test" -name '*Test*' -type f 2>/dev/null | sed 's/.*/tested/;q'
	done
}
mark=$MAVEN_REPOSITORY/.fetched-$(inputs | git hash-object --stdin)
if [ "${1:-}" = flags ]; then exec cat "$mark"; fi
if [ -e "$mark" ] && [ -z "$(find "$mark.partly" -mmin +60 2>/dev/null)" ]; then exit 0; fi
rm -f "$mark.partly"

log=$(mktemp)
# shellcheck disable=SC2086
build() { MVN_WITH_FLAGS -Dmaven.compiler.failOnError=false "$@" '-Dtest=*#none' ${PHASE:-test} >"$log" 2>&1; }
# A stack trace names files too, but with a bracket after the line.
compiled() { ! grep -Eq 'ERROR.*\.java:(\[|[0-9]+:)' "$log"; }
# A plugin can refuse an older Maven even when it is skipped, and Debian's is such a one.
newer() {
	grep -q 'requires Maven version 3' "$log" && part=$(mktemp -d "$MAVEN_REPOSITORY/.part.XXXXXX") &&
		(cd "$part" && mvn -B -q org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy -DoutputDirectory=. \
			-Dartifact=org.apache.maven:apache-maven:3.9.16:tar.gz:bin && tar xzf ./*.tar.gz --strip-components 1 && rm ./*.tar.gz) &&
		chmod 755 "$part" && mv "$part" "$MAVEN_REPOSITORY/.maven"
}
# A module that no other needs stops no other, and the tests' run says why it fails. The cause may pass, so that mark lapses.
partly() { [ "$(grep -c '^\[INFO\] .* SUCCESS \[' "$log")" -gt 1 ] && ! grep -q '^\[INFO\] .* SKIPPED$' "$log" && touch "$mark.partly"; }
if build || { newer && build; } || partly; then
	flags=
	# Code for an old Java can clash with what a newer library has added, unless it is compiled against its own.
	if [ -n "${1:-}" ] && ! compiled && build "-Dmaven.compiler.release=$1" && compiled; then flags=-Dmaven.compiler.release=$1; fi
	echo "$flags" >"$mark"
	# Surefire fetches nothing for tests that did not compile, so the next set-up must look again.
	compiled || touch -t 200001010000 "$mark.partly"
else
	rm -f "$mark"
	grep -v '^\[INFO\]' "$log"
	exit 1
fi
