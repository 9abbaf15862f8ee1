// Package suite relates a change to the project's tests: where they are, which changed, and how they end.
//
// Two results are compared only if they were got in the same way.
package suite

import (
	"context"
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/settings"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/trees"
)

// ExitStatusOnly is why nothing can be said test by test.
const ExitStatusOnly = "The suite gives only an exit status; set test.junit for results test by test."

// Suite is a pass, with the base's run.
type Suite struct {
	*judge.Pass
	// OnBase is the whole suite on the untouched base.
	OnBase *testrun.Run
	// Judged is the head with the base's runner settings, which is what runs.
	Judged string
	// TestChanges are the changes to tests in Judged. Each change's Old can be put into Judged, and its New into the base.
	TestChanges []git.Change
	// NeedOwnSettings are the tests that fail under the base's runner settings, for which Judged is the head itself.
	NeedOwnSettings []testresult.Test

	repository *lang.Repository
	writings
}

var loaded = judge.NewFact(load)

// Of returns a pass's suite.
func Of(ctx context.Context, pass *judge.Pass) (*Suite, error) { return loaded.Of(ctx, pass) }

func load(ctx context.Context, pass *judge.Pass) (*Suite, error) {
	base, err := pass.Bench.Baseline(ctx)
	if err != nil {
		return nil, err
	}
	changed, err := settings.Changed.Of(ctx, pass)
	if err != nil {
		return nil, err
	}
	s := &Suite{Pass: pass, OnBase: base.Run}
	if err := s.chooseSettings(ctx, changed.Judged); err != nil {
		return nil, err
	}
	view, err := pass.Bench.View(ctx, s.Judged)
	if err != nil {
		return nil, err
	}
	s.repository = view.Repository
	s.TestChanges, err = testChanges(ctx, pass, trees.Differences(pass.Before, view.Entries))
	return s, err
}

// Selects reports whether the runner can run less than everything.
func (s *Suite) Selects() bool {
	test := s.Bench.Config.Test
	return !s.OnBase.Opaque() && (test.Run == "" || test.Select != "")
}

// NamesNoTests reports whether no runner can be expected to name a test.
func (s *Suite) NamesNoTests() bool {
	return s.OnBase.Opaque() && s.OnBase.Unreported == "" && !slices.ContainsFunc(s.OnBase.Tests, testresult.Test.Real)
}

// Without returns the judged tree with some changes taken back.
func (s *Suite) Without(ctx context.Context, changes []git.Change) (string, error) {
	entries := make([]git.Entry, len(changes))
	for i, change := range changes {
		entries[i] = change.Old
	}
	return s.Bench.Edit(ctx, s.Judged, entries)
}

// RedTree returns the base with only the test changes applied.
func (s *Suite) RedTree(ctx context.Context) (string, error) {
	entries := make([]git.Entry, len(s.TestChanges))
	for i, change := range s.TestChanges {
		entries[i] = change.New
	}
	return s.Bench.Edit(ctx, s.Base, entries)
}

// Was returns a test's text on the base.
func (s *Suite) Was(test testresult.Test) string {
	return s.Outline(s.Before[test.File]).Define(test.Path).Text
}

// Is returns a test's text on the head.
func (s *Suite) Is(test testresult.Test) string {
	return s.Outline(s.After[test.File]).Define(test.Path).Text
}

// Locate points at a test in the head.
func (s *Suite) Locate(test testresult.Test) judge.Place {
	return judge.Place{Path: test.File, Line: s.Outline(s.After[test.File]).Define(test.Path).Line}
}

// BuiltWith reports whether a file has to build for a test to run.
func (s *Suite) BuiltWith(test testresult.Test, file string) bool {
	if test.File == "" {
		return pathset.Within(file, test.Package)
	}
	return s.Paths.BuildUnit(file) == s.Paths.BuildUnit(test.File)
}

// ListedAsFlaky is the set, by id, of the base's tests that its config calls flaky.
func (s *Suite) ListedAsFlaky() map[string]bool {
	listed := map[string]bool{}
	for _, entry := range s.Bench.Config.Test.Flaky {
		for _, test := range Covered(s.Paths, s.OnBase, entry) {
			listed[test.ID()] = true
		}
	}
	return listed
}

// FilesWithTests is the set of files that held a test in the base's run.
func (s *Suite) FilesWithTests() map[string]bool {
	files := map[string]bool{}
	for _, test := range s.OnBase.Tests {
		files[test.File] = true
	}
	return files
}
