package linter

import (
	"os"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/testkit/judgetest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

func withHook(t *testing.T, entry string) *judgetest.Fixture {
	return judgetest.Of(t, config.Config{}, judgetest.Files{
		".pre-commit-config.yaml": "repos: [{repo: local, hooks: [{id: own, entry: " + entry + ", language: system, files: txt}]}]",
		"lint.sh":                 `! grep -q crash "$@" && ! grep -Hn -o TODO "$@"`, "a.txt": "old TODO\n",
	})
}

func TestOnlyNewFindingsFail(t *testing.T) {
	f, gate := withHook(t, "sh lint.sh"), Found("pre-commit")
	f.Want(gate, f.Change(judgetest.Files{"a.txt": "", "moved.txt": "fine\nreworded TODO\n"}), judge.Passed, "beside 1 finding")
	f.Want(gate, f.Change(judgetest.Files{"a.txt": "new TODO\nold TODO\n"}), judge.Failed, "a.txt:1: TODO")
	f.Want(gate, f.Change(judgetest.Files{"a.txt": "crash\n"}), judge.Failed, "It runs on the base, but on the change it exited with status 1")
}

func TestAnOldFindingWhoseCountMovesIsNotNew(t *testing.T) {
	f := judgetest.Of(t, config.Config{}, judgetest.Files{
		".pre-commit-config.yaml": "repos: [{repo: local, hooks: [{id: own, entry: sh lint.sh, language: system, files: txt}]}]",
		"lint.sh":                 `echo "a.txt:1: $(head -1 a.txt) root has $(grep -c root a.txt) occurrences"; exit 1`, "a.txt": "E1\nroot\n",
	})
	f.Want(Found("pre-commit"), f.Change(judgetest.Files{"a.txt": "E1\nroot\nroot\n"}), judge.Passed, "beside 1 finding")
	f.Want(Found("pre-commit"), f.Change(judgetest.Files{"a.txt": "E2\nroot\n"}), judge.Failed, "E2 root has 1")
}

func TestAManifestWithTheBasesSettingsPutBackIsNotHeldAgainstTheChange(t *testing.T) {
	f := judgetest.New(t, config.Config{}, judgetest.Files{
		".pre-commit-config.yaml": "repos: [{repo: local, hooks: [{id: own, entry: sh lint.sh, language: system, files: json}]}]",
		"lint.sh":                 `! grep -Hn -o '","' "$@"`, "package.json": `{"scripts": {"test": "node --test", "old": "x"}}`,
	})
	renamed := judgetest.Files{"package.json": `{"scripts": {"test": "node --test", "new": "x"}}`}
	f.Want(Found("pre-commit"), f.Change(renamed), judge.Passed)
	f.Want(Found("pre-commit"), f.Change(renamed, judgetest.Files{"a.json": `["a","b"]`}), judge.Failed, "a.json:1")
}

func TestACheckThatCannotRunOnTheBaseIsLeftOut(t *testing.T) {
	f := withHook(t, "no-such-linter")
	verdict := f.Judge(f.Change(judgetest.Files{"a.txt": "new\n"}), Found("pre-commit"))
	if len(verdict.LeftOut) != 1 || verdict.LeftOut[0].Reason != "`no-such-linter` cannot run on the base: its program is missing." {
		t.Errorf("%+v", verdict)
	}
}

func TestAFindingThatTheBaseHasGainedByItselfIsNotTheChanges(t *testing.T) {
	f := judgetest.Of(t, config.Config{}, nil)
	advisories := f.Outside("advisories", "")
	f.Options.Base = f.Change(judgetest.Files{
		".pre-commit-config.yaml": "repos: [{repo: local, hooks: [{id: own, entry: sh lint.sh, language: system, files: txt}]}]",
		"lint.sh":                 "! grep . " + advisories, "a.txt": "one\n",
	})
	f.Want(Found("pre-commit"), f.Change(judgetest.Files{"b.txt": "two\n"}), judge.Passed)
	f.Must(os.WriteFile(advisories, []byte("a.txt:1: is now known to be unsafe\n"), 0o644))
	f.Want(Found("pre-commit"), f.Change(judgetest.Files{"b.txt": "three\n"}), judge.Passed, "beside 1 finding")
}
