package suite

import (
	"context"
	"errors"

	"proofmill/internal/git"
	"proofmill/internal/judge"
)

// ChangesTests reports whether a changed file is a test, or source whose inline tests changed.
func ChangesTests(pass *judge.Pass, change git.Change) bool {
	return pass.Paths.IsTest(change.Path) || pass.Paths.MayInline(change.Path) && pass.Paths.ChangesInline(pass.EditOf(change))
}

// testChanges keeps the changes to tests. Of a source file, Old becomes the new code with
// the old tests and New the old code with the new tests, so that either moves only tests.
func testChanges(ctx context.Context, pass *judge.Pass, changes []git.Change) ([]git.Change, error) {
	var kept []git.Change
	for _, change := range changes {
		switch {
		case pass.Paths.IsTest(change.Path):
			kept = append(kept, change)
		case change.Old.Blob != "" && change.New.Blob != "" && ChangesTests(pass, change):
			edit := pass.EditOf(change)
			old, oldErr := pass.Bench.Write(ctx, change.New, pass.Paths.Graft(change.Path, edit.After, edit.Before))
			now, newErr := pass.Bench.Write(ctx, change.Old, pass.Paths.Graft(change.Path, edit.Before, edit.After))
			if err := errors.Join(oldErr, newErr); err != nil {
				return nil, err
			}
			kept = append(kept, git.Change{Path: change.Path, Old: old, New: now})
		}
	}
	return kept, nil
}
