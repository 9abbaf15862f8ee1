package judge

import (
	"context"
	"errors"
	"slices"

	"proofmill/internal/judge/testrun"
)

// Judge runs the named gates on a subject, cheapest first. An error is
// trouble with the machine or the names; whatever the change does is a verdict.
func Judge(ctx context.Context, wb *testrun.Workbench, s Subject, names []string) (Verdict, error) {
	gates, err := choose(wb.Config, names)
	if err != nil {
		return Verdict{}, err
	}
	t := newTrial(ctx, wb, s)
	t.run(ctx, gates)
	if t.err == nil && t.verdict.Refused() {
		t.offerAmendment()
		t.explain(ctx, gates)
	}
	return t.finish()
}

// run fills in the verdict.
func (t *trial) run(ctx context.Context, gates []definition) {
	t.wantsBaseVersions = slices.ContainsFunc(gates, func(g definition) bool { return g.name == integrityGate })
	for current := reading; current <= probing && t.err == nil; current++ {
		stopped := t.verdict.Refused()
		for _, gate := range gates {
			t.step(ctx, gate, current, stopped)
		}
	}
	t.verdict.Dependencies = t.dependencies(ctx)
}

func (t *trial) step(ctx context.Context, gate definition, current stage, stopped bool) {
	if current == reading && gate.screen != nil {
		if result := gate.screen(t, ctx); result.Status == Failed {
			t.results[gate.name] = result
			t.verdict.Results = append(t.verdict.Results, result.label(gate))
		}
	}
	if gate.stage != current || slices.ContainsFunc(t.verdict.Results, func(r Result) bool { return r.Name == gate.name }) {
		return
	}
	result := leftOut("An earlier gate failed.")
	if !stopped {
		result = t.result(ctx, gate)
	}
	if result.Status == "" {
		t.verdict.LeftOut = append(t.verdict.LeftOut, Omission{Name: gate.name, Reason: result.Summary})
	} else {
		t.verdict.Results = append(t.verdict.Results, result.label(gate))
	}
}

// result judges a gate once, however many ask for it.
func (t *trial) result(ctx context.Context, gate definition) Result {
	if _, judged := t.results[gate.name]; !judged {
		t.results[gate.name] = gate.judge(t, ctx)
	}
	return t.results[gate.name]
}

func (t *trial) finish() (Verdict, error) {
	if t.versions != nil {
		t.versions.abandon()
	}
	for _, rig := range t.rigs {
		t.err = errors.Join(t.err, rig.Close())
	}
	if t.err != nil {
		return Verdict{}, t.err
	}
	return t.verdict, nil
}
