package scope

import (
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/testkit/judgetest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

func TestScope(t *testing.T) {
	f := judgetest.New(t, config.Config{Protected: []string{"migrations/**", "app/[id]/**"}}, judgetest.Files{"old.txt": "old", "src/é.js": "1"})
	f.Expect.Writes = []string{"calc.js", "test", "src", "Test", "app", "migrations", ".github"}
	f.Want(Gate, f.Change(judgetest.Fix, judgetest.RedTest, judgetest.Files{"app/i/page.js": "1", "src/in": "-> ../calc.js"}), judge.Passed, "4 paths")
	for path, tc := range map[string]struct{ content, says string }{
		"other.js":                 {"1", "outside the plan's writes, and was added"},
		"old.txt":                  {"", "was deleted"},
		"yarn.lock":                {"1", "outside"},
		"migrations/1.sql":         {"1", "protected"},
		"app/[id]/page.js":         {"1", "protected"},
		".github/workflows/ci.yml": {"1", "protected"},
		"src/out":                  {"-> ../../outside", "leaves the repository"},
		"test/Double.test.js":      {"1", "only in case"},
		"Test/new.js":              {"1", `"Test" differs from "test"`},
		"src/e\u0301.js":           {"1", "how an accent is encoded"},
	} {
		head := f.Change(judgetest.Files{path: tc.content})
		f.Expect.Exempt = nil
		f.Want(Gate, head, judge.Failed, path, tc.says)
		f.Expect.Exempt = []string{path}
		f.Want(Gate, head, judge.Passed)
	}
}

func TestALockfileIsInScopeOnlyWithItsManifest(t *testing.T) {
	f := judgetest.New(t, config.Config{}, judgetest.Files{"package.json": "{}", "pnpm-lock.yaml": "1"})
	f.Expect.Writes = []string{"packages/a/package.json", "src/**"}
	f.Want(Gate, f.Change(judgetest.Files{"pnpm-lock.yaml": "2"}), judge.Passed)
	f.Want(Gate, f.Change(judgetest.Files{"package-lock.json": "{}"}), judge.Failed)
}
