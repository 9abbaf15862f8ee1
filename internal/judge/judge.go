// Package judge runs gates on a change.
//
// A verdict comes only from what was read in git or run in a fresh checkout,
// never from what anyone says they did. It names the tree that it was taken on
// and counts for no other. A gate that could not run has not passed. The judge
// knows nothing of agents, plans, forges or any one language.
package judge

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Run runs gates stage by stage, and those of one stage side by side. Their results are in the order given.
// With inferred expectations nobody waits to try again, so a failure leaves nothing out.
func Run(ctx context.Context, pass *Pass, gates []Gate) (Verdict, error) {
	var needs sync.WaitGroup
	ctx, stop := context.WithCancel(ctx)
	defer needs.Wait()
	defer stop()

	verdict := Verdict{Tree: pass.Tree, Results: []Result{}, Dependencies: dependencies(pass)}
	for stage := Reading; stage <= Probing; stage++ {
		due := dueAt(stage, gates, pass, verdict)
		if verdict.Refused() && !pass.Expect.Inferred {
			for _, gate := range due {
				verdict.add(gate, LeftOut("An earlier gate failed."))
			}
			continue
		}
		for _, gate := range due {
			for _, need := range gate.Needs {
				needs.Go(func() { need.compute(ctx, pass) })
			}
		}
		results, err := runSideBySide(ctx, pass, due)
		if err != nil {
			return Verdict{}, err
		}
		for i, gate := range due {
			verdict.add(gate, results[i])
		}
	}
	return verdict, nil
}

// runSideBySide starts gates in order, one for each of the host's cores.
func runSideBySide(ctx context.Context, pass *Pass, gates []Gate) ([]Result, error) {
	results := make([]Result, len(gates))
	all, ctx := errgroup.WithContext(ctx)
	all.SetLimit(runtime.GOMAXPROCS(0))
	for i, gate := range gates {
		all.Go(func() (err error) {
			results[i], err = pass.run(ctx, gate)
			return err
		})
	}
	return results, all.Wait()
}

// dueAt lists a stage's gates, less those whose fail-fast part has failed already.
func dueAt(stage Stage, gates []Gate, pass *Pass, verdict Verdict) (due []Gate) {
	for _, gate := range gates {
		_, decided := verdict.Result(gate.Name)
		if gate.Stage == stage && !decided && (!gate.FailFast || !pass.Expect.Inferred) {
			due = append(due, gate)
		}
	}
	return due
}

func (v *Verdict) add(gate Gate, result Result) {
	if gate.FailFast && result.Status != Failed {
		return
	}
	part := Verdict{Criteria: result.Criteria, data: result.data}
	result.Criteria, result.data = nil, nil
	if result.Status == "" {
		part.LeftOut = []Omission{{Name: gate.Name, Reason: result.Summary}}
	} else {
		part.Results = []Result{result.Labelled(gate)}
	}
	v.Merge(part)
}
