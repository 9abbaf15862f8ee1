package suite

import (
	"context"
	"slices"

	"proofmill/internal/judge"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// Resolve returns the tests that a name stands for. Where several tests have that name, it means the tests in changed files.
func (s *Suite) Resolve(run *testrun.Run, name string) []testresult.Test {
	found := run.Find(name)
	if own := testresult.Filter(found, func(test testresult.Test) bool { return s.Touches(test.File) }); len(own) > 0 {
		return own
	}
	return found
}

// TestsOf returns a criterion's tests in a run.
func (s *Suite) TestsOf(run *testrun.Run, criterion judge.Criterion) []testresult.Test {
	var tests []testresult.Test
	for _, name := range s.Expect.Tests[criterion.ID] {
		tests = append(tests, s.Resolve(run, name)...)
	}
	return tests
}

// Homes returns the files with changed tests that may define a test.
func Homes(pass *judge.Pass, name string) []string {
	var sure, possible []string
	for _, change := range pass.Changed(lang.IsCode) {
		if change.New.Blob == "" || !ChangesTests(pass, change) || pass.Paths.IsSupport(change.Path) {
			continue
		}
		switch outline := pass.Outline(change.New); {
		case name == change.Path || outline.Mentions(name):
			sure = append(sure, change.Path)
		case outline.MayDefine(name):
			possible = append(possible, change.Path)
		}
	}
	if len(sure) > 0 {
		return sure
	}
	return possible
}

// Select selects the named tests, or everything if it cannot tell where one of them is.
func (s *Suite) Select(names []string) testcmd.Selection {
	if !s.Selects() {
		return testcmd.Everything()
	}
	var files []string
	for _, name := range names {
		homes := Homes(s.Pass, name)
		for _, test := range s.OnBase.Find(name) {
			if _, exists := s.After[test.File]; exists {
				homes = append(homes, test.File)
			}
		}
		if len(homes) == 0 {
			return testcmd.Everything()
		}
		files = append(files, homes...)
	}
	slices.Sort(files)
	return testcmd.Selection{Files: slices.Compact(files), Names: names}.OrEverything()
}

// Seen is a run, with the selection that it was got by.
type Seen struct {
	*testrun.Run
	Selection testcmd.Selection
}

// Named is how some named tests ended. A test that the first run did not show has a run of its own.
type Named struct {
	Seen
	apart map[string]Seen
}

// Of returns the run that shows a name.
func (n Named) Of(name string) Seen {
	if seen, has := n.apart[name]; has {
		return seen
	}
	return n.Seen
}

// Runs lists the runs behind some names.
func (n Named) Runs(names []string) []*testrun.Run {
	runs := []*testrun.Run{n.Run}
	for _, name := range names {
		runs = append(runs, n.Of(name).Run)
	}
	return runs
}

// See runs a selection in a fresh checkout.
func (s *Suite) See(ctx context.Context, rev string, selection testcmd.Selection) (Seen, error) {
	run, err := s.Bench.Test(ctx, rev, selection)
	return Seen{run, selection}, err
}

// RunNamed runs as little as will show how each of the named tests ends.
func (s *Suite) RunNamed(ctx context.Context, rev string, names []string) (Named, error) {
	first, err := s.See(ctx, rev, s.Select(names))
	if err != nil {
		return Named{}, err
	}
	unseen := func(name string) bool {
		outcome := s.OutcomeOf(first.Run, name)
		return outcome == NotFound || outcome == WasSkipped
	}
	if first.Selection.Names == nil || !slices.ContainsFunc(names, unseen) {
		return Named{Seen: first}, nil
	}
	wider, err := s.See(ctx, rev, first.Selection.Wider())
	if err != nil {
		return Named{}, err
	}
	named := Named{Seen: wider, apart: map[string]Seen{}}
	// One test that crashes hides those after it.
	for _, name := range names {
		if len(wider.Failures()) == 0 || s.OutcomeOf(wider.Run, name) != NotFound {
			continue
		}
		named.apart[name], err = s.See(ctx, rev, s.Select([]string{name}))
		if err != nil {
			return Named{}, err
		}
	}
	return named, nil
}

// WidenUntilPassing widens a selection until the named tests pass under it on the change, as they do in the whole suite.
// A test that needs an earlier test fails by itself on any tree, which says nothing of that tree.
func (s *Suite) WidenUntilPassing(ctx context.Context, selection testcmd.Selection, names []string) (testcmd.Selection, error) {
	for ; !selection.All(); selection = selection.Wider() {
		run, err := s.Bench.Test(ctx, s.Judged, selection)
		if err != nil {
			return selection, err
		}
		if !slices.ContainsFunc(names, func(name string) bool { return s.OutcomeOf(run, name) != DidPass }) {
			break
		}
	}
	return selection, nil
}
