//go:build integration

package testrun_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/testkit/judgetest"
	"proofmill/internal/testkit/testenv"
)

func TestRepositoriesShareAStandardLibraryThatNoneOfThemWrites(t *testing.T) {
	testenv.Need(t, "go")
	const meddles = "package a\n\nimport (\n\t\"os\"\n\t\"testing\"\n)\n\nfunc TestA(*testing.T) { _ = os.WriteFile(os.Getenv(\"GOCACHE\")+\"/meddled\", nil, 0o644) }\n"
	f := judgetest.Of(t, config.Config{}, judgetest.Files{"go.mod": "module a\n\ngo 1.22\n", "a_test.go": meddles})
	f.Options.Libraries = t.TempDir()
	_, err := f.Workbench().Baseline(t.Context())
	f.Must(err)
	compiled, _ := filepath.Glob(f.Options.Libraries + "/go-build/*/*-d")
	_, shared := os.Stat(f.Options.Libraries + "/go-build/meddled")
	_, own := os.Stat(f.Options.Cache + "/go-build/meddled")
	if len(compiled) < 50 || shared == nil || own != nil {
		t.Fatalf("%d files are shared; the test's file is in the shared cache: %v; in its own: %v", len(compiled), shared == nil, own == nil)
	}
	if lacking := printed(f, f.Workbench(), f.Options.Base, "go list -deps -f '{{if .Stale}}{{.ImportPath}}{{end}}' testing"); lacking != "" {
		t.Errorf("not compiled: %s", lacking)
	}
	for _, file := range compiled {
		if _, err := os.Stat(strings.Replace(file, f.Options.Libraries, f.Options.Cache, 1)); err != nil {
			t.Fatal(err)
		}
	}
}
