// Package merge is the gate that a change merges into its base branch as that now stands.
package merge

import (
	"context"

	"proofmill/internal/judge"
)

// Gate looks for conflicts with the base branch's tip.
var Gate = judge.Gate{Name: "merge", Stage: judge.Reading, Required: true, Run: run}

func run(ctx context.Context, pass *judge.Pass) (judge.Result, error) {
	var r judge.Result
	if pass.Tip != "" && pass.Tip != pass.Base {
		_, conflicts, err := pass.Bench.Repo.Merge(ctx, pass.Tip, pass.Head)
		if err != nil {
			return r, err
		}
		for _, file := range conflicts {
			r.Add(judge.Failure, judge.Place{Path: file}, "This file conflicts with the base branch's current tip.")
		}
	}
	return r.Conclude("The branch merges cleanly.", "The branch conflicts with the base branch."), nil
}
