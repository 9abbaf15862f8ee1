package suite

import (
	"context"
	"slices"

	"proofmill/internal/judge"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// Red is the criteria's tests on the base, with only the test changes applied.
var Red = judge.NewFact(runRed)

func runRed(ctx context.Context, pass *judge.Pass) (Named, error) {
	s, err := Of(ctx, pass)
	if err != nil {
		return Named{}, err
	}
	names := pass.Expect.Names(judge.ProvedBy(judge.RedGreen))
	for _, name := range pass.Expect.Names(judge.ProvedBy(judge.Preserved)) {
		if len(s.OnBase.Find(name)) == 0 {
			names = append(names, name)
		}
	}
	if len(s.TestChanges) == 0 || len(names) == 0 || s.NamesNoTests() {
		return Named{Seen: Seen{Run: s.OnBase, Selection: testcmd.Everything()}}, s.confirmNotRed(ctx, names)
	}
	tree, err := s.RedTree(ctx)
	if err != nil {
		return Named{}, err
	}
	red, err := s.RunNamed(ctx, tree, names)
	if err != nil {
		return red, err
	}
	return s.setApart(ctx, tree, red, names)
}

// confirmNotRed is for a change that fixes an old test, which may have started to fail since the base's result was cached.
func (s *Suite) confirmNotRed(ctx context.Context, names []string) error {
	var green []testresult.Test
	for _, name := range names {
		green = append(green, testresult.Filter(s.OnBase.Find(name), testresult.Is(testresult.Passed))...)
	}
	if len(green) == 0 {
		return nil
	}
	return s.Bench.ConfirmBaseline(ctx, s.OnBase, green)
}

// Comparable returns a run of a test before the change that can be compared with
// its pass after it: one under a selection in which it passes on the change.
func (s *Suite) Comparable(ctx context.Context, name string) (Seen, error) {
	red, err := Red.Of(ctx, s.Pass)
	if err != nil {
		return Seen{}, err
	}
	seen := red.Of(name)
	if seen.Selection.All() || s.OutcomeOf(seen.Run, name) == DidPass {
		return seen, nil
	}
	selection, err := s.WidenUntilPassing(ctx, seen.Selection, []string{name})
	if err != nil {
		return Seen{}, err
	}
	tree, err := s.RedTree(ctx)
	if err != nil {
		return Seen{}, err
	}
	return s.See(ctx, tree, selection)
}

// WasRed reports whether a test failed in a run before the change.
func (s *Suite) WasRed(before *testrun.Run, name string) bool {
	switch outcome := s.OutcomeOf(before, name); outcome {
	case NotBuilt, DidTimeOut, DidNotFinish:
		// An old test that passes is not made red by a neighbour that does not build.
		old := s.OnBase.Find(name)
		ownReason := func(test testresult.Test) bool {
			// A plan's tests were named for what they show. Any other edited test may only have been reworded.
			return test.Status != testresult.Passed || !s.Unchanged(test) && (outcome != NotBuilt || !s.Expect.Inferred || s.brokeBuild(before, test))
		}
		return len(old) == 0 || slices.ContainsFunc(old, ownReason)
	default:
		return outcome.Failed()
	}
}
