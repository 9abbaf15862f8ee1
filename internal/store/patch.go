package store

import (
	"context"
	"errors"
	"io"
	"slices"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/record/run"
	"proofmill/internal/text/secrets"
)

// sharedPatchFile is the one patch that database format 4 kept for all of a run's rounds.
const sharedPatchFile = "patch"

// Patch reads the change of one of a run's rounds, which may be nil.
func (s *Store) Patch(ctx context.Context, r run.Run, round *run.Round) (io.Reader, error) {
	if round == nil {
		return nil, ErrNotFound
	}
	patch, err := s.OpenFile(ctx, r.ID, run.PatchFile(round.Number))
	if errors.Is(err, ErrNotFound) && ownsSharedPatch(r, round) {
		return s.sharedPatch(ctx, r)
	}
	return patch, err
}

// ownsSharedPatch is false for a published round once an agent has worked in a round that was not published.
func ownsSharedPatch(r run.Run, round *run.Round) bool {
	if round.Number != r.LatestWork().Number || round.Head == "" {
		return round.Number == r.LatestWork().Number
	}
	for _, step := range slices.Backward(r.Steps) {
		if step.Role == envelope.Builder || step.Role == envelope.Tester {
			return step.Round <= len(r.Rounds) && step.Round > 0 && r.Rounds[step.Round-1].Head != ""
		}
	}
	return true
}

// sharedPatch masks a patch that was stored with a refused secret still in it.
func (s *Store) sharedPatch(ctx context.Context, r run.Run) (io.Reader, error) {
	patch, err := s.OpenFile(ctx, r.ID, sharedPatchFile)
	if err != nil || !slices.Contains(r.Refusals(), "secrets") {
		return patch, err
	}
	_, err = s.File(ctx, r.ID, run.SecretsFile)
	if errors.Is(err, ErrNotFound) {
		return secrets.MaskPatch(patch)
	}
	return patch, err
}
