package workdir

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/record/run"
	"proofmill/internal/text/secrets"
)

// objects lists what the run needs and the base branch does not hold.
func (d *Dir) objects() []string {
	round := d.run.Round()
	ids := []string{round.Start, round.Work, round.Candidate, round.TesterStart}
	if published := d.run.Published(); published != nil {
		ids = append(ids, published.Head)
	}
	for _, entry := range round.TesterFiles {
		ids = append(ids, entry.Blob)
	}
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id string) bool { return id == "" || id == round.Base })
}

// Save writes the run's commits and its patch, if they changed, and returns those files' paths by name.
func (d *Dir) Save(ctx context.Context) (map[string]string, error) {
	if d.run.Round() == nil || d.Repo == nil {
		return nil, nil
	}
	objects := d.objects()
	d.spooled = map[string]string{}
	if len(objects) > 0 && !slices.Equal(objects, d.stored) {
		if err := d.saveCommits(ctx, objects); err != nil {
			return nil, err
		}
	}
	if state := d.patchState(); len(objects) > 0 && state != d.patched {
		if err := d.savePatch(ctx); err != nil {
			return nil, err
		}
		d.patched = state
	}
	d.stored = objects
	return d.spooled, nil
}

func (d *Dir) saveCommits(ctx context.Context, objects []string) error {
	err := d.spool(run.PackFile, func(out io.Writer) error { return d.Repo.Pack(ctx, out, objects...) })
	if errors.Is(err, git.ErrOverLimit) {
		return &SizeError{fmt.Sprintf("The branch's commits come to more than %s, the most that a run stores.", mebibytes(git.MaxStored))}
	}
	return err
}

// patchState changes whenever the round's patch may have.
func (d *Dir) patchState() string {
	round := d.run.Round()
	return fmt.Sprint(round.Number, round.Base, cmp.Or(round.Candidate, round.Work))
}

func (d *Dir) savePatch(ctx context.Context) error {
	round := d.run.Round()
	tree, err := d.Repo.Tree(ctx, cmp.Or(round.Candidate, round.Work))
	if err != nil {
		return err
	}
	leaks, err := d.LearnSecrets(ctx, tree)
	if err != nil {
		return err
	}
	if secrets.Overflowed(leaks) {
		return d.withholdPatch(secrets.Withheld)
	}
	tree, err = d.withoutSecrets(ctx, tree, leaks)
	if err == nil {
		err = d.spool(run.PatchFile(round.Number), func(out io.Writer) error { return d.Repo.Patch(ctx, out, round.Base, tree) })
	}
	if errors.Is(err, git.ErrOverLimit) || errors.Is(err, git.ErrTooLarge) { // what a change removes has no limit
		return d.withholdPatch("[withheld: the patch is too large to keep]")
	}
	return err
}

func (d *Dir) withholdPatch(why string) error {
	return d.spool(run.PatchFile(d.run.Round().Number), func(out io.Writer) error {
		_, err := fmt.Fprintln(out, why)
		return err
	})
}

// spool hands a file to the store by way of the disk, so that it is never in memory whole.
func (d *Dir) spool(name string, write func(io.Writer) error) error {
	file, err := os.Create(filepath.Join(d.folder.dir, path.Base(name)))
	if err != nil {
		return err
	}
	d.spooled[name] = file.Name()
	return errors.Join(write(file), file.Close())
}
