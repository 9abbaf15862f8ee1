package workdir

import (
	"cmp"
	"context"
	"slices"

	"proofmill/internal/git"
)

// TakeBranch makes the branch's head the round's start, and notes what people did to it since the last round.
func (d *Dir) TakeBranch(ctx context.Context) error {
	round := d.run.Round()
	head, err := d.Fetch(ctx, d.run.Branch)
	if err != nil {
		return err
	}
	if round.Tip, err = d.FetchTip(ctx); err != nil {
		return err
	}
	if round.Merging == "" {
		if round.Base, err = d.Repo.MergeBase(ctx, head, round.Tip); err != nil {
			return err
		}
		round.Base = cmp.Or(round.Base, round.Tip)
		d.Repo.Mirrored(round.Base)
	}
	known := round.Start
	round.Start = head
	_, err = d.Workbench(ctx)
	if err != nil || head == known {
		return err
	}
	commits, err := d.Repo.Log(ctx, head, round.Tip, known)
	if err != nil {
		return err
	}
	round.Foreign = append(round.Foreign, commits...)
	changes, err := d.Repo.Changes(ctx, known, head)
	if err != nil {
		return err
	}
	base, err := d.Bench.Files(ctx, round.Base)
	for _, change := range changes {
		round.Exempt = slices.DeleteFunc(round.Exempt, func(e git.Entry) bool { return e.Path == change.Path })
		if change.New != EntryAt(base, change.Path) { // else it only came in with the base
			round.Exempt = append(round.Exempt, change.New)
		}
	}
	return err
}

// RetakeTests makes the tester's visible files those of the work, after people or a merge
// changed them. A file in conflict is given up, since the builder must be free to resolve it.
func (d *Dir) RetakeTests(ctx context.Context, conflicts []string) error {
	round := d.run.Round()
	files, err := d.Bench.Files(ctx, round.Work)
	round.TesterFiles = slices.DeleteFunc(round.TesterFiles, func(e git.Entry) bool { return slices.Contains(conflicts, e.Path) })
	for i, entry := range round.TesterFiles {
		if !round.HoldsOut(entry.Path) {
			round.TesterFiles[i] = EntryAt(files, entry.Path)
		}
	}
	return err
}
