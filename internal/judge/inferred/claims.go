// Package inferred reads from a diff what a plan would have said.
//
// The tests that a change adds or alters are its claims. Nothing here is
// believed: it only chooses what the gates go on to try.
package inferred

import (
	"context"
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/suite"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// Claim is the one criterion of a change that has tests of its own.
var Claim = judge.Criterion{ID: "Tests", Text: "The change does what its new and changed tests say", Priority: judge.Must}

// maxClaims keeps a runner's command line short. More would not alter the verdict of a change that has so many.
const maxClaims = 100

// Claims names the tests that pass on the change, and are new, altered or fixed by it.
func Claims(ctx context.Context, pass *judge.Pass) ([]string, error) {
	s, err := suite.Of(ctx, pass)
	if err != nil || len(s.TestChanges) == 0 && len(s.OnBase.Failures()) == 0 {
		return nil, err
	}
	for selection := changedFiles(s); ; selection = testcmd.Everything() {
		run, err := resultsOf(ctx, s, selection)
		if err != nil {
			return nil, err
		}
		// A test may depend on a test in another file.
		if names := claimsIn(s, run); selection.All() || len(names) > 0 && len(run.Failures()) == 0 {
			return names, nil
		}
	}
}

// resultsOf takes the selected files' results from the whole suite, if that has run already.
func resultsOf(ctx context.Context, s *suite.Suite, selection testcmd.Selection) (*testrun.Run, error) {
	whole, err := s.Bench.Known(ctx, s.Judged, testcmd.Everything())
	if err != nil {
		return nil, err
	}
	if whole == nil || selection.All() {
		return s.Bench.Test(ctx, s.Judged, selection)
	}
	selected := func(test testresult.Test) bool { return slices.Contains(selection.Files, test.File) }
	return &testrun.Run{Report: testresult.Report{Tests: testresult.Filter(whole.Tests, selected)}}, nil
}

// changedFiles selects the changed files of tests, or everything if a helper or some data changed with them.
func changedFiles(s *suite.Suite) testcmd.Selection {
	var selection testcmd.Selection
	for _, change := range s.TestChanges {
		now := s.After[change.Path]
		switch {
		case now.Blob == "":
		case !s.Selects() || !lang.IsCode(change.Path) || !s.Outline(now).HoldsTests:
			return testcmd.Everything()
		default:
			selection.Files = append(selection.Files, change.Path)
		}
	}
	return selection.OrEverything()
}

func claimsIn(s *suite.Suite, run *testrun.Run) (names []string) {
	dataChanged := slices.ContainsFunc(s.TestChanges, func(c git.Change) bool { return !lang.IsCode(c.Path) || !s.Outline(s.After[c.Path]).HoldsTests })
	var sure, possible []string
	for _, test := range run.Tests {
		_, existed := s.OnBase.Get(test)
		switch {
		case !test.Real() || test.Status != testresult.Passed || test.Flaky:
		case slices.ContainsFunc(s.Formers(test), testresult.Is(testresult.Failed)), (s.Touches(test.File) || test.File == "" || dataChanged && !existed) && !s.Unchanged(test) && !test.Parent:
			sure = append(sure, nameOf(test))
		case s.Touches(test.File):
			// Its table of cases, or its helper, may stand elsewhere in the file.
			possible = append(possible, nameOf(test))
		}
	}
	if len(sure) == 0 {
		sure = possible
	}
	seen := map[string]bool{}
	for _, name := range sure {
		if !seen[name] && len(names) < maxClaims {
			seen[name], names = true, append(names, name)
		}
	}
	return names
}

// nameOf goes by the function, since a case's own name may hold a time or an address.
func nameOf(test testresult.Test) string {
	if test.Origin != "" {
		return test.Origin
	}
	test.Copy = 0
	return test.Name()
}
