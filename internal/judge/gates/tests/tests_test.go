package tests

import (
	"slices"
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/testkit/judgetest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

var wish = judgetest.Files{"test/wish.test.js": judgetest.NodeTest("wishes", "calc.double(1)", "7")}

func TestAFailureIsExcusedOnlyIfItIsTheBases(t *testing.T) {
	f := judgetest.New(t, config.Config{}, wish)
	verdict := f.Want(Gate, f.Change(judgetest.Fix), judge.Passed, "1 failed and excused")
	if excuse := Excuses.Of(&verdict)[0]; excuse.Test != "test/wish.test.js::wishes" || !strings.Contains(excuse.Error, "2 == 7") {
		t.Errorf("%+v", excuse)
	}
	throws := "exports.double = (n) => n === 1 ? n.no() : n * 2;\n"
	f.Want(Gate, f.Change(judgetest.Files{"calc.js": throws}), judge.Failed, "in another way")
}

func TestACommandThatFailsOnTheBaseHidesNothing(t *testing.T) {
	f := judgetest.New(t, config.Config{}, judgetest.Files{"package.json": `{"scripts": {"test": "! grep -H next calc.js && node --test"}}`})
	f.Want(Gate, f.Change(judgetest.RedTest, judgetest.Files{"calc.js": judgetest.Buggy + "// Done.\n"}), judge.Failed, "counts on failed")
	f.Want(Gate, f.Change(judgetest.Files{"calc.js": judgetest.Buggy + "// See next.\n"}), judge.Failed, "See next")
	f.Want(Gate, f.Change(judgetest.Files{"other.js": "1"}), judge.Unverified, "shows nothing")
}

func TestARunThatRewritesASnapshotFails(t *testing.T) {
	f := judgetest.New(t, config.Config{}, judgetest.Files{"test/double.test.js.snapshot": "old"})
	rewrites := "require('fs').writeFileSync('test/double.test.js.snapshot', 'new');\n"
	f.Want(Gate, f.Change(judgetest.Files{"calc.js": judgetest.Fixed + rewrites}), judge.Failed, "it rewrote test/double.test.js.snapshot")
}

func TestAChangeInsideAnUntestedProjectIsUnverified(t *testing.T) {
	f := judgetest.New(t, config.Config{}, judgetest.Files{
		"package.json":            `{"scripts": {"test": "node --test test/"}}`,
		"examples/a/package.json": `{"dependencies": {"b": "1"}}`, "examples/a/a.test.js": "1", "checks/a_spec.rb": "1",
	})
	verdict := f.Want(Gate, f.Change(judgetest.Files{"examples/a/a.js": "1"}), judge.Unverified, "examples/a")
	if want := []string{"examples/a/", "checks/a_spec.rb"}; !slices.Equal(NotRun.Of(&verdict), want) {
		t.Errorf("not run: %q", NotRun.Of(&verdict))
	}
}

func TestAPersonMayEditATestThatFailsAsOnTheBase(t *testing.T) {
	f := judgetest.New(t, config.Config{}, wish)
	const file = "test/wish.test.js"
	edited := f.Change(judgetest.Files{file: strings.Replace(wish[file], "});", "  calc.next(1);\n});", 1)})
	f.Want(Gate, edited, judge.Failed, "wishes failed")
	f.Expect = judge.Expectations{Inferred: true, Writes: []string{"**"}}
	f.Want(Gate, edited, judge.Passed, "1 failed and excused")
	f.Want(Gate, f.Change(judgetest.Files{file: judgetest.NodeTest("wishes", "calc.double(1)", "8")}), judge.Failed, "in another way")
}

func TestALinterThatFailsOnTheBaseLeavesTheSuiteProved(t *testing.T) {
	f := judgetest.New(t, config.Config{}, judgetest.Files{"package.json": `{"scripts": {"test": "installed-check && tsc && node --test"}}`})
	f.Want(Gate, f.Change(judgetest.RedTest, judgetest.Fix), judge.Passed, "2 passed", "(installed-check) failed, and proves nothing")
}

func TestAProjectWithNoRunnerIsNamedAndStopsNoOther(t *testing.T) {
	f := judgetest.New(t, config.Config{}, judgetest.Files{
		"package.json":       `{"scripts": {"test": "node --test test/double.test.js"}}`,
		"stale/package.json": `{"scripts": {"test": "jasmine"}}`, "stale/a.test.js": "1",
	})
	f.Want(Gate, f.Change(judgetest.Fix), judge.Passed, "in stale::(gives no results)", "`jasmine` is not installed")
	f.Want(Gate, f.Change(judgetest.Files{"stale/a.js": "1"}), judge.Unverified, `"stale"`)
}
