package java

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestSetUpIsRememberedForEachJDK(t *testing.T) {
	dir := t.TempDir()
	for _, jdk := range []string{"/17", "/17", "/8"} {
		cmd := exec.Command("sh", "-c", strings.Replace(fetch, "MVN_WITH_FLAGS", "echo $JAVA_HOME >>built; :", 1))
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "MAVEN_REPOSITORY="+dir, "TMPDIR="+dir, "JAVA_HOME="+jdk)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	if built, _ := os.ReadFile(dir + "/built"); string(built) != "/17\n/8\n" {
		t.Errorf("it built with %q", built)
	}
}

func TestAModuleThatCannotBePackagedDoesNotFailSetUp(t *testing.T) {
	dir := t.TempDir()
	const mvn = `mvn() { for phase; do :; done; echo $phase >>built; [ $phase = test ]; }; mvn`
	const age = `touch -c -d '2 hours ago' .fetched-*.partly; `
	for _, before := range []string{"", "", age} {
		cmd := exec.Command("sh", "-c", before+strings.Replace(fetch, "MVN_WITH_FLAGS", mvn, 1))
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "MAVEN_REPOSITORY="+dir, "TMPDIR="+dir, "PHASE=package")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	if built, _ := os.ReadFile(dir + "/built"); string(built) != "package\ntest\npackage\ntest\n" {
		t.Errorf("it built %q", built)
	}
}
