package testrun_test

import (
	"bytes"
	"context"
	"fmt"
	"sync/atomic"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/testkit/judgetest"
)

// wholeRunCounter counts the logs of runs that had the file of passing tests.
type wholeRunCounter struct {
	judgetest.Store
	runs atomic.Int64
}

func (c *wholeRunCounter) KeepBlob(ctx context.Context, log []byte) (string, error) {
	if bytes.Contains(log, []byte("passes 19")) {
		c.runs.Add(1)
	}
	return c.Store.KeepBlob(ctx, log)
}

func TestTheSuiteRunsWithAWorkflowsStepsOnlyIfTheyMendAFailure(t *testing.T) {
	const workflow = "on: pull_request\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: npm run build\n      - run: npm test\n"
	for needed, want := range map[string]string{"built.js": "steps 2", "absent.js": "settings 1"} {
		t.Run(needed, func(t *testing.T) {
			f := judgetest.New(t, config.Config{}, judgetest.Files{
				".github/workflows/ci.yml": workflow, ".gitignore": "built.js\n",
				"package.json":       `{"scripts": {"test": "node --test", "build": "cp calc.js built.js"}}`,
				"test/many.test.js":  "for (let i = 0; i < 20; i++) require('node:test')('passes ' + i, () => {});\n",
				"test/needs.test.js": judgetest.NodeTest("needs a file", "require('../"+needed+"').double(1)", "2"),
			})
			logs := &wholeRunCounter{}
			f.Options.Store = logs
			bench, err := testrun.WithBestRecipe(t.Context(), f.Options)
			f.Must(err)
			if got := fmt.Sprint(bench.Config.Recipe, " ", logs.runs.Load()); got != want {
				t.Errorf("the level and the runs of the whole suite are %q, want %q", got, want)
			}
		})
	}
}
