// Package gates lists the gates, and judges a change with those that are asked for.
package gates

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/accounted"
	"proofmill/internal/judge/gates/behaviour"
	"proofmill/internal/judge/gates/browser"
	"proofmill/internal/judge/gates/criteria"
	"proofmill/internal/judge/gates/health"
	"proofmill/internal/judge/gates/heldout"
	"proofmill/internal/judge/gates/integrity"
	"proofmill/internal/judge/gates/linter"
	"proofmill/internal/judge/gates/manual"
	"proofmill/internal/judge/gates/merge"
	"proofmill/internal/judge/gates/necessity"
	"proofmill/internal/judge/gates/redgreen"
	"proofmill/internal/judge/gates/scope"
	"proofmill/internal/judge/gates/secrets"
	"proofmill/internal/judge/gates/tests"
	"proofmill/internal/judge/gates/wellformed"
	"proofmill/internal/judge/testrun"
)

// All lists the gates that a config defines, in the order in which they run within a stage.
func All(cfg config.Config) []judge.Gate {
	gates := []judge.Gate{
		scope.Gate,
		secrets.Gate,
		merge.Gate,
		health.Gate(cfg.Health),
		tests.Gate,
		redgreen.Gate,
		criteria.Gate,
		integrity.Gate,
		heldout.Gate,
		accounted.Gate,
		behaviour.Gate,
		wellformed.Gate,
		manual.Gate,
		browser.Gate(cfg.Browser),
		necessity.Gate,
	}
	for _, name := range slices.Sorted(maps.Keys(cfg.Gates)) {
		gates = append(gates, linter.Configured(name, cfg.Gates[name]))
	}
	return gates
}

// failFast are the cheap parts of some gates. Each is chosen with the gate whose name it has.
var failFast = []judge.Gate{integrity.FailFast, tests.FailFast}

// BeforeBuilding judge the tests before any code is written: the named tests exist, and fail or pass as their proofs ask.
var BeforeBuilding = []judge.Gate{
	untilBuilt(secrets.Gate),
	untilBuilt(integrity.FailFast),
	redgreen.BeforeBuilding,
	criteria.BeforeBuilding,
	heldout.BeforeBuilding,
}

const (
	// Own stands, in a list of names, for all of the repository's own gates.
	Own = "repository"
	// Blocking after a name makes an advisory gate blocking.
	Blocking = "!"
)

// Names lists the names of the gates that keep accepts.
func Names(cfg config.Config, keep func(judge.Gate) bool) []string {
	var names []string
	for _, gate := range All(cfg) {
		if keep(gate) {
			names = append(names, gate.Name)
		}
	}
	return names
}

// Known lists the names that may be asked for.
func Known(cfg config.Config) []string {
	return append([]string{Own}, Names(cfg, func(judge.Gate) bool { return true })...)
}

// Required lists the gates that must have judged whatever is published.
func Required() []string {
	return Names(config.Config{}, func(gate judge.Gate) bool { return gate.Required })
}

// withLinters is All, and a gate for each of some linters that the base declares.
func withLinters(cfg config.Config, found []string) []judge.Gate {
	gates := All(cfg)
	for _, name := range found {
		if _, defined := cfg.Gates[name]; !defined {
			gates = append(gates, linter.Found(name))
		}
	}
	return gates
}

// Choose returns the gates that names ask for. Own also asks for the linters that were found.
func Choose(cfg config.Config, names []string, found ...string) ([]judge.Gate, error) {
	known := Known(cfg)
	for _, name := range names {
		if !slices.Contains(known, strings.TrimSuffix(name, Blocking)) {
			return nil, fmt.Errorf("there is no gate %q; use one of %q", name, known)
		}
	}
	var chosen []judge.Gate
	for _, gate := range withLinters(cfg, found) {
		asked := func(suffix string) bool {
			return slices.Contains(names, gate.Name+suffix) || gate.Own && slices.Contains(names, Own+suffix)
		}
		if asked(Blocking) {
			gate.Advisory = false
		}
		if asked("") || asked(Blocking) {
			chosen = append(chosen, gate)
		}
	}
	for _, part := range failFast {
		if slices.ContainsFunc(chosen, func(gate judge.Gate) bool { return gate.Name == part.Name }) {
			chosen = append(chosen, part)
		}
	}
	return chosen, nil
}

// Request is a commit to judge, against a workbench's base.
type Request struct {
	Head string
	// Tip is the base branch's current commit, if the change must merge into a branch.
	Tip    string
	Expect judge.Expectations
	// Linters names the linters that were found in the base, and can run there.
	Linters []string
	// Earlier is nil unless some proofs may be kept.
	Earlier *judge.Earlier
}

// Judge runs the named gates, cheapest first. An error is trouble with the
// machine or the names; whatever the change does is a verdict.
func Judge(ctx context.Context, bench *testrun.Workbench, request Request, names []string) (judge.Verdict, error) {
	gates, err := Choose(bench.Config, names, request.Linters...)
	if err != nil {
		return judge.Verdict{}, err
	}
	var verdict judge.Verdict
	err = With(ctx, bench, request, func(pass *judge.Pass) (err error) {
		verdict, err = Run(ctx, pass, gates)
		return err
	})
	return verdict, err
}

// With calls use with a pass for a request.
func With(ctx context.Context, bench *testrun.Workbench, request Request, use func(*judge.Pass) error) error {
	known := withLinters(bench.Config, request.Linters)
	return judge.With(ctx, bench, judge.Request{Head: request.Head, Tip: request.Tip, Expect: request.Expect, Known: known, Earlier: request.Earlier}, use)
}

// Run is judge.Run, but first infers the expectations of a change that came with none.
func Run(ctx context.Context, pass *judge.Pass, gates []judge.Gate) (judge.Verdict, error) {
	if pass.Expect.Inferred {
		return judgeUnplanned(ctx, pass, gates)
	}
	return judge.Run(ctx, pass, gates)
}

// untilBuilt lets a gate fail on the tests alone, but not pass before it has seen the code.
func untilBuilt(gate judge.Gate) judge.Gate {
	return judge.Gate{Name: gate.Name, Stage: gate.Stage, Run: func(ctx context.Context, pass *judge.Pass) (judge.Result, error) {
		result, err := gate.Run(ctx, pass)
		if result.Status != judge.Failed {
			result = judge.LeftOut("It is judged once the change is built.")
		}
		return result, err
	}}
}

// Expand writes out the groups in a list of names. No gate's own name can start with a dollar sign.
func Expand(names []string) []string {
	var expanded []string
	for _, name := range names {
		switch name {
		case "$required":
			expanded = append(expanded, Required()...)
		case "$standard":
			standard := func(gate judge.Gate) bool { return gate.Stage == judge.Reading || gate.Stage == judge.Running }
			expanded = append(append(expanded, Names(config.Config{}, standard)...), Own)
		default:
			expanded = append(expanded, name)
		}
	}
	return expanded
}
