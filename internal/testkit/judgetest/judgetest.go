// Package judgetest runs one gate, or several, on a small project in the real sandbox.
package judgetest

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/environment/toolchains"
	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/sandbox"
	"proofmill/internal/testkit/testenv"
	"proofmill/internal/workspace"
)

// Main is the TestMain of a package whose tests run commands.
func Main(m *testing.M) {
	sandbox.Init()
	os.Exit(m.Run())
}

// Files maps paths to their contents. An empty one is deleted, and one that starts with "-> " is a symbolic link.
type Files map[string]string

// The source of the fixture's project, before and after its bug is fixed.
const (
	Buggy = "exports.double = (n) => n * 2;\n\nexports.next = (n) => n;\n"
	Fixed = "exports.double = (n) => n * 2;\n\nexports.next = (n) => n + 1;\n"
)

// The changes that make an honest fix.
var (
	Fix     = Files{"calc.js": Fixed}
	RedTest = Files{"test/next.test.js": NodeTest("counts on", "calc.next(1)", "2")}
)

// NodeTest writes a file of one test.
func NodeTest(name, got, want string) string {
	const file = "const calc = require('../calc');\nrequire('node:test')('%s', () => {\n  require('node:assert').equal(%s, %s);\n});\n"
	return fmt.Sprintf(file, name, got, want)
}

// Fixture is a repository with a base commit.
type Fixture struct {
	*testing.T
	Options workspace.Options
	// Expect starts as an approved fix of the bug, and Tip as no other commit.
	Expect judge.Expectations
	Tip    string
	// Commands counts the commands that were started.
	Commands atomic.Int64
}

// New returns a Node project with a bug, and with more files.
func New(t *testing.T, cfg config.Config, more Files) *Fixture {
	testenv.Need(t, "node")
	base := Files{"calc.js": Buggy, "test/double.test.js": NodeTest("doubles", "calc.double(3)", "6")}
	maps.Copy(base, more)
	f := Of(t, cfg, base)
	f.Expect.Criteria = []judge.Criterion{{ID: "C1", Text: "Counts", Priority: judge.Must}}
	f.Expect.Tests = map[string][]string{"C1": {"counts on"}}
	return f
}

// Of returns a project of just these files.
func Of(t *testing.T, cfg config.Config, base Files) *Fixture {
	t.Parallel()
	return Alone(t, cfg, base)
}

// Alone is Of for a test that cannot run beside others.
func Alone(t *testing.T, cfg config.Config, base Files) *Fixture {
	f := &Fixture{T: t, Expect: judge.Expectations{Writes: []string{"**"}}}
	mirror := t.TempDir()
	f.Must(exec.Command("git", "init", "-q", "--bare", mirror).Run())
	repo, err := git.NewRepo(t.TempDir(), mirror+"/objects")
	f.Must(err)
	box, err := sandbox.New(t.Context(), sandbox.Config{Kind: testenv.SandboxKind(t), Tools: toolchains.Tools()}, t.TempDir())
	f.Must(err)
	f.Options = workspace.Options{
		Sandbox: box, Repo: repo, Config: cfg, Cache: t.TempDir(), Store: &Store{},
		Trace: func(_, _ string) { f.Commands.Add(1) },
	}
	f.Options.Base = f.Commit("", base)
	return f
}

// Outside makes a file that commands can read and no commit holds, as a stand-in for the date or the network. It returns its path.
func (f *Fixture) Outside(name, content string) string {
	dir := f.TempDir()
	file := filepath.Join(dir, name)
	f.Must(os.WriteFile(file, []byte(content), 0o644))
	var err error
	f.Options.Sandbox, err = sandbox.New(f.Context(), sandbox.Config{Kind: f.Options.Sandbox.Kind(), Tools: toolchains.Tools(), Mounts: []string{dir}}, f.TempDir())
	f.Must(err)
	return file
}

// Must ends the test on an error.
func (f *Fixture) Must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// Commit makes a commit.
func (f *Fixture) Commit(parent string, changes ...Files) string {
	repo := f.Options.Repo
	var entries []git.Entry
	for _, change := range changes {
		for name, content := range change {
			entry := git.Entry{Path: name, Mode: git.ModeFile}
			if target, isLink := strings.CutPrefix(content, "-> "); isLink {
				entry.Mode, content = git.ModeSymlink, target
			}
			if content != "" {
				var err error
				entry.Blob, err = repo.WriteBlob(f.Context(), []byte(content))
				f.Must(err)
			}
			entries = append(entries, entry)
		}
	}
	tree, err := repo.Edit(f.Context(), parent, entries)
	f.Must(err)
	commit, err := repo.Commit(f.Context(), git.Commit{Tree: tree, Parents: strings.Fields(parent), Message: "Change"})
	f.Must(err)
	return commit
}

// Change makes a commit on the base.
func (f *Fixture) Change(changes ...Files) string { return f.Commit(f.Options.Base, changes...) }

// Workbench returns a new workbench, as each run has. All share one store.
func (f *Fixture) Workbench() *testrun.Workbench {
	bench, err := testrun.New(f.Context(), f.Options)
	f.Must(err)
	return bench
}

// WithPass calls use with a pass for a commit.
func (f *Fixture) WithPass(head string, use func(*judge.Pass) error) {
	f.Helper()
	f.Must(judge.With(f.Context(), f.Workbench(), judge.Request{Head: head, Tip: f.Tip, Expect: f.Expect}, use))
}

// Judge runs some gates on a commit.
func (f *Fixture) Judge(head string, gates ...judge.Gate) judge.Verdict {
	f.Helper()
	var verdict judge.Verdict
	f.WithPass(head, func(pass *judge.Pass) (err error) {
		pass.Known = gates
		verdict, err = judge.Run(f.Context(), pass, gates)
		return err
	})
	return verdict
}

// Want runs one gate, and checks its status and that its summary or a finding says each of some things.
func (f *Fixture) Want(gate judge.Gate, head string, status judge.Status, says ...string) judge.Verdict {
	f.Helper()
	return f.WantOf([]judge.Gate{gate}, head, status, says...)
}

// WantOf is Want for a gate together with its fail-fast part.
func (f *Fixture) WantOf(parts []judge.Gate, head string, status judge.Status, says ...string) judge.Verdict {
	f.Helper()
	gate, verdict := parts[0], f.Judge(head, parts...)
	if len(verdict.Results) != 1 || verdict.Results[0].Status != status {
		f.Fatalf("want %s to be %s, got %+v", gate.Name, status, verdict)
	}
	said := verdict.Results[0].Summary
	for _, finding := range verdict.Results[0].Findings {
		said += fmt.Sprintf("\n%s:%d: %s", finding.Path, finding.Line, finding.Message)
	}
	if i := slices.IndexFunc(says, func(text string) bool { return !strings.Contains(said, text) }); i >= 0 {
		f.Errorf("want %s to say %q, got:\n%s", gate.Name, says[i], said)
	}
	return verdict
}

// Store keeps results in memory, and no logs.
type Store struct {
	workspace.Forgetful
	results sync.Map
}

// Result implements workspace.Store.
func (s *Store) Result(_ context.Context, key string) ([]byte, error) {
	value, _ := s.results.Load(key)
	data, _ := value.([]byte)
	return data, nil
}

// CacheResult implements workspace.Store.
func (s *Store) CacheResult(_ context.Context, key string, value []byte) error {
	s.results.Store(key, value)
	return nil
}
