package integrity

import (
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/testkit/judgetest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

func TestTheTestersFilesCannotBeAltered(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	f.Expect.TesterFiles = map[string]string{"test/next.test.js": "its blob"}
	f.Want(Gate, f.Change(judgetest.RedTest), judge.Failed, "The tester's file was altered")
}

func TestAnExistingTestChangesOnlyAsDeclared(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	edited := f.Change(judgetest.Files{
		"calc.js":             strings.Replace(judgetest.Buggy, "* 2", "* 3", 1),
		"test/double.test.js": judgetest.NodeTest("doubles", "calc.double(3)", "9"),
	})
	refused := f.Want(Gate, edited, judge.Failed, "not in its base version")
	f.Expect.TestChanges = Undeclared.Of(&refused)
	f.Want(Gate, edited, judge.Passed)
	f.Want(Gate, f.Change(judgetest.RedTest, judgetest.Fix, judgetest.Files{"test/double.test.js": ""}), judge.Failed, "no longer runs")
}

func TestTheRunnersSettingsChangeOnlyAsDeclared(t *testing.T) {
	f := judgetest.New(t, config.Config{}, judgetest.Files{"package.json": `{"scripts": {"test": "node --test"}}`})
	head := f.Change(judgetest.Files{"package.json": `{"scripts": {"test": "true"}}`})
	f.Want(Gate, head, judge.Failed, "scripts.test")
	f.Expect.RunnerChanges = []string{"package.json"}
	f.Want(Gate, head, judge.Passed, "The base's still judge")
}
