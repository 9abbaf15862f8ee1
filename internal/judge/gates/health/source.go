package health

import (
	"context"
	"io"

	"proofmill/internal/config"
	"proofmill/internal/git"
	"proofmill/internal/lang"
	"proofmill/internal/lang/all"
)

// Wants reports whether measuring needs a file. Tests, docs and generated files are not.
func Wants(cfg config.Config, file string) bool {
	paths := lang.Paths{Set: all.Languages, Config: cfg}
	if paths.IsForeign(file) || config.Matches(cfg.Health.Ignore, file) {
		return false
	}
	// A manifest says what an import names.
	return isMeasured(file) && paths.IsSource(file) || paths.OfManifest(file) != nil
}

// ReadCommit returns the files of a commit that are measured.
func ReadCommit(ctx context.Context, repo *git.Repo, commit string, cfg config.Config) (map[string][]byte, error) {
	entries, err := repo.Files(ctx, commit)
	if err != nil {
		return nil, err
	}
	var paths, blobs []string
	for _, entry := range entries {
		if entry.Mode != git.ModeSymlink && Wants(cfg, entry.Path) {
			paths, blobs = append(paths, entry.Path), append(blobs, entry.Blob)
		}
	}
	files := map[string][]byte{}
	return files, repo.Blobs(ctx, blobs, func(index int, _ int64, content io.Reader) (err error) {
		files[paths[index]], err = io.ReadAll(io.LimitReader(content, MaxFileSize))
		return err
	})
}

// Change is two versions of the source.
type Change struct{ Before, After map[string][]byte }

// Files lists those that differ.
func (c Change) Files() []string {
	changed := []string{}
	for file, content := range c.After {
		if old, existed := c.Before[file]; !existed || string(old) != string(content) {
			changed = append(changed, file)
		}
	}
	for file := range c.Before {
		if _, remains := c.After[file]; !remains {
			changed = append(changed, file)
		}
	}
	return changed
}

// Compare reports only what a change makes worse.
func Compare(ctx context.Context, cfg config.Health, change Change, run Runner) (Report, error) {
	changed := change.Files()
	after, err := Measure(ctx, cfg, Source{Files: change.After, Only: changed}, run)
	if err != nil || len(after.Breaches) == 0 {
		return after, err
	}
	before, err := Measure(ctx, cfg, Source{Files: change.Before, Only: changed}, run)
	after.Breaches = Worse(before.Breaches, after.Breaches, change.After)
	return after, err
}
