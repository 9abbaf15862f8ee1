package criteria

import (
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/testkit/judgetest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

func TestEachKindOfProof(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	test := func(got, want string) judgetest.Files {
		return judgetest.Files{"test/next.test.js": judgetest.NodeTest("counts on", got, want)}
	}
	for _, tc := range []struct {
		proof  string
		change judgetest.Files
		want   judge.Status
		says   string
	}{
		{judge.Preserved, test("calc.double(1)", "2"), judge.Passed, "passed before"},
		{judge.Preserved, judgetest.RedTest, judge.Failed, "do not show that anything was preserved"},
		{judge.Covers, test("calc.double(1)", "2"), judge.Passed, "with wrong results from double"},
		{judge.Stable, judgetest.RedTest, judge.Unverified, "never failed on the base"},
		{judge.GatePrefix + "lint", judgetest.RedTest, judge.Failed, `no gate "lint"`},
	} {
		f.Expect.Criteria[0].Proof, f.Expect.Criteria[0].Runs = tc.proof, 1
		f.Want(Gate, f.Change(judgetest.Fix, tc.change), tc.want, tc.says)
	}
}

func TestATestThatIsNotThereGoesBackToTheTester(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	f.Expect.Tests["C1"] = []string{"counts upon"}
	f.Want(BeforeBuilding, f.Change(judgetest.RedTest), judge.Failed, `"counts upon" was not found`, `did report: ["counts on"`)
}
