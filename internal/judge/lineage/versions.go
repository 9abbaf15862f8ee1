package lineage

import (
	"context"
	"path"
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/suite"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// Versions is the base's tests, as the base wrote them, against the new code.
type Versions struct {
	// Tests are the base's tests that the changes to test files could have touched.
	Tests []testresult.Test
	// Edits are the changes that are taken back in Tree.
	Edits []git.Change
	Tree  string
	Run   *testrun.Run
}

// BaseVersions runs the old tests that the change may have touched, as the base wrote them.
var BaseVersions = judge.NewFact(runBaseVersions)

func runBaseVersions(ctx context.Context, pass *judge.Pass) (Versions, error) {
	s, err := suite.Of(ctx, pass)
	if err != nil {
		return Versions{}, err
	}
	permitted, err := Permitted.Of(ctx, pass)
	if err != nil {
		return Versions{}, err
	}
	v := Versions{Edits: takenBack(s, permitted), Run: &testrun.Run{}}
	reached := ReachOf(s, v.Edits)
	v.Tests = testresult.Filter(s.OnBase.Tests, func(test testresult.Test) bool {
		return test.Status == testresult.Passed && test.Kind != testresult.Step && !permitted.Allows(test, judge.Edit) && reached.Has(test)
	})
	if len(v.Tests) == 0 {
		return v, nil
	}
	v.Tree, err = s.Without(ctx, v.Edits)
	if err != nil {
		return Versions{}, err
	}
	selection := testcmd.Everything()
	if s.Selects() {
		selection = testcmd.SelectionOf(v.Tests).Wider()
	}
	v.Run, err = pass.Bench.Test(ctx, v.Tree, selection)
	// They passed in the whole suite, where a test can depend on a test in another file.
	if err == nil && !selection.All() && slices.ContainsFunc(v.Tests, v.Run.Failed) {
		v.Run, err = pass.Bench.Test(ctx, v.Tree, testcmd.Everything())
	}
	if err != nil {
		return v, err
	}
	v.Tests = withoutRenumbered(s, v.Run, v.Tests)
	return v, s.ConfirmBase(ctx, v.Run, v.Tests)
}

// withoutRenumbered drops the tests that passed in a run under another computed name, as when it holds an address.
func withoutRenumbered(s *suite.Suite, run *testrun.Run, tests []testresult.Test) []testresult.Test {
	passed := map[suite.Shape]int{}
	for _, test := range run.Tests {
		if _, existed := s.OnBase.Get(test); !existed && test.Status == testresult.Passed {
			passed[suite.ShapeOf(test)]++
		}
	}
	return testresult.Filter(tests, func(test testresult.Test) bool {
		if _, ran := run.Get(test); ran || !s.IsComputed(test) {
			return true
		}
		passed[suite.ShapeOf(test)]--
		return passed[suite.ShapeOf(test)] < 0
	})
}

// takenBack leaves a fixture that may change as it is now.
func takenBack(s *suite.Suite, permitted Permissions) []git.Change {
	heldTests := s.FilesWithTests()
	return slices.DeleteFunc(slices.Clone(s.TestChanges), func(change git.Change) bool {
		if heldTests[change.Path] {
			return false
		}
		// Where the runner gives no list of tests, a name in the file stands in for it.
		mentioned := func(c judge.TestChange) bool { return s.Outline(change.Old).Mentions(c.Test) }
		return permitted.ListsFile(change.Path) || s.OnBase.Opaque() && slices.ContainsFunc(s.Expect.TestChanges, mentioned)
	})
}

// Reached is a set of tests.
type Reached map[lang.Reach]bool

// ReachOf says which of the base's tests some changes to test files could affect.
func ReachOf(s *suite.Suite, changes []git.Change) Reached {
	reached := Reached{}
	heldTests := s.FilesWithTests()
	for _, change := range changes {
		owner := s.Paths.SnapshotOwner(change.Path)
		switch {
		case change.Old.Blob == change.New.Blob:
		case owner != change.Path:
			reached[lang.Reach(owner)] = true
		case s.OnBase.Opaque():
			// With only an exit status, nothing shows whether a new file has switched the others off.
			reached[lang.AllTests] = true
		default:
			edit := s.EditOf(change)
			edit.HeldTests = heldTests[change.Path]
			reached[s.Paths.Reach(edit)] = true
		}
	}
	delete(reached, lang.NoTests)
	return reached
}

// Has reports whether a test is in the set.
func (r Reached) Has(test testresult.Test) bool {
	if test.File == "" {
		return len(r) > 0
	}
	if r[lang.AllTests] || r[lang.Reach(test.File)] || r[lang.Reach(path.Dir(test.File)+"/*")] {
		return true
	}
	for dir := path.Dir(test.File); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if r[lang.Reach(dir+"/**")] {
			return true
		}
	}
	return false
}
