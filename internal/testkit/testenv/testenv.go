// Package testenv finds what a test needs from the machine.
//
// Something missing skips the test. Under PROOFMILL_TEST_STRICT, which .ci/run sets,
// it fails it, so that a green CI run never hides a test that did not run.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

const strict = "PROOFMILL_TEST_STRICT"

// Need returns the path of a program on PATH.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, program+" is not on PATH")
	}
	return path
}

// Shared returns the path of a file in the folder "shared" beside the repository.
func Shared(t testing.TB, relpath string) string {
	t.Helper()
	path := filepath.Join(Root(t), "..", "shared", relpath)
	if _, err := os.Stat(path); err != nil {
		Missing(t, err.Error())
	}
	return path
}

// Agent returns the path of an agent CLI that .ci/agents installed. It never
// looks on PATH, where it could find the developer's own signed-in copy.
func Agent(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("PROOFMILL_TEST_AGENTS")
	if dir == "" {
		Missing(t, "run .ci/agents DIR and set PROOFMILL_TEST_AGENTS=DIR")
	}
	return Need(t, filepath.Join(dir, "bin", name))
}

// Root returns the folder that holds go.mod.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("no go.mod above the working directory")
	return ""
}

// Missing ends a test that cannot run here.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv(strict) != "" {
		t.Fatalf("CI must be able to run this test: %s", reason)
	}
	t.Skip(reason)
}
