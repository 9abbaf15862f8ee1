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

func TestAModuleThatNoOtherNeedsDoesNotFailSetUp(t *testing.T) {
	dir := t.TempDir()
	setUp := func(before, last string) error {
		summary := `printf '[INFO] %s\n' 'all SUCCESS [1 s]' 'core SUCCESS [1 s]' 'shrink FAILURE [1 s]' 'app ` + last + `'`
		cmd := exec.Command("sh", "-c", before+strings.Replace(fetch, "MVN_WITH_FLAGS", "printf x >>built; "+summary+` >"$log"; return 1; :`, 1))
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "MAVEN_REPOSITORY="+dir, "TMPDIR="+dir)
		return cmd.Run()
	}
	if setUp("", "SKIPPED") == nil {
		t.Error("a module was given up, and set-up passed")
	}
	for _, before := range []string{"", "", "touch -c -t 200001010000 .fetched-*.partly; "} {
		if err := setUp(before, "SUCCESS [1 s]"); err != nil {
			t.Fatal(err)
		}
	}
	if built, _ := os.ReadFile(dir + "/built"); string(built) != "xxx" {
		t.Errorf("it built %d times, want once for each of the failure, the first mark and the lapsed one", len(built))
	}
}

func TestSetUpIsNotRememberedUntilTheCodeCompiles(t *testing.T) {
	dir := t.TempDir()
	for _, printed := range []string{"[ERROR] app (old)/A.java:[1,1] broken", "[ERROR] A.java:1: error", "[ERROR] \tat a.Fork.run(Fork.java:631)", "fine"} {
		cmd := exec.Command("sh", "-c", strings.Replace(fetch, "MVN_WITH_FLAGS", `printf x >>built; echo "$PRINTED" >"$log"; return; :`, 1))
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "MAVEN_REPOSITORY="+dir, "TMPDIR="+dir, "PRINTED="+printed)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	if built, _ := os.ReadFile(dir + "/built"); string(built) != "xxx" {
		t.Errorf("it built %d times, want twice broken and once mended", len(built))
	}
}
