package judging

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/config"
	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates"
	"proofmill/internal/judge/gates/merge"
	"proofmill/internal/judge/gates/tests"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/feedback"
)

// TestMerged tests what merging a commit would make of the base's tip, and lets the gate merge answer for that.
func (j Judge) TestMerged(ctx context.Context, head string) (output string, err error) {
	round := j.Run.Round()
	round.Tested = round.Tip
	if round.Tip == round.Base {
		return "", nil
	}
	trial, told, err := j.judgeOnTip(ctx, head)
	if err != nil {
		return "", err
	}
	result := j.mergeResult(trial)
	verdict := judge.Verdict{Results: []judge.Result{result}}
	j.Show(&verdict)
	round.Verdict.Merge(verdict)
	return told.Builder, nil
}

func (j Judge) judgeOnTip(ctx context.Context, head string) (judge.Verdict, feedback.Feedback, error) {
	tip := j.Run.Round().Tip
	settings, outcome, err := j.Base.ConfigAtTip(ctx)
	if err != nil {
		return judge.Verdict{}, feedback.Feedback{}, err
	}
	if outcome != nil {
		return judge.Verdict{Results: []judge.Result{{Name: tests.Gate.Name, Status: judge.Unverified, Summary: outcome.(*run.Failure).Stop.Reason}}}, feedback.Feedback{}, nil
	}
	tree, _, err := j.Dir.Repo.Merge(ctx, tip, head) // the gate merge has seen no conflict
	if err != nil {
		return judge.Verdict{}, feedback.Feedback{}, err
	}
	merged, err := j.Dir.Repo.Commit(ctx, git.Commit{Tree: tree, Parents: []string{tip}, Message: "Trial merge"})
	if err != nil {
		return judge.Verdict{}, feedback.Feedback{}, err
	}
	if _, err := j.Dir.FetchLinked(ctx, tip); err != nil {
		return judge.Verdict{}, feedback.Feedback{}, err
	}
	bench, err := testrun.New(ctx, j.Dir.BenchOn(tip, settings))
	if err != nil {
		return judge.Verdict{}, feedback.Feedback{}, err
	}
	subject := j.Subject(merged, nil)
	subject.Base = tip
	return feedback.Judge(ctx, bench, subject.Request(), j.gatesOnTip(settings))
}

// gatesOnTip leaves out the gates that ask what the change proves, which another's commit does not alter.
func (j Judge) gatesOnTip(settings config.Config) []string {
	breakable := append(gates.Names(settings, func(gate judge.Gate) bool { return gate.Breakable }), gates.Own)
	return slices.DeleteFunc(slices.Clone(j.Run.Round().Judged), func(name string) bool {
		return !slices.Contains(breakable, strings.TrimSuffix(name, gates.Blocking))
	})
}

func (j Judge) mergeResult(trial judge.Verdict) judge.Result {
	merged := fmt.Sprintf("Merged with %s at %.12s", j.Run.Setup.BaseBranch, j.Run.Round().Tip)
	result := judge.Result{Name: merge.Gate.Name, Status: judge.Passed, Findings: []judge.Finding{}}
	var passed []string
	for _, seen := range trial.Results {
		result.Commands = append(result.Commands, seen.Commands...)
		if seen.Status == judge.Passed {
			passed = append(passed, seen.Name)
		}
		if seen.Advisory || seen.Status == judge.Passed {
			continue
		}
		result.Findings = append(result.Findings, seen.Findings...)
		if result.Status != judge.Failed {
			result.Status, result.Summary = seen.Status, fmt.Sprintf("%s, the change does not pass %s: %s", merged, seen.Name, seen.Summary)
		}
	}
	if result.Status == judge.Passed {
		result.Summary = fmt.Sprintf("%s, the change passes these gates again: %s.", merged, strings.Join(passed, ", "))
	}
	return result
}
