package workdir

import (
	"context"

	"proofmill/forge"
)

// guard is a forge that may refuse a new branch or tag in which a folder is not as on the default branch.
type guard interface {
	Forge
	GuardedFolder() string
}

// OutOfStep returns that folder if a commit differs in it, and otherwise "". It only explains, so what it cannot learn is no error.
func (d *Dir) OutOfStep(ctx context.Context, host any, repo forge.Repo, commit string) string {
	guarded, is := host.(guard)
	if !is {
		return ""
	}
	repository, err := guarded.Repository(ctx, repo)
	if err != nil {
		return ""
	}
	tip, err := d.Fetch(ctx, repository.DefaultBranch)
	if err != nil {
		return ""
	}
	folder := guarded.GuardedFolder()
	theirs, _ := d.Repo.EntryID(ctx, tip, folder)
	if ours, _ := d.Repo.EntryID(ctx, commit, folder); ours == theirs || ours == "" {
		return ""
	}
	return folder
}
