package necessity

import (
	"context"
	"fmt"
	"slices"
	"time"

	"proofmill/internal/judge/lab"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// attempt is what the tests made of one mutant.
type attempt struct {
	*mutant
	outcome Outcome
	// mutated is the selection's run with the mutant. It is nil if nothing ran.
	mutated *testrun.Run
	// plain is a run of those tests without the mutant.
	plain     *testrun.Run
	selection testcmd.Selection
	version   lab.Version
}

// mayBeTainted is true of a failure that an earlier mutant, in the same process, may have caused.
func (a attempt) mayBeTainted() bool {
	return a.outcome != Missed && a.mutated != nil && a.mutated.ReusedProcess != 0
}

// maxUnconfirmed bounds the attempts that one tainted process can waste.
const maxUnconfirmed = 16

// inOrder puts the schema's variants first, since any other mutant has the code built and loaded again.
func (s *search) inOrder(mutants []*mutant) []*mutant { return slices.Concat(s.bySchema(mutants)) }

func (s *search) bySchema(mutants []*mutant) (variants, others []*mutant) {
	for _, m := range mutants {
		if _, inSchema := s.Choosing(m.variant); inSchema {
			variants = append(variants, m)
		} else {
			others = append(others, m)
		}
	}
	return variants, others
}

// tryAll confirms the variants before any other mutant ends their process.
func (s *search) tryAll(ctx context.Context, mutants []*mutant) error {
	variants, others := s.bySchema(mutants)
	if err := s.tryEach(ctx, variants); err != nil {
		return err
	}
	return s.tryEach(ctx, others)
}

// isNeedless is true if a mutant of the same line has survived, which says enough.
// The tester is asked only once, though, so it hears of the others where they cost little.
func (s *search) isNeedless(m *mutant) bool {
	return (s.missed[m.Line] || m.isExtra()) && !s.HasWaitingRunner()
}

func (s *search) tryEach(ctx context.Context, mutants []*mutant) error {
	var unconfirmed []attempt
	for _, m := range mutants {
		if s.isNeedless(m) {
			m.Outcome = ""
			continue
		}
		a, err := s.try(ctx, m)
		if err != nil {
			return err
		}
		if a.mayBeTainted() {
			unconfirmed = append(unconfirmed, a)
		} else {
			s.record(a)
		}
		if len(unconfirmed) == maxUnconfirmed {
			if err := s.confirm(ctx, unconfirmed); err != nil {
				return err
			}
			unconfirmed = nil
		}
	}
	return s.confirm(ctx, unconfirmed)
}

// confirm records each attempt whose tests pass again in the same process, and repeats the others in new processes.
func (s *search) confirm(ctx context.Context, unconfirmed []attempt) error {
	var tainted []attempt
	reruns := map[string]lab.Outcome{}
	for _, a := range unconfirmed {
		key := fmt.Sprintf("%s %#v", a.version.Tree, a.selection)
		if reruns[key].Run == nil {
			rerun, err := s.Retry(ctx, a.version.Plain(), a.selection)
			if err != nil {
				return err
			}
			s.result.RestsOn("tests, with no mutant, after some in the same process", rerun.Run)
			reruns[key] = rerun
		}
		if rerun := reruns[key]; rerun.ReusedProcess == a.mutated.ReusedProcess && outcomeOf(rerun.Run, a.plain) == Missed {
			s.record(a)
		} else {
			tainted = append(tainted, a)
		}
	}
	return s.tryInNewProcesses(ctx, tainted)
}

func (s *search) tryInNewProcesses(ctx context.Context, attempts []attempt) error {
	defer func(reuse bool) { s.Reuse = reuse }(s.Reuse)
	s.Reuse = false
	for _, earlier := range attempts {
		a, err := s.try(ctx, earlier.mutant)
		if err != nil {
			return err
		}
		s.record(a)
	}
	return nil
}

func (s *search) record(a attempt) {
	a.Outcome = a.outcome
	switch a.outcome {
	case Caught:
		s.credit(a.mutated, a.place())
	case NotRun:
		if s.missed[a.Line] {
			a.Outcome = ""
		}
		s.missed[a.Line] = true
	case Missed:
		s.missed[a.Line] = true
	}
}

func (s *search) try(ctx context.Context, m *mutant) (attempt, error) {
	source := m.file.Source
	var own attempt
	if s.own.Holds && s.own.Reaches(source, m.statement) {
		var err error
		own, err = s.against(ctx, m, s.own, s.own.Selection)
		if err != nil || own.outcome != Missed || s.own.Selection.All() {
			return own, err
		}
	}
	if err := s.widen(ctx); err != nil {
		return attempt{}, err
	}
	switch {
	case !s.whole.Holds:
		return attempt{mutant: m, outcome: Untried}, nil
	case !s.whole.Reaches(source, m.statement):
		return attempt{mutant: m, outcome: NotRun}, nil
	}
	covering := s.whole.Covering(source, m.statement)
	if own.mutated != nil && s.ranAll(own.mutated, covering) {
		return own, nil
	}
	return s.against(ctx, m, s.whole, covering)
}

// ranAll reports whether a run passed every test that a selection could add to it.
func (s *search) ranAll(run *testrun.Run, selection testcmd.Selection) bool {
	return !selection.All() && !slices.ContainsFunc(s.whole.Tests, func(test testresult.Test) bool {
		return test.Status == testresult.Passed && slices.Contains(selection.Files, test.File) && !run.Passed(test)
	})
}

// against runs a selection with a mutant in place. A control of a wider selection is not enough to credit a failure.
func (s *search) against(ctx context.Context, m *mutant, control lab.Control, selection testcmd.Selection) (attempt, error) {
	version, inSchema := s.Choosing(m.variant)
	if inSchema = inSchema && control.OnSchema; !inSchema {
		version = lab.Version{Tree: s.Judged, Texts: lab.Texts{m.Path: m.text()}}
	}
	began := time.Now()
	mutated, err := s.TryVersion(ctx, version, selection)
	if err != nil {
		return attempt{}, err
	}
	s.lastTry = time.Since(began)
	s.result.RestsOn("tests, with "+m.Kind+" at "+m.place(), mutated.Run)
	a := attempt{mutant: m, outcome: outcomeOf(mutated.Run, control.Run), mutated: mutated.Run, plain: control.Run, selection: selection, version: version}
	// A variant that was not seen to run has not survived anything.
	if inSchema && a.outcome == Missed && !mutated.Entered(m.variant) {
		m.variant = 0
		return s.against(ctx, m, control, selection)
	}
	// An attempt that may be tainted is confirmed by a run of this very selection anyway.
	if a.outcome != Caught || selection.Equal(control.Selection) || a.mayBeTainted() {
		return a, nil
	}
	plain, err := s.TryVersion(ctx, version.Plain(), selection)
	if err != nil {
		return attempt{}, err
	}
	a.outcome = outcomeOf(mutated.Run, plain.Run)
	return a, nil
}

// credit gives a place to the criteria whose tests failed.
func (s *search) credit(run *testrun.Run, place string) {
	for i, proof := range s.result.Criteria {
		fails := slices.ContainsFunc(s.Expect.Tests[proof.ID], func(name string) bool { return s.OutcomeOf(run, name).Failed() })
		if fails && !slices.Contains(proof.Code, place) {
			s.result.Criteria[i].Code = append(proof.Code, place)
		}
	}
}
