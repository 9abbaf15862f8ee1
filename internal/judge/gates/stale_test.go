package gates

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/tests"
	"proofmill/internal/testkit/judgetest"
)

// expired has a base whose green result is cached, and whose test "is licensed" has failed since.
func expired(t *testing.T) *judgetest.Fixture {
	f := judgetest.New(t, config.Config{}, nil)
	today := f.Outside("today", "2026")
	f.Options.Base = f.Change(judgetest.Files{
		"licence.js":           fmt.Sprintf("exports.valid = () => +require('fs').readFileSync(%q, 'utf8') < 2027;\n", today),
		"test/licence.test.js": judgetest.NodeTest("is licensed", "require('../licence').valid()", "true"),
	})
	base, err := f.Workbench().Baseline(t.Context())
	if err != nil || !base.Clean() {
		t.Fatalf("%+v, %v", base.Run, err)
	}
	f.Must(os.WriteFile(today, []byte("2027"), 0o644))
	return f
}

func TestATestThatHasStartedToFailByItselfIsNotBlamedOnTheChange(t *testing.T) {
	for name, inferred := range map[string]bool{"a run": false, "a check": true} {
		t.Run(name, func(t *testing.T) {
			f := expired(t)
			if inferred {
				f.Expect = judge.Expectations{Inferred: true}
			}
			verdict := judgeAll(f, f.Change(judgetest.RedTest, judgetest.Fix), "$standard")
			if excuses := tests.Excuses.Of(&verdict); verdict.Grade() != judge.Clean || len(excuses) != 1 {
				t.Errorf("%+v", verdict)
			}
			if base, err := f.Workbench().Baseline(t.Context()); err != nil || base.Clean() {
				t.Errorf("the green result is still cached: %v", err)
			}
		})
	}
}

func TestAStaleBaseHidesNoRealBreak(t *testing.T) {
	f := expired(t)
	verdict := judgeAll(f, f.Change(judgetest.RedTest, judgetest.Files{"calc.js": judgetest.Fixed + "exports.double = () => 0;\n"}), "$standard")
	if !slices.Contains(failed(verdict), "tests") || len(tests.Excuses.Of(&verdict)) != 1 {
		t.Errorf("%+v", verdict)
	}
}

func TestMendingATestThatHasStartedToFailIsRedToGreen(t *testing.T) {
	f := expired(t)
	f.Expect.Tests["C1"] = []string{"is licensed"}
	verdict := judgeAll(f, f.Change(judgetest.Files{"licence.js": "exports.valid = () => true;\n"}), "red-green")
	if result, _ := verdict.Result("red-green"); result.Status != judge.Passed {
		t.Errorf("%+v", verdict)
	}
}
