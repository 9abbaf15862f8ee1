package publish

import (
	"context"
	"errors"
	"io"

	"proofmill/forge"
	"proofmill/internal/git"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workflow/workdir"
)

// SharePatch hands a writer the latest work that was not published.
type SharePatch struct {
	*step.Visit
	Dir   *workdir.Dir
	Store *store.Store
}

const (
	// patchRefs is no folder of branches, so nothing that is pushed there starts the repository's CI.
	patchRefs = "refs/proofmill/unproved/"
	// maxShownPatch is the largest patch that is also shown in the reply.
	maxShownPatch = 16 << 10
)

// Do pushes the stored patch as a file, not the work's commit: only the patch has had its secrets taken out.
func (s SharePatch) Do(ctx context.Context) (result run.AsideResult, err error) {
	stored, err := s.Store.Patch(ctx, s.Run, s.Run.Round())
	if err != nil {
		return result, err
	}
	patch, err := io.ReadAll(stored)
	if err != nil {
		return result, err
	}
	if result.Commit = s.Run.Round().Base; len(patch) <= maxShownPatch {
		result.Patch = string(patch)
	}
	tree, err := s.Dir.Repo.WriteTree(ctx, map[string][]byte{"unproved.patch": patch})
	if err != nil {
		return result, err
	}
	commit, err := s.Dir.Author(ctx, git.Commit{Tree: tree, Message: "Unproved patch of run " + s.Run.ID})
	if err == nil {
		err = s.Dir.Push(ctx, git.Update{Ref: patchRefs + s.Run.ID, Commit: commit})
	}
	if _, transient := errors.AsType[*forge.UnavailableError](err); err != nil && !transient {
		result.Trouble = "It refused the push.\n" + usertext.Clip(s.Journal.Redact(err.Error()), 1000)
		return result, nil
	}
	result.Ref = patchRefs + s.Run.ID
	return result, err
}
