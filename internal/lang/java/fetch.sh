# Downloads what the tests of the build in this folder need.
# It builds and selects no test, since only then does Surefire say which provider it needs.
# That takes as long as a run of the tests, so a mark in the cache saves doing it twice for the same POMs.
# shellcheck shell=sh
inputs() {
	find . -name target -prune -o -name pom.xml -print | sort | while read -r pom; do
		echo "$pom" && cat "$pom" && find "${pom%/*}/src/test" -name '*Test*' -type f 2>/dev/null | sed 's/.*/tested/;q'
	done
}
mark=$MAVEN_REPOSITORY/.fetched-$(inputs | git hash-object --stdin)
[ ! -e "$mark" ] || exit 0

log=$(mktemp)
build() { MVN_WITH_FLAGS -q -Dmaven.compiler.failOnError=false '-Dtest=*#none' test >"$log" 2>&1; }
# A plugin can refuse an older Maven even when it is skipped, and Debian's is such a one.
newer() {
	grep -q 'requires Maven version 3' "$log" && part=$(mktemp -d "$MAVEN_REPOSITORY/.part.XXXXXX") &&
		(cd "$part" && mvn -B -q org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy -DoutputDirectory=. \
			-Dartifact=org.apache.maven:apache-maven:3.9.16:tar.gz:bin && tar xzf ./*.tar.gz --strip-components 1 && rm ./*.tar.gz) &&
		chmod 755 "$part" && mv "$part" "$MAVEN_REPOSITORY/.maven"
}
if build || { newer && build; }; then
	touch "$mark"
else
	cat "$log"
	exit 1
fi
