package judge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/lang/suite"
)

func (t *trial) criteria(ctx context.Context) Result {
	var r Result
	unverified, judged := "", 0
	for _, criterion := range t.Plan.Criteria {
		proof := t.prove(ctx, criterion, &r)
		// This gate asks only that the tests pass now; red-green asks that they failed before.
		own := proof
		if criterion.ProvedBy() == envelope.RedGreen && criterion.Priority == envelope.Must && !t.docsOnly() {
			own = t.proveGreen(ctx, criterion)
		}
		if proof.Status == Failed && criterion.Priority != envelope.Must {
			proof.Status = Unverified
		}
		t.verdict.Criteria = append(t.verdict.Criteria, proof)
		if criterion.ProvedBy() == envelope.Manual {
			continue
		}
		judged++
		t.report(ctx, &r, own)
		if own.Status == Unverified && criterion.Priority == envelope.Must {
			unverified = criterion.ID + " is not verified. " + own.Note
		}
	}
	if judged == 0 {
		return leftOut("No criterion can be judged by code.")
	}
	if t.after != nil {
		r.restsOn("the suite on the change", t.after.Run)
	}
	return r.conclude("Each criterion that must hold is proved.", "A criterion that must hold is not proved.").unless(unverified)
}

func (t *trial) prove(ctx context.Context, criterion envelope.Criterion, r *Result) Proof {
	switch kind := criterion.ProvedBy(); {
	case kind == envelope.Manual:
		return Proof{Criterion: criterion, Status: Unverified, Note: "A person has to look."}
	case strings.HasPrefix(kind, envelope.GatePrefix):
		return t.proveByGate(ctx, criterion)
	case t.docsOnly() && (kind == envelope.RedGreen || len(t.namesOf(criterion)) == 0):
		return Proof{Criterion: criterion, Status: Unverified, Note: "Only docs changed, which no test proves."}
	case kind == envelope.Preserved:
		return t.provePreserved(ctx, criterion)
	case kind == envelope.Covers:
		return t.proveCovers(ctx, t.proveGreen(ctx, criterion), r)
	case kind == envelope.Stable:
		return t.proveStable(ctx, criterion, r)
	}
	return t.proveRedGreen(ctx, criterion)
}

// report turns how a criterion stands into a finding.
func (t *trial) report(ctx context.Context, r *Result, proof Proof) {
	var at place
	var tests []string
	for _, test := range proof.Tests {
		if found := t.resolve(t.outcome(ctx), test.Name); at.path == "" && len(found) > 0 {
			at = t.locate(ctx, found[0])
		}
		if test.Before == "" {
			tests = append(tests, fmt.Sprintf("%q %s.", test.Name, test.After))
		} else {
			tests = append(tests, fmt.Sprintf("%q %s before, and %s now.", test.Name, test.Before, test.After))
		}
	}
	severity := Warning
	if proof.Status == Passed {
		severity = Notice
	} else if proof.Status == Failed && proof.Priority == envelope.Must {
		severity = Failure
	}
	if proof.Status == Passed && len(tests) == 0 {
		tests = []string{"proved by " + proof.ProvedBy() + "."}
	}
	r.add(severity, at, proof.ID+": "+strings.TrimSpace(proof.Note+" "+strings.Join(tests, " ")))
}

// proveGreen holds when the criterion's tests ran and passed on the head.
func (t *trial) proveGreen(ctx context.Context, criterion envelope.Criterion) Proof {
	return t.provePassing(ctx, criterion, t.outcome(ctx))
}

func (t *trial) provePassing(ctx context.Context, criterion envelope.Criterion, run *observed) Proof {
	proof := Proof{Criterion: criterion, Status: Passed}
	var all []suite.Test
	for _, name := range t.namesOf(criterion) {
		found := t.resolve(run, name)
		test := ProofTest{Name: name, After: t.fared(ctx, run, name)}
		if len(found) > 0 {
			test.Path, test.HeldOut = found[0].File, slices.Contains(t.HeldOut, found[0].File)
		}
		switch {
		case len(found) == 0 && run.Opaque():
			continue
		case test.After != didPass:
			proof.Status, proof.Note = Failed, "Not all of its tests ran and passed."
		}
		proof.Tests, all = append(proof.Tests, test), append(all, found...)
	}
	switch {
	case len(proof.Tests) == 0 && run.Opaque():
		proof.Status, proof.Note = Unverified, exitStatusOnly
	case len(proof.Tests) == 0:
		proof.Status, proof.Note = Failed, "No test is named for it."
	case proof.Status == Passed && criterion.ProvedBy() != envelope.Preserved && t.onlySnapshots(ctx, all):
		proof.Status, proof.Note = Failed, snapshotsAlone
	}
	return proof
}

const snapshotsAlone = "Its tests only compare snapshots, which record whatever the code does. One of them must assert the behaviour itself."

func (t *trial) onlySnapshots(ctx context.Context, tests []suite.Test) bool {
	return len(tests) > 0 && !slices.ContainsFunc(tests, func(test suite.Test) bool {
		definition, _ := t.source(ctx, t.head[test.File]).Define(test)
		return !test.Parent && !suite.OnlySnapshots(definition)
	})
}

func (t *trial) provePreserved(ctx context.Context, criterion envelope.Criterion) Proof {
	proof := t.proveGreen(ctx, criterion)
	for i, test := range proof.Tests {
		if proof.Tests[i].Before = t.faredBefore(ctx, test.Name); proof.Tests[i].Before != didPass && proof.Status == Passed {
			proof.Status, proof.Note = Failed, "Not all of its tests pass on the base, so they do not show that anything was preserved."
		}
	}
	return proof
}

// faredBefore takes an old test in its base version, under its old name if it
// was renamed, and a new one as it is written.
func (t *trial) faredBefore(ctx context.Context, name string) string {
	base := t.baseline(ctx)
	if len(base.find(name)) > 0 {
		return t.fared(ctx, base, name)
	}
	fared := t.fared(ctx, t.redRun(ctx), name)
	if fared != notBuilt {
		return fared
	}
	if t.renamedFromPassing(ctx, name) {
		return didPass
	}
	// It may be a neighbour, written for the new code, that does not build.
	var own []string
	if own = t.homes(ctx, name); len(own) != 1 {
		return fared
	}
	rig := t.rig("red", t.edit(ctx, t.Base, entriesOf(t.head, own)))
	return t.fared(ctx, t.runNamed(ctx, rig, []string{name}), name)
}

func (t *trial) proveByGate(ctx context.Context, criterion envelope.Criterion) Proof {
	name := strings.TrimPrefix(criterion.Proof, envelope.GatePrefix)
	gates := defined(t.wb.Config)
	i := slices.IndexFunc(gates, func(g definition) bool { return g.name == name })
	if i < 0 || name == criteriaGate {
		return Proof{Criterion: criterion, Status: Failed, Note: fmt.Sprintf("The base's config has no gate %q.", name)}
	}
	switch result := t.result(ctx, gates[i]); {
	case result.Status == Passed:
		return Proof{Criterion: criterion, Status: Passed}
	case result.Status == Failed || result.Summary == onlyInherited:
		return Proof{Criterion: criterion, Status: Failed, Note: fmt.Sprintf("The gate %q does not pass.", name)}
	default:
		return Proof{Criterion: criterion, Status: Unverified, Note: result.Summary}
	}
}
