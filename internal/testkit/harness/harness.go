// Package harness runs the real proofmill binary for tests.
//
// A test sees the service only as its users do, and waits for a condition,
// never for a length of time. Every process is ended by its id.
package harness

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"proofmill/internal/sandbox/hostfs"
)

// patience is long, so that a busy machine fails no test.
const patience = 90 * time.Second

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Until waits for a condition, and ends the test if it never holds.
func Until(t testing.TB, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for pause := 5 * time.Millisecond; !holds(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came about that %s", what)
		}
		time.Sleep(pause)
	}
}

// FreePort finds a loopback port that nothing listens on.
func FreePort(t testing.TB) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// Answers reports whether a GET gives 200.
func Answers(url string) bool {
	resp, err := (&http.Client{Timeout: 5 * time.Second}).Get(url)
	if err != nil {
		return false
	}
	defer resp.Body.Close()
	return resp.StatusCode == http.StatusOK
}

// Dir makes a folder that the sandbox's unprivileged user can reach, which t.TempDir's is not.
func Dir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "proofmill-test-")
	Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	Must(t, os.Chmod(dir, 0o755))
	return dir
}

var binaryDir string

var build = sync.OnceValues(func() (path string, err error) {
	if built := os.Getenv("PROOFMILL_TEST_BINARY"); built != "" {
		return exec.LookPath(built)
	}
	if binaryDir, err = os.MkdirTemp("", "proofmill-binary-"); err != nil {
		return "", err
	}
	path = filepath.Join(binaryDir, "proofmill")
	if out, err := exec.Command("go", "build", "-ldflags=-s -w", "-buildvcs=false", "-o", path, "proofmill/cmd/proofmill").CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return path, os.Chmod(binaryDir, 0o755)
})

// Binary builds the product once for all of a package's tests, whose TestMain must call Main.
// PROOFMILL_TEST_BINARY names a binary that was built already, so that many packages can share it.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	Must(t, err)
	return path
}

// Main runs a package's tests, and removes the binary afterwards.
func Main(m *testing.M, shared ...string) {
	status := m.Run()
	for _, dir := range append(shared, binaryDir) {
		_ = hostfs.RemoveTree(dir)
	}
	os.Exit(status)
}
