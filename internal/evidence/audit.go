package evidence

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/sandbox"
)

const leftOut = "left out"

// Audit holds a record against a repository, which it only reads.
type Audit struct {
	record Record
	dir    string
	repo   *git.Repo
}

// NewAudit borrows from a repository's objects folder.
func NewAudit(record Record, objects string) (*Audit, error) {
	dir, err := os.MkdirTemp("", "proofmill-verify-")
	if err != nil {
		return nil, err
	}
	audit := &Audit{record: record, dir: dir}
	if audit.repo, err = git.NewRepo(filepath.Join(dir, "git"), objects); err != nil {
		audit.Close()
	}
	return audit, err
}

// Scratch is a folder for the sandbox that Rerun is given.
func (a *Audit) Scratch() string { return filepath.Join(a.dir, "boxes") }

// Close removes what the audit put on disk.
func (a *Audit) Close() { _ = sandbox.RemoveTree(a.dir) }

// CheckTree checks that the commit has the tree that the gates judged.
func (a *Audit) CheckTree(ctx context.Context) error {
	if !a.repo.Has(ctx, a.record.Head) {
		return fmt.Errorf("the repository has no commit %s; fetch it, or name another repository", a.record.Head)
	}
	tree, err := a.repo.Tree(ctx, a.record.Head)
	if err == nil && tree != a.record.Tree {
		err = fmt.Errorf("commit %s has the tree %s, but the gates judged %s", a.record.Head, tree, a.record.Tree)
	}
	return err
}

// Comparison is one gate, as it was signed and as it is now.
type Comparison struct {
	Name    string `json:"name"`
	Signed  string `json:"signed"`
	Now     string `json:"now"`
	Summary string `json:"summary"`
}

// Rerun runs the gates again with nothing kept. It fails if a blocking one comes out otherwise.
func (a *Audit) Rerun(ctx context.Context, box *sandbox.Sandbox) ([]Comparison, error) {
	subject := a.record.Subject
	for _, commit := range []string{subject.Base, subject.Tip} {
		if !a.repo.Has(ctx, commit) {
			return nil, fmt.Errorf("the repository has no commit %s; fetch the base branch", commit)
		}
		a.repo.Mirrored(commit)
	}
	bench, err := testrun.New(ctx, testrun.Bench{
		Sandbox: box, Repo: a.repo, Base: subject.Base, Config: a.record.Config,
		Toolchain: subject.Plan.Toolchain, Cache: filepath.Join(a.dir, "cache"), Store: &memory{},
	})
	if err != nil {
		return nil, err
	}
	now, err := judge.Judge(ctx, bench, subject, a.record.Judged)
	if err != nil {
		return nil, err
	}
	return compare(a.record.Results, now.Results)
}

func compare(signed, now []judge.Result) (comparisons []Comparison, err error) {
	status := func(results []judge.Result, name string) (string, string) {
		if at := slices.IndexFunc(results, func(r judge.Result) bool { return r.Name == name }); at >= 0 {
			return string(results[at].Status), results[at].Summary
		}
		return leftOut, ""
	}
	for _, result := range slices.Concat(signed, now) {
		if slices.ContainsFunc(comparisons, func(c Comparison) bool { return c.Name == result.Name }) {
			continue
		}
		compared := Comparison{Name: result.Name}
		compared.Signed, _ = status(signed, result.Name)
		compared.Now, compared.Summary = status(now, result.Name)
		if comparisons = append(comparisons, compared); compared.Signed != compared.Now && !result.Advisory {
			err = errors.Join(err, fmt.Errorf("the gate %s was signed as %s, and is now %s", result.Name, compared.Signed, compared.Now))
		}
	}
	return comparisons, err
}

// memory keeps results for the length of one audit, and no logs.
type memory struct{ results sync.Map }

func (m *memory) Result(_ context.Context, key string) ([]byte, error) {
	value, _ := m.results.Load(key)
	content, _ := value.([]byte)
	return content, nil
}

func (m *memory) KeepResult(_ context.Context, key string, content []byte) error {
	m.results.Store(key, content)
	return nil
}

func (*memory) KeepBlob(_ context.Context, content []byte) (string, error) {
	return fmt.Sprintf("%x", sha256.Sum256(content)), nil
}
