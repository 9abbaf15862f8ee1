//go:build integration

package testrun_test

import (
	"fmt"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/testkit/judgetest"
	"proofmill/internal/testkit/testenv"
)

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

	run, err := checkout.Retest(t.Context(), broken, testcmd.Everything())
	if err != nil || len(run.Failures()) != 1 {
		t.Errorf("%+v, %v", run, err)
	}
}
