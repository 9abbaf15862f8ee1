package proof

import (
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/testkit/judgetest"
)

func TestAProofIsKeptOnlyWhileItsCodeAndTestsStand(t *testing.T) {
	const inline = "pub fn a() {}\n#[test]\nfn b() { assert!(true); }\n"
	f := judgetest.New(t, config.Config{}, judgetest.Files{"lib.rs": inline, "p/a.go": "package p\n"})
	last := f.Change(judgetest.Fix, judgetest.RedTest, judgetest.Files{"p/a_test.go": "package p\n"})
	criterion := f.Expect.Criteria[0]
	proved := judge.Proof{Criterion: criterion, Status: judge.Passed, Tests: []judge.ProofTest{{Path: "test/next.test.js"}, {Path: "p/a_test.go"}}}
	for _, tc := range []struct {
		file, text string
		kept       bool
	}{
		{"README.md", "Counts.\n", true},
		{"calc.js", "// Sums.\n" + judgetest.Fixed, true},
		{"test/more.test.js", judgetest.NodeTest("more", "calc.next(2)", "3"), true},
		{"calc.js", judgetest.Fixed + "exports.one = 1;\n", false},
		{"calc.js", "// @ts-nocheck\n" + judgetest.Fixed, false},
		{"test/double.test.js", judgetest.NodeTest("doubles", "calc.double(4)", "8"), false},
		{"test/helper.js", "1;\n", false},
		{"p/b_test.go", "package p\n", false},
		{"lib.rs", "// Remark.\npub fn a() {}\n#[test]\nfn b() {}\n", false},
	} {
		head := f.Commit(last, judgetest.Files{tc.file: tc.text})
		changes, err := f.Options.Repo.Changes(t.Context(), last, head)
		f.Must(err)
		f.WithPass(head, func(pass *judge.Pass) error {
			pass.Earlier = &judge.Earlier{Verdict: judge.Verdict{Criteria: []judge.Proof{proved}}, Tests: f.Expect.Tests, Changes: changes}
			if _, kept := Kept(pass, criterion); kept != tc.kept {
				t.Errorf("%s as %q: kept = %v", tc.file, tc.text, kept)
			}
			return nil
		})
	}
}
