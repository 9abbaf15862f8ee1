package lintrun

import (
	"context"
	"errors"
	"maps"
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/lang/lint"
	"proofmill/internal/workspace"
)

// Format runs the formatters among some linters on files of the workspace, whose snapshot is a tree, and returns that tree with
// them formatted. It leaves a file that was not formatted on the base, where it would bury the change.
func (r *Runner) Format(ctx context.Context, ws *workspace.Workspace, names []string, tree string, files []string) (_ string, err error) {
	v, err := r.pool.View(ctx, tree)
	if err != nil {
		return "", err
	}
	base := r.pool.NewCheckout()
	defer func() { err = errors.Join(err, base.Close()) }()
	formatted := map[string]git.Entry{}
	for _, linter := range r.pool.Linters() {
		own := slices.DeleteFunc(v.Regular(files), func(file string) bool { return !linter.Looks(file) })
		if !linter.Formats || !slices.Contains(names, linter.Name) || len(own) == 0 {
			continue
		}
		before, err := r.OnBase(ctx, base, linter)
		if err != nil {
			return "", err
		}
		own = slices.DeleteFunc(own, func(file string) bool {
			return before.Trouble != "" || slices.Contains(before.Findings, lint.Finding{Path: file, Message: Unformatted})
		})
		if err := r.format(ctx, ws, linter, own, formatted); err != nil {
			return "", err
		}
	}
	return r.pool.Edit(ctx, tree, slices.Collect(maps.Values(formatted)))
}

// format ignores how the formatter ends: its gate reports a file that it cannot read.
func (r *Runner) format(ctx context.Context, ws *workspace.Workspace, linter lint.Linter, files []string, formatted map[string]git.Entry) error {
	if len(files) == 0 {
		return nil
	}
	r.pool.Trace("format", linter.Typed())
	_, rewritten, err := r.runAndDiff(ctx, ws, linter, files)
	for _, change := range rewritten {
		if slices.Contains(files, change.Path) {
			formatted[change.Path] = change.New
		}
	}
	return err
}
