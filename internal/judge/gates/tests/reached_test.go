package tests

import (
	"fmt"
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/testkit/judgetest"
)

// workspace has a slow package with most of the tests, and a quick one.
func workspace(t *testing.T, quickTest string) *judgetest.Fixture {
	const slow = "for (let i = 0; i < 10; i++) require('node:test')('waits ' + i, () => new Promise((done) => setTimeout(done, 220)));\n"
	files := judgetest.Files{"package.json": `{"workspaces": ["quick", "slow"]}`, "slow/test/slow.test.js": slow, "quick/test/old.test.js": quickTest, "quick/calc.js": judgetest.Buggy}
	for _, name := range []string{"quick", "slow"} {
		files[name+"/package.json"] = fmt.Sprintf(`{"name": %q, "scripts": {"test": "node --test"}}`, name)
	}
	return judgetest.Of(t, config.Config{}, files)
}

var triples = judgetest.Files{"quick/calc.js": strings.Replace(judgetest.Buggy, "n * 2", "n * 3", 1)}

func TestABreakInAChangedPackageIsToldBeforeTheRestHasRun(t *testing.T) {
	f := workspace(t, judgetest.NodeTest("doubles", "calc.double(3)", "6"))
	f.WantOf([]judge.Gate{Gate, FailFast}, f.Change(triples), judge.Failed, "doubles failed", "the rest of the suite was not run")
	f.WantOf([]judge.Gate{Gate, FailFast}, f.Change(judgetest.Files{"quick/calc.js": judgetest.Fixed}), judge.Passed, "1 passed")
}

func TestATestThatNeedsAnotherIsLeftToTheWholeSuite(t *testing.T) {
	const sets = "require('node:test')('sets', () => { globalThis.n = 3 });\n"
	f := workspace(t, sets+judgetest.NodeTest("doubles", "calc.double(globalThis.n)", "6"))
	f.WantOf([]judge.Gate{Gate, FailFast}, f.Change(triples), judge.Failed, "doubles failed", "The suite does not pass")
}

func TestABreakInADependentProjectIsToldBeforeTheRestHasRun(t *testing.T) {
	f := workspace(t, judgetest.NodeTest("counts", "calc.next(3)", "3"))
	f.Options.Base = f.Change(judgetest.Files{
		"package.json":        `{"workspaces": ["quick", "slow", "user"]}`,
		"user/package.json":   `{"name": "user", "dependencies": {"quick": "*"}, "scripts": {"test": "node --test"}}`,
		"user/calc.js":        "module.exports = require('../quick/calc');\n",
		"user/test/a.test.js": judgetest.NodeTest("doubles through quick", "calc.double(3)", "6"),
	})
	f.WantOf([]judge.Gate{Gate, FailFast}, f.Change(triples), judge.Failed, "doubles through quick failed", "the rest of the suite was not run")
}
