package testenv

import (
	"errors"
	"os"
	"testing"

	"proofmill/internal/sandbox"
)

// SandboxKind is for tests that are not about isolation: bubblewrap where it can run, and else none.
// Being installed is not enough, as in a container or in proofmill's own sandbox.
func SandboxKind(t testing.TB) string {
	t.Helper()
	_, err := sandbox.New(t.Context(), sandbox.Config{}, t.TempDir())
	if errors.Is(err, sandbox.ErrUnavailable) && os.Getenv(strict) == "" {
		return sandbox.None
	}
	if err != nil {
		t.Fatal(err)
	}
	return sandbox.Bubblewrap
}
