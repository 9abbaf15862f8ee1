package workdir

import (
	"context"
	"slices"
	"strings"

	"proofmill/internal/agent"
	"proofmill/internal/git"
	"proofmill/internal/workflow/convention"
	"proofmill/internal/workflow/render"
)

// Commit makes a commit of a tree on the round's parents.
func (d *Dir) Commit(ctx context.Context, tree, message string) (string, error) {
	return d.Repo.Commit(ctx, git.Commit{Tree: tree, Parents: d.Parents(), Message: message})
}

// Author makes a commit that people will see.
func (d *Dir) Author(ctx context.Context, commit git.Commit) (string, error) {
	identity, err := d.forge.Identity(ctx, d.run.Repo)
	if err != nil {
		return "", err
	}
	commit.Name, commit.Email = identity.Name, identity.Email
	return d.Repo.Commit(ctx, commit)
}

func (d *Dir) CommitMessage(ctx context.Context) (string, error) {
	identity, err := d.forge.Identity(ctx, d.run.Repo)
	if err != nil {
		return "", err
	}
	return render.CommitMessage(*d.run, identity)
}

func (d *Dir) Parents() []string {
	if round := d.run.Round(); round.Merging != "" {
		return []string{round.Start, round.Merging}
	}
	return []string{d.run.Round().Start}
}

// SetWork makes a tree the round's work.
func (d *Dir) SetWork(ctx context.Context, tree string) error {
	round := d.run.Round()
	current, err := d.Repo.Tree(ctx, round.Work)
	if err != nil || current == tree {
		return err
	}
	if err := d.CheckSize(ctx, tree, func(git.Change) bool { return true }); err != nil {
		return err
	}
	round.Candidate = ""
	round.Work, err = d.Commit(ctx, tree, "Work in progress")
	return err
}

func (d *Dir) AddsFragment(ctx context.Context, commit string) (bool, error) {
	folder := d.run.Setup.Fragments.Folder
	if folder == "" {
		return false, nil
	}
	changes, err := d.Repo.Changes(ctx, d.run.Round().Base, commit)
	return slices.ContainsFunc(changes, func(change git.Change) bool {
		return change.Old.Blob == "" && convention.IsFragment(folder, change.Path)
	}), err
}

// EntryAt returns a deletion for a path that is absent.
func EntryAt(files map[string]git.Entry, path string) git.Entry {
	entry := files[path]
	entry.Path = path
	return entry
}

// RollBack undoes the changes from a commit to a tree that keep does not accept, and names their paths.
func (d *Dir) RollBack(ctx context.Context, from, tree string, keep func(git.Change) bool) (kept string, paths []string, err error) {
	const maxNamed = 100
	changes, err := d.Repo.Changes(ctx, from, tree)
	if err != nil {
		return "", nil, err
	}
	var undo []git.Entry
	for _, change := range changes {
		if !keep(change) {
			undo, paths = append(undo, change.Old), append(paths, change.Path)
		}
	}
	if len(undo) == 0 {
		return tree, nil, nil
	}
	paths = paths[:min(len(paths), maxNamed)]
	d.journal.Add(agent.EventRefused, "Rolled back: "+strings.Join(paths, ", "))
	kept, err = d.Repo.Edit(ctx, tree, undo)
	return kept, paths, err
}
