package suite

import (
	"slices"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/testkit/judgetest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

func withComparison(f *judgetest.Fixture, head string, check func(*Comparison)) {
	f.WithPass(head, func(pass *judge.Pass) error {
		o, err := Run(f.Context(), pass)
		if err == nil {
			check(o)
		}
		return err
	})
}

func TestHowANamedTestEnded(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	head := f.Change(judgetest.RedTest, judgetest.Files{
		"test/throws.test.js":  judgetest.NodeTest("throws", "calc.absent()", "1"),
		"test/skips.test.js":   "require('node:test').skip('skips', () => {});\n",
		"test/unbuilt.test.js": "require('../absent');\n" + judgetest.NodeTest("never loads", "1", "1"),
	})
	withComparison(f, head, func(o *Comparison) {
		for name, want := range map[string]Outcome{
			"doubles": DidPass, "counts on": "failed by assertion", "throws": "failed with TypeError", "skips": WasSkipped, "never loads": NotBuilt, "unwritten": NotFound,
		} {
			if got := o.OutcomeOf(o.OnHead, name); got != want {
				t.Errorf("%q %s, want that it %s", name, got, want)
			}
		}
	})
}

func TestNamedTestsAreSelectedOnlyWhereTheirFilesAreKnown(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	withComparison(f, f.Change(judgetest.RedTest), func(o *Comparison) {
		if got := o.Select([]string{"counts on", "doubles"}); !slices.Equal(got.Files, []string{"test/double.test.js", "test/next.test.js"}) {
			t.Errorf("a new and an old test: %+v", got)
		}
		if got := o.Select([]string{"counts on", "absent"}); !got.All() {
			t.Errorf("a test that no file names: %+v", got)
		}
	})
}

func TestATestIsUnchangedIfOnlyItsNeighboursAreNew(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	old := judgetest.NodeTest("doubles", "calc.double(3)", "6")
	for text, want := range map[string]bool{
		old + "require('node:test')('more', () => {});\n":    true,
		judgetest.NodeTest("doubles", "calc.double(4)", "8"): false,
	} {
		withComparison(f, f.Change(judgetest.Files{"test/double.test.js": text}), func(o *Comparison) {
			if got := o.Unchanged(o.OnHead.Find("doubles")[0]); got != want {
				t.Errorf("got %t for:\n%s", got, text)
			}
		})
	}
}

func TestTheRedTreeHasTheNewTestsAndTheOldCode(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	withComparison(f, f.Change(judgetest.RedTest, judgetest.Fix), func(o *Comparison) {
		before, err := o.Comparable(t.Context(), "counts on")
		f.Must(err)
		if !o.WasRed(before.Run, "counts on") || o.OutcomeOf(o.OnHead, "counts on") != DidPass || len(before.Tests) != 1 {
			t.Errorf("before: %+v", before.Tests)
		}
	})
}

func TestASelectionWidensForATestThatNeedsAnEarlierOne(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	const sets = "require('node:test')('sets', () => { globalThis.n = 3 });\n"
	withComparison(f, f.Change(judgetest.Files{"test/b.test.js": sets + judgetest.NodeTest("reads", "globalThis.n", "3")}), func(o *Comparison) {
		names := []string{"reads"}
		got, err := o.WidenUntilPassing(t.Context(), o.Select(names), names)
		if err != nil || !got.Equal(testcmd.Selection{Files: []string{"test/b.test.js"}}) {
			t.Errorf("%+v, %v", got, err)
		}
	})
}

func TestAnEntryCoversATestAFileOrAGlob(t *testing.T) {
	f := judgetest.New(t, config.Config{}, judgetest.Files{"test/zero.test.js": judgetest.NodeTest("keeps [zero]", "calc.double(0)", "0")})
	bench := f.Workbench()
	for entry, want := range map[string]int{"doubles": 1, "test/zero.test.js": 1, "test/**": 2, "keeps*": 1, "* [zero]": 1, "absent": 0} {
		counts, err := CountCovered(t.Context(), bench, []judge.TestChange{{Test: entry}})
		if err != nil || counts[0] != want {
			t.Errorf("%s covers %v, %v", entry, counts, err)
		}
	}
}
