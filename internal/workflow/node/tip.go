package node

import (
	"context"
	"errors"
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
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
)

const (
	// maxMergeTests keeps a busy base from holding a change back for ever.
	maxMergeTests = 3
)

// lookAtTip fetches the base branch, and reports whether a forced push took the round's base off it.
func (s *Session) lookAtTip(ctx context.Context) (rewritten bool, err error) {
	round := s.r.Round()
	if round.Tip, err = s.fetchTip(ctx); err != nil {
		return false, err
	}
	kept, err := s.repo.Reaches(ctx, round.Tip, round.Base)
	return !kept, err
}

// meetTip is the last look at the base before publishing. The zero Outcome lets the candidate go out.
func (s *Session) meetTip(ctx context.Context) (Outcome, error) {
	round := s.r.Round()
	round.Tested = round.Base
	for tries := 0; ; tries++ {
		rewritten, err := s.lookAtTip(ctx)
		switch {
		case err != nil:
			return Outcome{}, err
		case rewritten:
			return s.withdraw(ctx)
		case round.Tip == round.Tested || tries == maxMergeTests:
			round.Tip = round.Tested
			return Outcome{}, nil
		}
		merges, err := s.judge(ctx, round.Candidate, []string{merge.Gate.Name})
		if err != nil {
			return Outcome{}, err
		}
		if merges.Refused() {
			return s.refuse(ctx, merges)
		}
		if _, err := s.testMerged(ctx, round.Candidate); err != nil {
			return Outcome{}, err
		}
		if round.Verdict.Refused() {
			return s.withdraw(ctx)
		}
	}
}

// withdraw takes the candidate back to the gates, on the tip. A try that was cut short may have pushed it already.
func (s *Session) withdraw(ctx context.Context) (Outcome, error) {
	round := s.r.Round()
	head, err := s.fetch(ctx, s.r.Branch)
	if errors.Is(err, git.ErrNoBranch) {
		return s.rebase(ctx)
	}
	if err != nil {
		return Outcome{}, err
	}
	tree, err := s.repo.Tree(ctx, head)
	if err != nil {
		return Outcome{}, err
	}
	if s.r.Published() == nil && tree == round.Verdict.Tree {
		round.Replaces = head
	}
	return s.rebase(ctx)
}

// testMerged tests what merging a commit would make of the base's tip, and lets the gate merge answer for that.
func (s *Session) testMerged(ctx context.Context, head string) (feedback string, err error) {
	round := s.r.Round()
	round.Tested = round.Tip
	if round.Tip == round.Base {
		return "", nil
	}
	trial, err := s.judgeOnTip(ctx, head)
	if err != nil {
		return "", err
	}
	result := s.mergeResult(trial)
	verdict := judge.Verdict{Results: []judge.Result{result}}
	s.showVerdict(&verdict)
	combine(round.Verdict, verdict)
	return trial.Feedback, nil
}

func (s *Session) judgeOnTip(ctx context.Context, head string) (judge.Verdict, error) {
	tip := s.r.Round().Tip
	settings, outcome, err := s.configAtTip(ctx)
	if err != nil {
		return judge.Verdict{}, err
	}
	if outcome.Stop != nil {
		return judge.Verdict{Results: []judge.Result{{Name: tests.Gate.Name, Status: judge.Unverified, Summary: outcome.Stop.Reason}}}, nil
	}
	tree, _, err := s.repo.Merge(ctx, tip, head) // the gate merge has seen no conflict
	if err != nil {
		return judge.Verdict{}, err
	}
	merged, err := s.repo.Commit(ctx, git.Commit{Tree: tree, Parents: []string{tip}, Message: "Trial merge"})
	if err != nil {
		return judge.Verdict{}, err
	}
	if _, err := s.fetchLinked(ctx, tip); err != nil {
		return judge.Verdict{}, err
	}
	bench, err := testrun.New(ctx, s.benchOn(tip, settings))
	if err != nil {
		return judge.Verdict{}, err
	}
	subject := s.subject(merged, nil)
	subject.Base = tip
	return gates.Judge(ctx, bench, subject.Request(), s.gatesOnTip(settings))
}

// gatesOnTip leaves out the gates that ask what the change proves, which another's commit does not alter.
func (s *Session) gatesOnTip(settings config.Config) []string {
	breakable := append(gates.Names(settings, func(gate judge.Gate) bool { return gate.Breakable }), gates.Own)
	return slices.DeleteFunc(slices.Clone(s.r.Round().Judged), func(name string) bool {
		return !slices.Contains(breakable, strings.TrimSuffix(name, gates.Blocking))
	})
}

func (s *Session) mergeResult(trial judge.Verdict) judge.Result {
	merged := fmt.Sprintf("Merged with %s at %.12s", s.r.Setup.BaseBranch, s.r.Round().Tip)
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

// configAtTip is the run's config, unless the base branch has changed it since.
func (s *Session) configAtTip(ctx context.Context) (config.Config, Outcome, error) {
	round := s.r.Round()
	changes, err := s.repo.Changes(ctx, round.Base, round.Tip)
	if !slices.ContainsFunc(changes, func(c git.Change) bool { return strings.HasPrefix(c.Path, pipeline.Dir+"/") }) {
		return s.r.Setup.Config, Outcome{}, err
	}
	setup := run.Setup{BaseBranch: s.r.Setup.BaseBranch}
	outcome, err := s.readBase(ctx, round.Tip, &setup)
	return setup.Config, outcome, err
}
