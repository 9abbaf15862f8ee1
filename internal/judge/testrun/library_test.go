//go:build integration

package testrun_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/lang/testcmd"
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

func TestACheckDoesNotTakeTheBuildOfAnotherThatOverlapsIt(t *testing.T) {
	testenv.Need(t, "cargo")
	const source = "pub fn one() -> u8 { %d }\n\n#[test]\nfn is_one() { assert_eq!(one(), 1) }\n"
	f := judgetest.Of(t, config.Config{}, judgetest.Files{
		"Cargo.toml": "[package]\nname = \"a\"\nversion = \"0.1.0\"\nedition = \"2021\"\n", "src/lib.rs": fmt.Sprintf(source, 1),
	})
	bench, broken := f.Workbench(), f.Change(judgetest.Files{"src/lib.rs": fmt.Sprintf(source, 2)})
	_, err := bench.Baseline(t.Context())
	f.Must(err)
	checkout := bench.Checkout()
	defer func() { f.Must(checkout.Close()) }()
	_, err = checkout.Workspace(t.Context(), broken)
	f.Must(err)

	// Another base is built after the change's files were written, so its build is the newer.
	f.Options.Base = f.Change(judgetest.Files{"README.md": "Moved on.\n"})
	_, err = f.Workbench().Baseline(t.Context())
	f.Must(err)

	run, err := checkout.Retest(t.Context(), broken, testcmd.Selection{})
	if err != nil || len(run.Failures()) != 1 {
		t.Errorf("%+v, %v", run, err)
	}
}
