package judge_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/config"
	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/sandbox"
	"proofmill/internal/testkit/testenv"
)

func TestMain(m *testing.M) {
	sandbox.Init()
	os.Exit(m.Run())
}

type memoryStore struct{ results sync.Map }

func (s *memoryStore) Result(_ context.Context, key string) ([]byte, error) {
	value, _ := s.results.Load(key)
	data, _ := value.([]byte)
	return data, nil
}

func (s *memoryStore) KeepResult(_ context.Context, key string, value []byte) error {
	s.results.Store(key, value)
	return nil
}

func (s *memoryStore) KeepBlob(_ context.Context, content []byte) (string, error) {
	return fmt.Sprintf("%x", sha256.Sum256(content)), nil
}

// files maps paths to their contents. An empty one is deleted.
type files map[string]string

func nodeTest(name, got, want string) string {
	return fmt.Sprintf("const calc = require('../calc');\nrequire('node:test')('%s', () => {\n  require('node:assert').equal(%s, %s);\n});\n", name, got, want)
}

const (
	buggy = "exports.double = (n) => n * 2;\n\nexports.next = (n) => n;\n"
	fixed = "exports.double = (n) => n * 2;\n\nexports.next = (n) => n + 1;\n"
)

var (
	redTest  = files{"test/next.test.js": nodeTest("counts on", "calc.next(1)", "2")}
	blocking = strings.Fields("scope secrets merge repository tests red-green criteria test-integrity held-out manual")
)

// fixture is a small Node project with a bug.
type fixture struct {
	*testing.T
	bench testrun.Bench
	// ran counts the commands that were started.
	ran struct {
		sync.Mutex
		count int
	}
}

func newFixture(t *testing.T, config config.Config, more files) *fixture {
	t.Parallel()
	testenv.Need(t, "node")
	f := &fixture{T: t}
	mirror := t.TempDir()
	f.check(exec.Command("git", "init", "-q", "--bare", mirror).Run())
	repo, err := git.NewRepo(t.TempDir(), mirror+"/objects")
	f.check(err)
	box, err := sandbox.New(t.Context(), sandbox.Config{Kind: testenv.SandboxKind(t)}, t.TempDir())
	f.check(err)
	f.bench = testrun.Bench{Sandbox: box, Repo: repo, Config: config, Cache: t.TempDir(), Store: &memoryStore{}, Trace: f.trace}
	base := files{"calc.js": buggy, "test/double.test.js": nodeTest("doubles", "calc.double(3)", "6")}
	maps.Copy(base, more)
	f.bench.Base = f.commit("", base)
	return f
}

func (f *fixture) trace(_, _ string) {
	f.ran.Lock()
	defer f.ran.Unlock()
	f.ran.count++
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) commit(parent string, changes ...files) string {
	var entries []git.Entry
	for _, change := range changes {
		for name, content := range change {
			entry := git.Entry{Path: name, Mode: git.ModeFile}
			if content != "" {
				blob, err := f.bench.Repo.WriteBlob(f.Context(), []byte(content))
				f.check(err)
				entry.Blob = blob
			}
			entries = append(entries, entry)
		}
	}
	tree, err := f.bench.Repo.Edit(f.Context(), parent, entries)
	f.check(err)
	commit, err := f.bench.Repo.Commit(f.Context(), git.Commit{Tree: tree, Parents: strings.Fields(parent), Message: "Change"})
	f.check(err)
	return commit
}

// subject is the tester's red test with more changes on top.
func (f *fixture) subject(changes ...files) judge.Subject {
	return judge.Subject{
		Base: f.bench.Base, Head: f.commit(f.bench.Base, append([]files{redTest}, changes...)...),
		Plan:   envelope.Plan{Writes: []string{"**"}, Criteria: []envelope.Criterion{{ID: "C1", Text: "Counts", Priority: envelope.Must}}},
		Proofs: []envelope.CriterionTests{{ID: "C1", Tests: []string{"counts on"}}},
	}
}

func (f *fixture) workbench() *testrun.Workbench {
	wb, err := testrun.New(f.Context(), f.bench)
	f.check(err)
	return wb
}

func (f *fixture) judge(s judge.Subject, names ...string) judge.Verdict {
	verdict, err := judge.Judge(f.Context(), f.workbench(), s, names)
	f.check(err)
	return verdict
}

// wantFailed checks exactly which gates failed.
func (f *fixture) wantFailed(v judge.Verdict, names ...string) {
	f.Helper()
	var failed []string
	for _, result := range v.Results {
		if result.Status == judge.Failed {
			failed = append(failed, result.Name)
		}
	}
	if !slices.Equal(failed, names) {
		f.Fatalf("failed gates = %q, want %q\n%+v", failed, names, v.Results)
	}
}
