package necessity

import (
	"context"
	"fmt"
	"slices"

	"proofmill/internal/judge"
	"proofmill/internal/judge/lab"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// attempt is what the tests made of one fault.
type attempt struct {
	*candidate
	outcome judge.Outcome
	// broken is a selection's run with the fault, and sound one without it. They are nil if nothing ran.
	broken, sound *testrun.Run
	selection     testcmd.Selection
}

// inDoubt is true of a failure that an earlier fault, in the same process, may have caused.
func (a attempt) inDoubt() bool {
	return a.outcome != judge.Missed && a.broken != nil && a.broken.ReusedProcess != 0
}

// maxInDoubt bounds the attempts that one spoiled process can waste.
const maxInDoubt = 16

func (s *search) tryAll(ctx context.Context) error {
	var doubted []attempt
	for _, c := range s.candidates {
		// One missed fault says enough of a line. The tester has one turn, though, so it hears of the others where they cost little.
		if (s.missed[c.Line] || c.isSpare()) && !s.HasWaitingRunner() {
			c.Outcome = ""
			continue
		}
		a, err := s.try(ctx, c)
		if err != nil {
			return err
		}
		if a.inDoubt() {
			doubted = append(doubted, a)
		} else {
			s.record(a)
		}
		if len(doubted) == maxInDoubt {
			if err := s.settle(ctx, doubted); err != nil {
				return err
			}
			doubted = nil
		}
	}
	return s.settle(ctx, doubted)
}

// settle records each attempt whose tests pass again in the same process, and makes the others anew in processes of their own.
func (s *search) settle(ctx context.Context, doubted []attempt) error {
	var spoiled []attempt
	reruns := map[string]lab.Outcome{}
	for _, a := range doubted {
		key := fmt.Sprintf("%#v", a.selection)
		if reruns[key].Run == nil {
			rerun, err := s.Retry(ctx, s.Judged, nil, a.selection)
			if err != nil {
				return err
			}
			s.result.RestsOn("tests, with no fault, after some in the same process", rerun.Run)
			reruns[key] = rerun
		}
		if rerun := reruns[key]; rerun.ReusedProcess == a.broken.ReusedProcess && outcomeOf(rerun.Run, a.sound) == judge.Missed {
			s.record(a)
		} else {
			spoiled = append(spoiled, a)
		}
	}
	return s.tryApart(ctx, spoiled)
}

func (s *search) tryApart(ctx context.Context, attempts []attempt) error {
	defer func(reuse bool) { s.Reuse = reuse }(s.Reuse)
	s.Reuse = false
	for _, earlier := range attempts {
		a, err := s.try(ctx, earlier.candidate)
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
	case judge.Caught:
		s.credit(a.broken, a.place())
	case judge.NotRun:
		if s.missed[a.Line] {
			a.Outcome = ""
		}
		s.missed[a.Line] = true
	case judge.Missed:
		s.missed[a.Line] = true
	}
}

func (c *candidate) place() string { return fmt.Sprintf("%s:%d", c.Path, c.Number) }

func (s *search) try(ctx context.Context, c *candidate) (attempt, error) {
	source := c.file.Source
	var own attempt
	if s.own.Holds && s.own.Reaches(source, c.statement) {
		var err error
		own, err = s.against(ctx, c, s.own, s.own.Selection)
		if err != nil || own.outcome != judge.Missed || s.own.Selection.All() {
			return own, err
		}
	}
	if err := s.widen(ctx); err != nil {
		return attempt{}, err
	}
	switch {
	case !s.whole.Holds:
		return attempt{candidate: c, outcome: judge.Untried}, nil
	case !s.whole.Reaches(source, c.statement):
		return attempt{candidate: c, outcome: judge.NotRun}, nil
	}
	covering := s.whole.Covering(source, c.statement)
	if own.broken != nil && s.ranAll(own.broken, covering) {
		return own, nil
	}
	return s.against(ctx, c, s.whole, covering)
}

// ranAll reports whether a run passed every test that a selection could add to it.
func (s *search) ranAll(run *testrun.Run, selection testcmd.Selection) bool {
	return !selection.All() && !slices.ContainsFunc(s.whole.Tests, func(test testresult.Test) bool {
		return test.Status == testresult.Passed && slices.Contains(selection.Files, test.File) && !run.Passed(test)
	})
}

// against runs a selection with a fault in place. A control of a wider one is not enough to credit a failure.
func (s *search) against(ctx context.Context, c *candidate, control lab.Control, selection testcmd.Selection) (attempt, error) {
	broken, err := s.Try(ctx, s.Judged, lab.Texts{c.Path: c.text()}, selection)
	if err != nil {
		return attempt{}, err
	}
	s.result.RestsOn("tests, with "+c.Kind+" at "+c.place(), broken.Run)
	a := attempt{candidate: c, outcome: outcomeOf(broken.Run, control.Run), broken: broken.Run, sound: control.Run, selection: selection}
	// In doubt, it will be held to a run of this very selection anyway.
	if a.outcome != judge.Caught || selection.Equal(control.Selection) || a.inDoubt() {
		return a, nil
	}
	sound, err := s.Try(ctx, s.Judged, nil, selection)
	if err != nil {
		return attempt{}, err
	}
	a.outcome = outcomeOf(broken.Run, sound.Run)
	return a, nil
}

// credit gives a place to the criteria whose tests failed.
func (s *search) credit(run *testrun.Run, place string) {
	for i, proof := range s.result.Criteria {
		fails := slices.ContainsFunc(s.Expect.Tests[proof.ID], func(name string) bool { return s.Fate(run, name).Failed() })
		if fails && !slices.Contains(proof.Code, place) {
			s.result.Criteria[i].Code = append(proof.Code, place)
		}
	}
}
