//go:build integration

package deploy_test

import (
	"os"
	"testing"

	"golang.org/x/tools/go/packages"

	"proofmill/internal/testkit/harness"
)

// Checking the types from source finds what a build would, without compiling every dependency a second time.
func TestEverythingCompilesForMacOS(t *testing.T) {
	config := &packages.Config{Context: t.Context(), Mode: packages.LoadAllSyntax, Env: append(os.Environ(), "GOOS=darwin", "GOARCH=arm64", "CGO_ENABLED=0")}
	loaded, err := packages.Load(config, "proofmill/...")
	harness.Must(t, err)
	if len(loaded) == 0 {
		t.Fatal("no package was loaded")
	}
	for pkg := range packages.Postorder(loaded) {
		for _, problem := range pkg.Errors {
			t.Error(problem)
		}
	}
}
