package necessity

import (
	"slices"
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/testkit/judgetest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

func TestWhatNoTestNoticesIsNamed(t *testing.T) {
	// What fails on the base too notices nothing.
	f := judgetest.New(t, config.Config{}, judgetest.Files{"package.json": `{"scripts": {"test": "node --test && false"}}`})
	head := f.Change(judgetest.RedTest, judgetest.Files{"calc.js": "exports.spare = 1;\n" + judgetest.Fixed, "notes.js": "/*\nOnly words.\n*/\n"})
	verdict := f.Want(Gate, head, judge.Failed, "No test notices 1 change", "calc.js:1:")
	if verdict.Refused() || !slices.Equal(verdict.Criteria[0].Code, []string{"calc.js:4"}) {
		t.Errorf("%+v", verdict)
	}
}

func TestWhatWasNotTriedIsUnverified(t *testing.T) {
	f := judgetest.New(t, config.Config{Necessity: config.Necessity{Budget: 1}}, nil)
	f.Want(Gate, f.Change(judgetest.RedTest, judgetest.Fix), judge.Unverified, "budget ran out")
	f.Want(Gate, f.Change(judgetest.Files{"rows.csv": strings.Repeat("1\n", maxFile)}), judge.Unverified, "too large to try")
}
