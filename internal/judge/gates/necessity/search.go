package necessity

import (
	"cmp"
	"context"
	"slices"
	"time"

	"proofmill/internal/judge"
	"proofmill/internal/judge/lab"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// search tries mutants against the criteria's tests, and only the survivors against the rest of the suite.
type search struct {
	*lab.Lab
	mutants []*mutant
	// own is the control of the criteria's tests.
	own lab.Control
	// whole is the control of the whole suite, which runs only if it is needed.
	whole lab.Control
	lines *Account
	// partly has the lines of which one statement runs and another does not.
	partly map[Line]bool
	// missed has the lines that need no more mutants.
	missed map[Line]bool
	// lastTry is how long the latest mutant's run took.
	lastTry time.Duration
	result  judge.Result
}

func (s *search) run(ctx context.Context) error {
	names := s.Expect.Names(judge.Criterion.NeedsTests)
	selection, err := s.WidenUntilPassing(ctx, s.Select(names), names)
	if err != nil {
		return err
	}
	for _, m := range s.mutants {
		if m.change != nil {
			m.variant = s.CompileIn(m.file, *m.change)
		}
	}
	began := time.Now()
	s.own, err = s.control(ctx, selection)
	if err != nil {
		return err
	}
	start := time.Since(began)
	if len(s.notRun(s.own)) > 0 {
		if err := s.widen(ctx); err != nil {
			return err
		}
	}
	s.keepCaught()
	return s.tryInLanes(ctx, start)
}

func (s *search) control(ctx context.Context, selection testcmd.Selection) (lab.Control, error) {
	control, err := s.ControlBeside(ctx, selection)
	if err == nil {
		s.result.RestsOn("tests, with probes on the changed lines", control.Run)
	}
	return control, err
}

func (s *search) widen(ctx context.Context) (err error) {
	switch {
	case s.whole.Run != nil:
	case s.own.Selection.All():
		s.whole = s.own
	default:
		s.whole, err = s.control(ctx, testcmd.Everything())
	}
	return err
}

func outcomeOf(mutated, plain *testrun.Run) Outcome {
	failures := testresult.Filter(mutated.Failures(), func(test testresult.Test) bool { return !plain.Failed(test) })
	switch {
	case mutated.RanAway() && !plain.RanAway(), slices.ContainsFunc(failures, func(test testresult.Test) bool { return lab.IsTest(test) && plain.Passed(test) }):
		return Caught
	case mutated.SetupFailed, slices.ContainsFunc(failures, func(test testresult.Test) bool { return test.Kind == testresult.Broken }):
		return NotBuilt
	case slices.ContainsFunc(failures, func(test testresult.Test) bool { return test.Kind == testresult.Outside }):
		return Caught
	case mutated.Incomplete != "" && mutated.Incomplete != plain.Incomplete:
		return NotBuilt
	}
	return Missed
}

func (s *search) notRun(control lab.Control) []Line {
	var lines []Line
	for _, file := range s.Alterable() {
		for _, line := range file.Lines() {
			unreached := slices.DeleteFunc(slices.Clone(line.Statements), func(statement int) bool { return control.Reaches(file.Source, statement) })
			if at := (Line{Path: file.File, Number: line.Number}); len(unreached) > 0 {
				lines = append(lines, at)
				s.partly[at] = len(unreached) < len(line.Statements)
			}
		}
	}
	return lines
}

// account sums up what was seen, however far the search came.
func (s *search) account() {
	best := s.whole
	if s.own.Holds && s.own.Traced && len(s.notRun(s.own)) == 0 {
		best = s.own
	}
	s.lines.Unmeasured = slices.Clone(s.TooLarge)
	for _, file := range s.Files {
		switch {
		case file.Source != nil && best.Holds && best.Traced:
			s.lines.Changed += len(file.Lines())
		case mayRun(file):
			s.lines.Unmeasured = append(s.lines.Unmeasured, file.File)
		}
	}
	if best.Holds {
		s.lines.NotRun = s.notRun(best)
	}
	for _, m := range s.mutants {
		if m.Outcome != "" && (m.Outcome != Untried || !m.isExtra()) {
			s.lines.Mutants = append(s.lines.Mutants, m.Mutant)
		}
	}
	slices.SortStableFunc(s.lines.Mutants, func(a, b Mutant) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Number-b.Number) })
}
