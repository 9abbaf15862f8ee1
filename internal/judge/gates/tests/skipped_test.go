package tests

import (
	"fmt"
	"maps"
	"runtime"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/testkit/judgetest"
)

// monorepo has the projects a and b. The test of b runs some code, and a's always passes.
func monorepo(t *testing.T, cfg config.Config, testOfB string) *judgetest.Fixture {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux reports which files are opened")
	}
	files := judgetest.Files{"a/index.js": "exports.one = 1;\n", "a/lib/more.js": "\n", "settings.txt": "on", "notes.txt": "old"}
	for name, code := range map[string]string{"a": "", "b": testOfB} {
		maps.Copy(files, judgetest.Files{
			name + "/package.json": `{"scripts": {"test": "node --test"}}`, name + "/own.test.js": testOf(code),
		})
	}
	return judgetest.Of(t, cfg, files)
}

func testOf(code string) string {
	return fmt.Sprintf("const assert = require('node:assert'), fs = require('node:fs');\nrequire('node:test')('works', () => { %s });\n", code)
}

var breaksA = judgetest.Files{"a/index.js": "exports.one = 2;\n"}

func TestAProjectThatTheChangeDoesNotReachIsSkipped(t *testing.T) {
	f := monorepo(t, config.Config{}, "assert.equal(fs.readFileSync('../settings.txt'), 'on')")
	verdict := f.Want(Gate, f.Change(breaksA, judgetest.Files{"notes.txt": "new", "a/lib/new.js": "\n"}), judge.Passed, "1 passed", "1 project that")
	if skipped := Skipped.Of(&verdict); len(skipped) != 1 || skipped[0].Project != "b" || skipped[0].Passed != 1 {
		t.Errorf("%+v", skipped)
	}
	if count := f.Commands.Load(); count != 3 {
		t.Errorf("%d commands ran, for both projects on the base and one on the change", count)
	}
}

func TestAProjectThatTheChangeReachesInAnyWayRuns(t *testing.T) {
	for name, tc := range map[string]struct {
		test   string
		change judgetest.Files
	}{
		"an import that no manifest declares": {"assert.equal(require('../a').one, 1)", breaksA},
		"a search of whatever is there": {
			"for (const name of fs.readdirSync('../a/lib')) assert.notEqual(name, 'bad.js')", judgetest.Files{"a/lib/bad.js": "\n"},
		},
		"another project's test, which now writes into its folder": {
			"assert(!fs.existsSync('left'))", judgetest.Files{"a/own.test.js": testOf("fs.writeFileSync('../b/left', '')")},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := monorepo(t, config.Config{}, tc.test)
			verdict := f.Judge(f.Change(tc.change), Gate)
			if counts := Suite.Of(&verdict); counts.Failed != 1 || Skipped.Of(&verdict) != nil {
				t.Errorf("%+v: %+v", counts, verdict.Results)
			}
		})
	}
}

func TestTheConfigCanHaveEveryProjectRun(t *testing.T) {
	f := monorepo(t, config.Config{Test: config.Test{RunAll: true}}, "")
	f.Want(Gate, f.Change(breaksA), judge.Passed, "2 passed")
}
