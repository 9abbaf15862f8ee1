// Package lineage follows each of the base's tests into the change.
//
// A test that passed on the base must still exist, and pass as the base wrote
// it, unless the expectations say otherwise.
package lineage

import (
	"context"
	"slices"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/judge/suite"
	"proofmill/internal/lang"
	"proofmill/internal/lang/testresult"
)

// Permissions is what may happen to the base's tests.
type Permissions struct {
	changes []judge.TestChange
	byID    map[string]string
	// Files is the set of files that hold a test which may change.
	Files map[string]bool
}

// Permitted resolves the expectations' test changes to the base's tests.
var Permitted = judge.NewFact(permitted)

var byStrength = []string{"", judge.Edit, judge.Skip, judge.Delete}

func permitted(ctx context.Context, pass *judge.Pass) (Permissions, error) {
	s, err := suite.Of(ctx, pass)
	if err != nil {
		return Permissions{}, err
	}
	p := Permissions{changes: pass.Expect.TestChanges, byID: map[string]string{}, Files: map[string]bool{}}
	for _, change := range p.changes {
		action := change.Action
		if !slices.Contains(byStrength[1:], action) {
			action = judge.Edit
		}
		for _, test := range suite.Covered(pass.Paths, s.OnBase, change.Test) {
			p.Files[test.File] = true
			if !p.Allows(test, action) {
				p.byID[test.ID()] = action
			}
		}
	}
	return p, nil
}

// Allows reports whether a test may be edited, skipped or deleted.
func (p Permissions) Allows(test testresult.Test, action string) bool {
	return slices.Index(byStrength, p.byID[test.ID()]) >= slices.Index(byStrength, action)
}

// ListsFile reports whether a path itself may change, and not just tests in it.
func (p Permissions) ListsFile(file string) bool {
	return slices.ContainsFunc(p.changes, func(c judge.TestChange) bool { return config.Matches([]string{c.Test}, file) })
}

// Guarded lists the tests that passed on the base.
func Guarded(s *suite.Suite) []testresult.Test {
	return testresult.Filter(s.OnBase.Tests, func(test testresult.Test) bool {
		return test.Real() && test.Status == testresult.Passed && !test.Parent
	})
}

// IsRenamed reports whether a new name is that of an old, passing test which may change.
func (p Permissions) IsRenamed(s *suite.Suite, name string) bool {
	for _, file := range suite.Homes(s.Pass, name) {
		now := s.Paths.Form(file, s.Outline(s.After[file]).DefineNamed(name).Text).String()
		wasIt := func(test testresult.Test) bool {
			if !p.Allows(test, judge.Edit) || s.Unchanged(test) {
				return false
			}
			_, renamed := lang.Renames(s.Paths.Form(test.File, s.Was(test)).String(), now)
			return renamed
		}
		if slices.ContainsFunc(Guarded(s), wasIt) {
			return true
		}
	}
	return false
}
