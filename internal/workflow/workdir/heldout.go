package workdir

import (
	"context"
	"maps"
	"slices"

	"proofmill/internal/git"
)

// AsBuilderSees returns one of the tester's files less its held-out tests.
func (d *Dir) AsBuilderSees(ctx context.Context, entry git.Entry) (git.Entry, error) {
	round := d.run.Round()
	if slices.Contains(round.HeldOut, entry.Path) {
		return git.Entry{Path: entry.Path}, nil
	}
	return d.Bench.WithoutTests(ctx, entry, round.HeldOutTests[entry.Path])
}

// WithHeldOut returns the work's tree with the held-out tests. A file in which the builder
// changed the other tests is left so, for the gates to refuse.
func (d *Dir) WithHeldOut(ctx context.Context) (string, error) {
	round := d.run.Round()
	changed, err := d.changedAroundHeldOut(ctx)
	if err != nil {
		return "", err
	}
	return d.Repo.Edit(ctx, round.Work, slices.DeleteFunc(slices.Clone(round.TesterFiles), func(entry git.Entry) bool {
		return !round.HoldsOut(entry.Path) || slices.Contains(changed, entry)
	}))
}

// changedAroundHeldOut lists the files with single held-out tests that the work no longer has as the tester left them.
func (d *Dir) changedAroundHeldOut(ctx context.Context) (changed []git.Entry, err error) {
	round := d.run.Round()
	if len(round.HeldOutTests) == 0 {
		return nil, nil
	}
	files, err := d.Bench.Files(ctx, round.Work)
	if err != nil {
		return nil, err
	}
	for _, entry := range round.TesterFiles {
		if len(round.HeldOutTests[entry.Path]) == 0 {
			continue
		}
		seen, err := d.AsBuilderSees(ctx, entry)
		if err != nil {
			return nil, err
		}
		if files[entry.Path].Blob != seen.Blob {
			changed = append(changed, entry)
		}
	}
	return changed, nil
}

// MergeHeldOut puts held-out tests into the work where a merge has changed the file around them. They are then held out no longer.
func (d *Dir) MergeHeldOut(ctx context.Context) (conflicts []string, err error) {
	round := d.run.Round()
	whole, err := d.changedAroundHeldOut(ctx)
	if err != nil || len(whole) == 0 {
		return nil, err
	}
	seen := make([]git.Entry, len(whole))
	for i, entry := range whole {
		if seen[i], err = d.AsBuilderSees(ctx, entry); err != nil {
			return nil, err
		}
	}
	var commits [2]string
	for i, entries := range [][]git.Entry{seen, whole} {
		tree, err := d.Repo.Edit(ctx, round.Work, entries)
		if err != nil {
			return nil, err
		}
		if commits[i], err = d.Commit(ctx, tree, "Held-out tests"); err != nil {
			return nil, err
		}
	}
	tree, conflicts, err := d.Repo.Carry(ctx, commits[0], commits[1], round.Work)
	if err != nil {
		return nil, err
	}
	round.HeldOutTests = maps.Clone(round.HeldOutTests)
	for _, entry := range whole {
		delete(round.HeldOutTests, entry.Path)
	}
	return conflicts, d.SetWork(ctx, tree)
}
