package local

import (
	"context"
	"path/filepath"

	"proofmill/forge"
)

// GitDir is where the user's git keeps the repository's submodules and large files.
func (Forge) GitDir(ctx context.Context, repo forge.Repo) (string, error) {
	objects, err := Objects(ctx, repo)
	return filepath.Dir(objects), err
}
