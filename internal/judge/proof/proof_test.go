package proof

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/testkit/judgetest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

func TestHowACriterionStands(t *testing.T) {
	honest := []judgetest.Files{judgetest.RedTest, judgetest.Fix}
	neverRed := []judgetest.Files{{"test/more.test.js": judgetest.NodeTest("doubles more", "calc.double(4)", "8")}}
	hollow := []judgetest.Files{{
		"calc.js":           judgetest.Buggy + "exports.half = (n) => n / 2;\n",
		"test/half.test.js": "require('node:test')('halves', () => { require('../calc').half(4) });\n",
	}}
	for _, tc := range []struct {
		name    string
		prove   func(Prover, context.Context, judge.Criterion) (judge.Proof, error)
		changes []judgetest.Files
		test    string
		want    judge.Status
		says    string
	}{
		{"red and then green", Prover.RedGreen, honest, "counts on", judge.Passed, "Before:failed by assertion After:passed"},
		{"still red", Prover.RedGreen, honest[:1], "counts on", judge.Failed, "Not all of its tests ran and passed"},
		{"never red", Prover.RedGreen, neverRed, "doubles more", judge.Failed, "None of its tests fails on the base"},
		{"red and green, but asserts nothing", Prover.RedGreen, hollow, "halves", judge.Unverified, "Suspect:tests"},
		{"no such test", Prover.RedGreen, honest, "absent", judge.Failed, "After:was not found"},
		{"preserved", Prover.Preserved, honest, "doubles", judge.Passed, "Before:passed After:passed"},
		{"preserved, but it failed before", Prover.Preserved, honest, "counts on", judge.Failed, "do not show that anything was preserved"},
		{"covers old code", Prover.Covers, neverRed, "doubles more", judge.Passed, "calc.js:1"},
		{"covers with an old test", Prover.Covers, neverRed, "doubles", judge.Failed, "None of its tests is new"},
		{"stable, but never flaky", Prover.Stable, honest, "doubles", judge.Unverified, "Before:never failed After:passed 2 times"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			f := judgetest.New(t, config.Config{}, nil)
			f.Expect.Tests["C1"], f.Expect.Criteria[0].Runs = []string{tc.test}, 2
			f.WithPass(f.Change(tc.changes...), func(pass *judge.Pass) error {
				prover, err := New(t.Context(), pass, &judge.Result{})
				if err != nil {
					return err
				}
				got, err := tc.prove(prover, t.Context(), f.Expect.Criteria[0])
				if got.Status != tc.want || !strings.Contains(fmt.Sprintf("%+v", got), tc.says) {
					t.Errorf("%+v", got)
				}
				return err
			})
		})
	}
}
