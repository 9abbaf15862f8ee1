//go:build integration

package workspace_test

import (
	"path/filepath"
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/sandbox/cache"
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
	compiled, _ := filepath.Glob(f.Options.Libraries + "/*/go-build/*/*-d")
	shared, own := cache.Store(f.Options.Libraries), cache.Store(f.Options.Cache)
	if len(compiled) < 50 || shared.Has("go-build/meddled") || !own.Has("go-build/meddled") {
		t.Fatalf("%d files are shared; the test's file is in the shared cache: %v", len(compiled), shared.Has("go-build/meddled"))
	}
	if lacking := printed(f, f.Workbench(), f.Options.Base, "go list -deps -f '{{if .Stale}}{{.ImportPath}}{{end}}' testing"); lacking != "" {
		t.Errorf("not compiled: %s", lacking)
	}
	for _, file := range compiled {
		if name := file[strings.LastIndex(file, "go-build/"):]; !own.Has(name) {
			t.Fatalf("the repository's cache lacks %s", name)
		}
	}
}
