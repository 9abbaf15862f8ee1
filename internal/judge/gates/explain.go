package gates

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

// explain fills in what the builder and the tester are told of a refusal.
//
// Nothing that ran beside a held-out test reaches the builder: code under test
// could have printed it. The change is judged again without those files, and
// the builder hears only of that.
func explain(ctx context.Context, pass *judge.Pass, gates []judge.Gate, verdict *judge.Verdict) error {
	verdict.HollowTests = hollowTests(*verdict)
	if len(pass.Expect.HeldOut) == 0 {
		builders, _ := forBuilder(pass, *verdict)
		verdict.Feedback = failures(builders, nil)
		return nil
	}
	request, err := asTheBuilderKnowsIt(ctx, pass, *verdict)
	if err != nil {
		return err
	}
	visible, err := within(ctx, pass.Bench, request, func(without *judge.Pass) (judge.Verdict, error) {
		return judge.Run(ctx, without, withHistoryRead(pass, gates))
	})
	if err != nil || visible.Refused() || verdict.HollowTests != "" {
		builders, _ := forBuilder(pass, visible)
		verdict.Feedback = failures(builders, nil)
		return err
	}
	blameHeldOut(verdict)
	verdict.HeldOutFailure = failures(*verdict, builderLines(pass))
	verdict.Feedback = "Every test that you can see passes, but a test that was held out from you fails" + failedCriteria(pass, *verdict) +
		". Read the brief and the criteria again, and make the behaviour right in general, not only for the cases that you can see."
	return nil
}

// hollowTests names routines and lines, and quotes none of the builder's code.
func hollowTests(verdict judge.Verdict) string {
	var notes []string
	for _, proof := range verdict.Criteria {
		if proof.Hollow && proof.Status == judge.Failed {
			notes = append(notes, proof.ID+": "+proof.Note)
		}
	}
	return strings.Join(notes, "\n")
}

// withHistoryRead lets what the reading gates saw stand, since the commit without the held-out files has no history.
func withHistoryRead(pass *judge.Pass, gates []judge.Gate) []judge.Gate {
	gates = slices.Clone(gates)
	for i, gate := range gates {
		if gate.Stage != judge.Reading {
			continue
		}
		gates[i].Run = func(ctx context.Context, _ *judge.Pass) (judge.Result, error) {
			r, _, err := pass.ResultOf(ctx, gate.Name)
			r.Findings = slices.DeleteFunc(slices.Clone(r.Findings), func(f judge.Finding) bool { return pass.Expect.IsHeldOut(f.Path) })
			if r.Status == judge.Failed && r.Count(judge.Failure) == 0 {
				r.Status = judge.Passed
			}
			return r, err
		}
	}
	return gates
}

func resultOf(verdict judge.Verdict, gate judge.Gate) int {
	return slices.IndexFunc(verdict.Results, func(r judge.Result) bool { return r.Name == gate.Name })
}

// blameHeldOut fails that gate where the runner could not say which test it was.
func blameHeldOut(verdict *judge.Verdict) {
	held, whole := resultOf(*verdict, heldout.Gate), resultOf(*verdict, tests.Gate)
	if held < 0 || whole < 0 || verdict.Results[held].Status == judge.Failed || verdict.Results[whole].Status != judge.Failed {
		return
	}
	r := verdict.Results[held]
	r.Add(judge.Failure, judge.Place{}, "The suite passes without the held-out files, and fails with them.")
	verdict.Results[held] = r.Conclude("", heldout.Fails).Labelled(heldout.Gate)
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

func asTheBuilderKnowsIt(ctx context.Context, pass *judge.Pass, verdict judge.Verdict) (Request, error) {
	tree, err := pass.Bench.Edit(ctx, pass.Head, judge.EntriesOf(pass.Before, pass.Expect.HeldOut...))
	if err != nil {
		return Request{}, err
	}
	head, err := pass.Bench.Repo.Commit(ctx, git.Commit{Tree: tree, Parents: []string{pass.Base}, Message: "Trial"})
	if err != nil {
		return Request{}, err
	}
	base, err := pass.Bench.Baseline(ctx)
	if err != nil {
		return Request{}, err
	}
	expect := pass.Expect
	expect.HeldOut, expect.Criteria, expect.Tests = nil, nil, map[string][]string{}
	expect.TesterFiles = maps.Clone(expect.TesterFiles)
	maps.DeleteFunc(expect.TesterFiles, func(file, _ string) bool { return pass.Expect.IsHeldOut(file) })
	for _, criterion := range pass.Expect.Criteria {
		names := pass.Expect.Tests[criterion.ID]
		shown := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isVisible(pass, base.Run, verdict, name) })
		if len(shown) > 0 || len(names) == 0 {
			expect.Criteria = append(expect.Criteria, criterion)
			expect.Tests[criterion.ID] = shown
		}
	}
	return Request{Head: head, Tip: pass.Tip, Expect: expect}, nil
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
	return !slices.ContainsFunc(homes, pass.Expect.IsHeldOut)
}

// builderLines are the lines of source that the change added, which a traceback may quote.
func builderLines(pass *judge.Pass) map[string]bool {
	const shortest = 4
	lines := map[string]bool{}
	for _, change := range pass.Changed(pass.Paths.IsSourceCode) {
		edit := pass.EditOf(change)
		for line := range strings.Lines(edit.After) {
			line = strings.TrimSpace(line)
			if len(line) >= shortest && !strings.Contains(edit.Before, line) {
				lines[line] = true
			}
		}
	}
	return lines
}
