package merge

import (
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/testkit/judgetest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

func TestOnlyAConflictWithTheTipFails(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	head := f.Change(judgetest.Fix)
	f.Tip = f.Change(judgetest.Files{"other.js": "1"})
	f.Want(Gate, head, judge.Passed)
	f.Tip = f.Change(judgetest.Files{"calc.js": strings.Replace(judgetest.Fixed, "+ 1", "- 1", 1)})
	f.Want(Gate, head, judge.Failed, "calc.js")
}
