package feedback

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/heldout"
	"proofmill/internal/judge/gates/tests"
	"proofmill/internal/judge/suite"
	"proofmill/internal/judge/testrun"
)

// visibleVerdict is what some gates say of the change without its held-out files.
// Nothing that ran beside a held-out test may reach the builder: a linter could quote the test, and code under test could print it.
func visibleVerdict(ctx context.Context, pass *judge.Pass, chosen []judge.Gate, verdict judge.Verdict) (visible judge.Verdict, err error) {
	if len(pass.Expect.FilesWithHeldOut()) == 0 {
		return verdict, nil
	}
	request, err := asTheBuilderKnowsIt(ctx, pass, verdict)
	if err != nil {
		return visible, err
	}
	pass.Bench.ForgetChangeInstalls()
	err = judge.With(ctx, pass.Bench, request, func(without *judge.Pass) (err error) {
		visible, err = judge.Run(ctx, without, withHistoryRead(pass, chosen))
		return err
	})
	return visible, err
}

// withHistoryRead keeps the results of the gates that read history, since the commit without
// the held-out files has none.
func withHistoryRead(pass *judge.Pass, gates []judge.Gate) []judge.Gate {
	gates = slices.Clone(gates)
	for i, gate := range gates {
		if gate.Stage != judge.Reading || gate.FailFast {
			continue
		}
		gates[i].Run = func(ctx context.Context, _ *judge.Pass) (judge.Result, error) {
			r, _, err := pass.ResultOf(ctx, gate.Name)
			r.Findings = withoutHeldOut(pass, r.Findings)
			if r.Status == judge.Failed && r.Count(judge.Failure) == 0 {
				r.Status = judge.Passed
			}
			return r, err
		}
	}
	return gates
}

// withoutHeldOut drops the findings that are in a held-out file, or that name such a file,
// as a finding of duplicated code does.
func withoutHeldOut(pass *judge.Pass, findings []judge.Finding) []judge.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f judge.Finding) bool {
		return slices.ContainsFunc(pass.Expect.FilesWithHeldOut(), func(file string) bool { return f.Path == file || strings.Contains(f.Text(), file) })
	})
}

// blameHeldOut fails the gate held-out where the runner could not say which test failed.
func blameHeldOut(verdict *judge.Verdict) {
	at := slices.IndexFunc(verdict.Results, func(r judge.Result) bool { return r.Name == heldout.Gate.Name })
	whole, _ := verdict.Result(tests.Gate.Name)
	if at < 0 || verdict.Results[at].Status == judge.Failed || whole.Status != judge.Failed {
		return
	}
	r := verdict.Results[at]
	r.Add(judge.Failure, judge.Place{}, "The suite passes without the held-out files, and fails with them.")
	verdict.Results[at] = r.Conclude("", heldout.Fails).Labelled(heldout.Gate)
}

func failedCriteria(pass *judge.Pass, verdict judge.Verdict) string {
	var failed []string
	for _, proof := range verdict.Criteria {
		if slices.ContainsFunc(proof.Tests, func(test judge.ProofTest) bool { return !strings.HasPrefix(test.After, string(suite.DidPass)) }) {
			failed = append(failed, fmt.Sprintf("%s (%s)", proof.ID, proof.Text))
		}
	}
	if len(failed) == 0 && len(pass.Expect.Criteria) == 1 {
		failed = []string{pass.Expect.Criteria[0].ID}
	}
	if len(failed) == 0 {
		return ""
	}
	return " for " + strings.Join(failed, " and ")
}

func asTheBuilderKnowsIt(ctx context.Context, pass *judge.Pass, verdict judge.Verdict) (judge.Request, error) {
	expect := pass.Expect
	expect.HeldOut, expect.HeldOutTests, expect.Criteria, expect.Tests = nil, nil, nil, map[string][]string{}
	expect.TesterFiles = maps.Clone(expect.TesterFiles)
	maps.DeleteFunc(expect.TesterFiles, func(file, _ string) bool { return pass.Expect.IsHeldOut(file) })
	entries := judge.EntriesOf(pass.Before, pass.Expect.HeldOut...)
	for file, names := range pass.Expect.HeldOutTests {
		if pass.After[file].Blob != expect.TesterFiles[file] { // it is the builder's version, which lacks them
			continue
		}
		seen, err := pass.Bench.WithoutTests(ctx, pass.After[file], names)
		if err != nil {
			return judge.Request{}, err
		}
		entries, expect.TesterFiles[file] = append(entries, seen), seen.Blob
	}
	tree, err := pass.Bench.Edit(ctx, pass.Head, entries)
	if err != nil {
		return judge.Request{}, err
	}
	head, err := pass.Bench.Repo.Commit(ctx, git.Commit{Tree: tree, Parents: []string{pass.Base}, Message: "Trial"})
	if err != nil {
		return judge.Request{}, err
	}
	base, err := pass.Bench.Baseline(ctx)
	if err != nil {
		return judge.Request{}, err
	}
	for _, criterion := range pass.Expect.Criteria {
		names := pass.Expect.Tests[criterion.ID]
		shown := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isVisible(pass, base.Run, verdict, name) })
		if len(shown) > 0 || len(names) == 0 {
			expect.Criteria = append(expect.Criteria, criterion)
			expect.Tests[criterion.ID] = shown
		}
	}
	return judge.Request{Head: head, Tip: pass.Tip, Expect: expect, Known: pass.Known}, nil
}

// isVisible errs towards hiding a name.
func isVisible(pass *judge.Pass, base *testrun.Run, verdict judge.Verdict, name string) bool {
	for _, proof := range verdict.Criteria {
		if i := slices.IndexFunc(proof.Tests, func(test judge.ProofTest) bool { return test.Name == name && test.Path != "" }); i >= 0 {
			return !proof.Tests[i].HeldOut
		}
	}
	homes := suite.Homes(pass, name)
	if len(homes) == 0 {
		return len(base.Find(name)) > 0
	}
	return !slices.ContainsFunc(homes, func(file string) bool {
		return pass.Expect.IsHeldOutTest(file, []string{pass.Outline(pass.After[file]).DefineNamed(name).Name})
	})
}
