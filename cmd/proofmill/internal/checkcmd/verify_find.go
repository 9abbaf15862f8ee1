package checkcmd

import (
	"context"
	"errors"
	"fmt"
	"os"

	"proofmill/cmd/proofmill/internal/app"
	"proofmill/forge/local"
	"proofmill/internal/evidence"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/text/usertext"
)

// find takes the argument as a file, then as a commit, and then as a run's id.
func (c Verify) find(ctx context.Context) ([]byte, error) {
	file, unread := usertext.Read(c.Evidence, evidence.MaxSize)
	if info, err := os.Stat(c.Evidence); err == nil && !info.IsDir() {
		return file, unread
	}
	repo, err := local.Open(ctx, c.Repo)
	if err != nil {
		return nil, err
	}
	commit, err := local.Resolve(ctx, repo, c.Evidence+"^{commit}")
	if err != nil {
		file, err = c.stored(ctx, func(s *app.App) ([]byte, error) { return evidenceOfRun(ctx, s, c.Evidence) })
		if errors.Is(err, store.ErrNotFound) {
			err = fmt.Errorf("%w; nor is it a commit, or the id of a run with evidence", unread)
		}
		return file, err
	}
	ref := evidence.RefPrefix + commit
	if file, err = local.File(ctx, repo, ref, evidence.File); err != nil {
		file, err = c.stored(ctx, func(s *app.App) ([]byte, error) { return s.Store.LatestFile(ctx, run.EvidenceFile(commit)) })
	}
	if errors.Is(err, store.ErrNotFound) {
		return nil, fmt.Errorf("no evidence is known for commit %.12s; if the forge has some, run: git fetch origin %s:%[2]s", commit, ref)
	}
	if err == nil && !evidence.IsAbout(file, commit) {
		err = fmt.Errorf("the evidence that is filed under commit %.12s is about another", commit)
	}
	return file, err
}

// stored does not create a data folder.
func (c Verify) stored(ctx context.Context, read func(*app.App) ([]byte, error)) ([]byte, error) {
	if !app.Exists(c.DataDir()) {
		return nil, store.ErrNotFound
	}
	s, err := c.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	return read(s)
}

func evidenceOfRun(ctx context.Context, s *app.App, id string) ([]byte, error) {
	if ids, err := s.Store.RunIDs(ctx, id, 1); err != nil || len(ids) == 0 {
		return nil, errors.Join(err, store.ErrNotFound)
	}
	r, err := s.Find(ctx, id)
	if err != nil {
		return nil, err
	}
	if round := r.Published(); round == nil || round.Head == round.Base {
		return nil, fmt.Errorf("run %s is %s, and has signed nothing", r.ID, r.State)
	}
	return s.Store.File(ctx, r.ID, run.EvidenceFile(r.Published().Head))
}
