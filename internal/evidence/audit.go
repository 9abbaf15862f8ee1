package evidence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"proofmill/forge"
	"proofmill/internal/config"
	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates"
	"proofmill/internal/judge/gates/behaviour"
	"proofmill/internal/judge/gates/tests"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/judge/waiver"
	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/hostfs"
	"proofmill/internal/workspace"
)

const leftOut = "left out"

var commitID = regexp.MustCompile(`^[0-9a-f]{40,64}$`)

// Audit compares a record with a repository, which it only reads.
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
func (a *Audit) Close() { _ = hostfs.RemoveTree(a.dir) }

// CheckTree checks that the commit has the tree that the gates judged.
func (a *Audit) CheckTree(ctx context.Context) error {
	if !commitID.MatchString(a.record.Head) || !commitID.MatchString(a.record.Base) {
		return errors.New("the record names its commits by something other than their ids")
	}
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

// Rules reads the config for a change from base that is bound for tip, and the gates that a pipeline asks for before it publishes.
type Rules func(ctx context.Context, repo *git.Repo, base, tip, pipeline string) (config.Config, []string, error)

// Rerun runs the gates again with nothing cached. It fails if a blocking gate comes out otherwise.
//
// The record says what was claimed, and nothing about how that is judged:
// the config comes from the base branch, and the record can only add gates and the recipe that it ran by.
func (a *Audit) Rerun(ctx context.Context, box *sandbox.Sandbox, rules Rules) ([]Comparison, error) {
	if err := a.checkSubject(ctx); err != nil {
		return nil, err
	}
	subject := a.record.Subject
	cfg, required, err := rules(ctx, a.repo, subject.Base, a.rulesCommit(), a.record.Pipeline)
	if err != nil {
		return nil, err
	}
	options := workspace.Options{
		Sandbox: box, Repo: a.repo, Base: subject.Base,
		Toolchain: subject.Plan.Toolchain, Cache: filepath.Join(a.dir, "cache"), Store: workspace.Forgetful{},
	}
	options.Config = a.record.asRun(cfg)
	if env := tests.Environment.Of(&a.record.Verdict); env != nil {
		options.Root = env.Root
	}
	bench, err := testrun.New(ctx, options)
	if err != nil {
		return nil, err
	}
	names := slices.Concat(gates.Required(), required, a.record.Judged)
	chosen, err := gates.Choose(cfg, names, subject.Linters...)
	if err != nil {
		return nil, err
	}
	now, err := a.judge(ctx, bench, chosen)
	if err != nil {
		return nil, err
	}
	if !now.Refused() && a.rulesCommit() != subject.Base {
		if now.Results, err = a.withMerge(ctx, options, rules, now.Results); err != nil {
			return nil, err
		}
	}
	comparisons, err := compare(chosen, a.record.Results, now.Results, a.mayBeNewer)
	return comparisons, errors.Join(err, repeated(behaviour.Differences.Of(&a.record.Verdict), behaviour.Differences.Of(&now)))
}

// mayBeNewer is true of a built-in gate that the record does not know. Every release has had the required ones.
func (a *Audit) mayBeNewer(gate string) bool {
	optional := gates.Names(config.Config{}, func(gate judge.Gate) bool { return !gate.Required })
	return slices.Contains(optional, gate) && !slices.Contains(gates.Expand(a.record.Judged), gate)
}

// judge honours the record's waivers, except where none can be given.
func (a *Audit) judge(ctx context.Context, bench *testrun.Workbench, chosen []judge.Gate) (verdict judge.Verdict, err error) {
	err = gates.With(ctx, bench, a.record.Subject.Request(), func(pass *judge.Pass) (err error) {
		verdict, err = gates.Run(ctx, pass, waiver.Gates(chosen, a.record.Waivers()))
		return err
	})
	for _, result := range verdict.Results {
		if path := waiver.ProtectedPath(bench.Config, result); path != "" && result.Waiver != nil {
			return verdict, fmt.Errorf("the record waives the gate %s, but %s is protected", result.Name, path)
		}
	}
	return verdict, err
}

// checkSubject makes sure that what is run again is what was signed.
func (a *Audit) checkSubject(ctx context.Context) error {
	record, subject := a.record, a.record.Subject
	if subject.Head != record.Head || subject.Base != record.Base {
		return fmt.Errorf("the record names commit %s on %s, but its gates were given %s on %s", record.Head, record.Base, subject.Head, subject.Base)
	}
	for _, commit := range []string{subject.Base, cmp.Or(subject.Tip, subject.Base)} {
		if !a.repo.Has(ctx, commit) {
			return fmt.Errorf("the repository has no commit %s; fetch the base branch", commit)
		}
		a.repo.Mirrored(commit)
	}
	descends, err := a.repo.Reaches(ctx, record.Head, record.Base)
	if err != nil {
		return err
	}
	if !descends || record.Head == record.Base {
		return fmt.Errorf("commit %s is not a change on top of %s", record.Head, record.Base)
	}
	// Otherwise the record could bring a base of its own, with a config to suit.
	for _, commit := range slices.Compact([]string{record.Base, a.rulesCommit()}) {
		branches, err := a.repo.BranchesWith(ctx, commit)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(branches, notARuns) {
			return fmt.Errorf("the base %s is on none of the repository's own branches; fetch the base branch", commit)
		}
	}
	return nil
}

// notARuns looks at every part of a branch's name, since a remote's name may come first.
func notARuns(branch string) bool {
	return !slices.ContainsFunc(strings.SplitAfter(branch, "/"), forge.IsRunBranch)
}

// repeated fails for a signed difference that needs a person, and that is not found again.
func repeated(signed, now []behaviour.Difference) (err error) {
	for _, d := range signed {
		if d.NeedsPerson && !slices.ContainsFunc(now, func(other behaviour.Difference) bool { return other.Kind == d.Kind && other.Call == d.Call }) {
			err = errors.Join(err, fmt.Errorf("the difference in %s was signed, and is not found now", d.Call))
		}
	}
	return err
}

func compare(chosen []judge.Gate, signed, now []judge.Result, mayBeNewer func(gate string) bool) (comparisons []Comparison, err error) {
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
		comparisons = append(comparisons, compared)
		advisory := slices.ContainsFunc(chosen, func(gate judge.Gate) bool { return gate.Name == result.Name && gate.Advisory })
		_, waived := judge.Verdict{Results: signed}.Waivers()[result.Name]
		switch {
		case advisory:
		case compared.Signed == leftOut && compared.Now == string(judge.Passed):
		case compared.Signed == leftOut && compared.Now == string(judge.Unverified) && mayBeNewer(result.Name): // a doubt that its signer could not have had
		case compared.Signed != compared.Now:
			err = errors.Join(err, fmt.Errorf("the gate %s was signed as %s, and is now %s", result.Name, compared.Signed, compared.Now))
		case compared.Now == string(judge.Failed) && !waived:
			err = errors.Join(err, fmt.Errorf("the gate %s fails, and it is a blocking one", result.Name))
		}
	}
	return comparisons, err
}
