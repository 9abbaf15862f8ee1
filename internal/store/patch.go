package store

import (
	"context"
	"errors"
	"io"
	"slices"

	"proofmill/internal/record/run"
	"proofmill/internal/text/secrets"
)

// Patch reads a run's latest change. One that was stored with a refused secret still in it is masked on the way out.
func (s *Store) Patch(ctx context.Context, r run.Run) (io.Reader, error) {
	patch, err := s.OpenFile(ctx, r.ID, run.PatchFile)
	if err != nil || !slices.Contains(r.Refusals(), "secrets") {
		return patch, err
	}
	_, err = s.File(ctx, r.ID, run.SecretsFile)
	if errors.Is(err, ErrNotFound) {
		return secrets.MaskPatch(patch)
	}
	return patch, err
}
