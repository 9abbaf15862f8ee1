package manual

import (
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/testkit/judgetest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

func TestOnlyAManualCriterionNeedsAPerson(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	head := f.Change(judgetest.Fix)
	if verdict := f.Judge(head, Gate); len(verdict.LeftOut) != 1 {
		t.Errorf("%+v", verdict)
	}
	f.Expect.Criteria[0].Proof = judge.Manual
	f.Want(Gate, head, judge.Unverified, "C1: Counts")
}
