package judge

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"proofmill/internal/config"
)

// stage orders gates by cost. A blocking failure in one stage leaves the later ones out.
type stage int

const (
	// reading gates look only at git.
	reading stage = iota
	// checking gates run a command that is cheaper than the suite.
	checking
	// running gates run tests.
	running
	// probing gates need a change that already works.
	probing
)

// definition is one gate.
type definition struct {
	name     string
	stage    stage
	advisory bool
	// own is set on those that the repository's config asks for.
	own bool
	// judge returns the result, or leftOut. Trouble that is not the change's goes to trial.note.
	judge func(*trial, context.Context) Result
	// screen, if set, runs with the reading gates. If it fails, that is the gate's result.
	screen func(*trial, context.Context) Result
}

// The gates that others refer to.
const (
	testsGate     = "tests"
	redGreenGate  = "red-green"
	criteriaGate  = "criteria"
	integrityGate = "test-integrity"
	heldOutGate   = "held-out"
	// allOwn stands for all of the repository's own gates.
	allOwn = "repository"
)

// builtIn lists the gates in the order in which they run within a stage.
func builtIn(config config.Config) []definition {
	return []definition{
		{name: "scope", stage: reading, judge: (*trial).scope},
		{name: "secrets", stage: reading, judge: (*trial).secrets},
		{name: "merge", stage: reading, judge: (*trial).merge},
		{name: "health", stage: checking, advisory: config.Health.Mode == "warn", own: config.Health.Mode != "", judge: (*trial).health},
		{name: testsGate, stage: running, judge: (*trial).tests},
		{name: redGreenGate, stage: running, judge: (*trial).redGreen},
		{name: criteriaGate, stage: running, judge: (*trial).criteria},
		{name: integrityGate, stage: running, judge: (*trial).integrity, screen: (*trial).tampering},
		{name: heldOutGate, stage: running, judge: (*trial).heldOut},
		{name: "manual", stage: running, judge: (*trial).manual},
		{name: "browser", stage: probing, own: config.Browser.Start != "", judge: (*trial).browser},
		{name: "necessity", stage: probing, advisory: true, judge: (*trial).necessity},
	}
}

func defined(config config.Config) []definition {
	gates := builtIn(config)
	for _, name := range slices.Sorted(maps.Keys(config.Gates)) {
		gates = append(gates, ownGate(name, config.Gates[name]))
	}
	return gates
}

// Known lists the names that a pipeline may ask for. It may put "!" after one
// to make an advisory gate blocking.
func Known(config config.Config) []string {
	names := []string{allOwn}
	for _, gate := range defined(config) {
		names = append(names, gate.name)
	}
	return names
}

// Own lists the gates that a pipeline's "repository" stands for.
func Own(config config.Config) (names []string) {
	for _, gate := range defined(config) {
		if gate.own {
			names = append(names, gate.name)
		}
	}
	return names
}

// choose returns the gates that names ask for, in the order in which they run.
func choose(config config.Config, names []string) ([]definition, error) {
	for _, name := range names {
		if known := Known(config); !slices.Contains(known, strings.TrimSuffix(name, "!")) {
			return nil, fmt.Errorf("there is no gate %q; use one of %q", name, known)
		}
	}
	var chosen []definition
	for _, gate := range defined(config) {
		asked := func(suffix string) bool {
			return slices.Contains(names, gate.name+suffix) || gate.own && slices.Contains(names, allOwn+suffix)
		}
		if gate.advisory = gate.advisory && !asked("!"); asked("") || asked("!") {
			chosen = append(chosen, gate)
		}
	}
	slices.SortStableFunc(chosen, func(a, b definition) int { return int(a.stage - b.stage) })
	return chosen, nil
}
