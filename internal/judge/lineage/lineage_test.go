package lineage

import (
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/lang"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/testkit/judgetest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

const oldFile = "test/double.test.js"

var oldTest = judgetest.NodeTest("doubles", "calc.double(3)", "6")

func TestWhatBecameOfAnOldTest(t *testing.T) {
	renamed := judgetest.Files{oldFile: strings.Replace(oldTest, "doubles", "twofold", 1)}
	for _, tc := range []struct {
		name      string
		change    judgetest.Files
		permitted string
		successor string
		vanished  bool
	}{
		{"untouched", judgetest.Fix, "", oldFile + "::doubles", false},
		{"moved to another file", judgetest.Files{oldFile: "", "test/moved.test.js": oldTest}, "", "test/moved.test.js::doubles", false},
		{"renamed as declared", renamed, judge.Edit, oldFile + "::twofold", false},
		{"only renamed", renamed, "", oldFile + "::twofold", false},
		{"renamed, and checks something else", judgetest.Files{oldFile: judgetest.NodeTest("twofold", "calc.double(0)", "0")}, "", "", true},
		{"deleted where only skipping is declared", judgetest.Files{oldFile: ""}, judge.Skip, "", true},
		{"deleted as declared", judgetest.Files{oldFile: ""}, judge.Delete, "", false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			f := judgetest.New(t, config.Config{}, nil)
			if tc.permitted != "" {
				f.Expect.TestChanges = []judge.TestChange{{Test: "doubles", Action: tc.permitted}}
			}
			f.WithPass(f.Change(tc.change), func(pass *judge.Pass) error {
				traced, err := Traced.Of(t.Context(), pass)
				successor := ""
				if test, found := traced.Successors[oldFile+"::doubles"]; found {
					successor = test.ID()
				}
				if successor != tc.successor || (len(traced.Vanished) > 0) != tc.vanished {
					t.Errorf("%+v", traced)
				}
				return err
			})
		})
	}
}

func TestAnEditedTestRunsAsTheBaseWroteItAgainstTheNewCode(t *testing.T) {
	f := judgetest.New(t, config.Config{}, judgetest.Files{"test/other.test.js": judgetest.NodeTest("is untouched", "1", "1")})
	head := f.Change(judgetest.Files{"calc.js": strings.Replace(judgetest.Buggy, "* 2", "* 3", 1), oldFile: strings.Replace(oldTest, "6", "9", 1)})
	f.WithPass(head, func(pass *judge.Pass) error {
		versions, err := BaseVersions.Of(t.Context(), pass)
		if err == nil && (len(versions.Tests) != 1 || !versions.Run.Failed(versions.Tests[0])) {
			t.Errorf("%+v gave %+v", versions.Tests, versions.Run.Tests)
		}
		return err
	})
}

func TestWhichTestsAReachHolds(t *testing.T) {
	test := testresult.Test{File: "a/b/c_test.go"}
	for reach, want := range map[lang.Reach]bool{lang.AllTests: true, "a/b/c_test.go": true, "a/b/*": true, "a/**": true, "a/*": false, "b/**": false} {
		if got := (Reached{reach: true}).Has(test); got != want {
			t.Errorf("%s: got %t", reach, got)
		}
	}
}
