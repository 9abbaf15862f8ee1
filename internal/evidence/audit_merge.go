package evidence

import (
	"cmp"
	"context"
	"slices"

	"proofmill/internal/judge"
	"proofmill/internal/judge/merged"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/judge/waiver"
	"proofmill/internal/workspace"
)

// rulesCommit is the commit whose rules the record was signed under.
func (a *Audit) rulesCommit() string {
	if a.record.Rules == "" {
		return a.record.Subject.Base
	}
	return cmp.Or(a.record.Subject.Tip, a.record.Subject.Base)
}

// withMerge adds to the results of the change alone what its merge with the record's tip gives.
func (a *Audit) withMerge(ctx context.Context, options workspace.Options, rules Rules, alone []judge.Result) (results []judge.Result, err error) {
	trial := merged.Trial{Branch: a.record.BaseBranch, Request: a.record.Subject.Request(), Alone: alone}
	options.Base = a.rulesCommit()
	if options.Config, trial.Gates, err = rules(ctx, a.repo, options.Base, options.Base, a.record.Pipeline); err != nil {
		return nil, err
	}
	options.Config = a.record.asRun(options.Config)
	trial.Gates = append(trial.Gates, a.record.Judged...)
	if trial.Tip, err = testrun.New(ctx, options); err != nil {
		return nil, err
	}
	results, err = waiver.RunTrial(ctx, trial)
	for _, result := range alone {
		if !slices.ContainsFunc(results, func(newer judge.Result) bool { return newer.Name == result.Name }) {
			results = append(results, result)
		}
	}
	return results, err
}
