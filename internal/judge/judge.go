// Package judge runs gates on a change.
//
// A verdict comes only from what was read in git or run in a fresh checkout,
// never from what anyone says they did. It names the tree that it was taken on
// and counts for no other. A gate that could not run has not passed. The judge
// knows nothing of agents, plans, forges or any one language.
package judge

import (
	"context"
	"slices"
	"sync"
)

// Run runs gates stage by stage, and within a stage in the order given.
// With inferred expectations nobody waits to try again, so a failure leaves nothing out.
func Run(ctx context.Context, pass *Pass, gates []Gate) (Verdict, error) {
	var ahead sync.WaitGroup
	ctx, stop := context.WithCancel(ctx)
	defer ahead.Wait()
	defer stop()

	verdict := Verdict{Tree: pass.Tree, Results: []Result{}, Dependencies: dependencies(pass)}
	for stage := Reading; stage <= Probing; stage++ {
		due := slices.DeleteFunc(slices.Clone(gates), func(gate Gate) bool { return gate.Stage != stage || verdict.has(gate.Name) })
		if !verdict.Refused() && !pass.Expect.Inferred {
			if err := screen(ctx, pass, due, &verdict, func(gate Gate) hook { return gate.Sample }); err != nil {
				return Verdict{}, err
			}
		}
		if verdict.Refused() && !pass.Expect.Inferred {
			verdict.leaveOut(due)
			continue
		}
		err := runStage(ctx, pass, due, &verdict, &ahead)
		if err == nil && stage == Reading && !pass.Expect.Inferred {
			err = screen(ctx, pass, gates, &verdict, func(gate Gate) hook { return gate.Screen })
		}
		if err != nil {
			return Verdict{}, err
		}
	}
	return verdict, nil
}

func runStage(ctx context.Context, pass *Pass, gates []Gate, verdict *Verdict, ahead *sync.WaitGroup) error {
	for _, gate := range gates {
		if gate.Ahead != nil {
			ahead.Go(func() { gate.Ahead(ctx, pass) })
		}
	}
	for _, gate := range gates {
		result, err := pass.run(ctx, gate)
		if err != nil {
			return err
		}
		verdict.add(gate, result)
	}
	return nil
}

type hook = func(context.Context, *Pass) (Result, error)

// screen runs one of each gate's hooks, and keeps only failures.
func screen(ctx context.Context, pass *Pass, gates []Gate, verdict *Verdict, of func(Gate) hook) error {
	for _, gate := range gates {
		if of(gate) == nil {
			continue
		}
		result, err := of(gate)(ctx, pass)
		if err != nil {
			return err
		}
		if result.Status == Failed {
			verdict.add(gate, result)
		}
	}
	return nil
}

func (v *Verdict) leaveOut(gates []Gate) {
	for _, gate := range gates {
		if !v.has(gate.Name) {
			v.add(gate, LeftOut("An earlier gate failed."))
		}
	}
}

func (v *Verdict) has(name string) bool {
	return slices.ContainsFunc(v.Results, func(r Result) bool { return r.Name == name })
}

func (v *Verdict) add(gate Gate, result Result) {
	v.take(result.Saw)
	result.Saw = Saw{}
	if result.Status == "" {
		v.LeftOut = append(v.LeftOut, Omission{Name: gate.Name, Reason: result.Summary})
		return
	}
	v.Results = append(v.Results, result.Labelled(gate))
}

func (v *Verdict) take(saw Saw) {
	for _, proof := range saw.Criteria {
		i := slices.IndexFunc(v.Criteria, func(p Proof) bool { return p.ID == proof.ID })
		if i < 0 {
			v.Criteria = append(v.Criteria, proof)
			continue
		}
		v.Criteria[i].Code = slices.Concat(v.Criteria[i].Code, proof.Code)
	}
	for _, excuse := range saw.Excuses {
		v.Excused = append(v.Excused, excuse.Test)
	}
	v.Excuses = append(v.Excuses, saw.Excuses...)
	v.NotRun = append(v.NotRun, saw.NotRun...)
	v.Undeclared = append(v.Undeclared, saw.Undeclared...)
	if saw.Lines != nil {
		v.Lines = saw.Lines
	}
	if saw.Suite != nil {
		v.Suite = saw.Suite
	}
}
