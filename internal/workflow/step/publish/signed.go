package publish

import (
	"cmp"
	"context"
	"errors"

	"proofmill/forge"
	"proofmill/internal/git"
)

// signer is a forge that can make a commit itself, so that it shows as verified.
type signer interface {
	// RequiresSigning reports whether commits bound for a base branch must be signed.
	RequiresSigning(ctx context.Context, repo forge.Repo, base string) (bool, error)
	// CreateCommit makes the commit and moves its branch there, by force only from the commit that it replaces.
	CreateCommit(ctx context.Context, repo forge.Repo, commit forge.Commit) (id string, err error)
}

// commitThrough has the forge make the candidate again, and takes its word only for the same tree.
func (s Publish) commitThrough(ctx context.Context, maker signer) (string, error) {
	round := s.Run.Round()
	head, err := s.Dir.Fetch(ctx, s.Run.Branch)
	if errors.Is(err, git.ErrNoBranch) || (err == nil && head == cmp.Or(round.Replaces, round.Start)) {
		head, err = s.haveMade(ctx, maker)
	}
	if err != nil {
		return "", err
	}
	tree, err := s.Dir.Repo.Tree(ctx, head)
	if err == nil && tree != round.Verdict.Tree {
		err = git.ErrBehind
	}
	return head, err
}

func (s Publish) haveMade(ctx context.Context, maker signer) (head string, err error) {
	round := s.Run.Round()
	commit := forge.Commit{Branch: s.Run.Branch, Tree: round.Verdict.Tree, Parents: s.Dir.Parents(), Replaces: round.Replaces}
	if commit.Message, err = s.Dir.CommitMessage(ctx); err != nil {
		return "", err
	}
	if commit.BaseTree, err = s.Dir.Repo.Tree(ctx, round.Start); err != nil {
		return "", err
	}
	if commit.Files, err = s.changedFiles(ctx); err != nil {
		return "", err
	}
	if _, err := maker.CreateCommit(ctx, s.Run.Repo, commit); err != nil {
		return "", err
	}
	return s.Dir.Fetch(ctx, s.Run.Branch)
}

// changedFiles offers content only for a blob that no parent holds, since each upload counts against an hourly limit.
func (s Publish) changedFiles(ctx context.Context) (files []forge.File, err error) {
	held := map[string]bool{"": true}
	for _, parent := range s.Dir.Parents() {
		entries, err := s.Dir.Repo.Files(ctx, parent)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			held[entry.Blob] = true
		}
	}
	round := s.Run.Round()
	changes, err := s.Dir.Repo.Changes(ctx, round.Start, round.Candidate)
	for _, change := range changes {
		file := forge.File{Path: change.Path, Mode: cmp.Or(change.New.Mode, change.Old.Mode), Blob: change.New.Blob}
		if !held[file.Blob] && file.Mode != git.ModeSubmodule {
			file.Read = func() ([]byte, error) { return s.Dir.Repo.Blob(ctx, change.New.Blob) }
		}
		held[file.Blob] = true
		files = append(files, file)
	}
	return files, err
}
