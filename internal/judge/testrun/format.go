package testrun

import (
	"context"
	"errors"
	"maps"
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/lang/lint"
)

// Format runs the formatters among some checks on files of the workspace, whose snapshot is a tree, and returns that tree with
// them formatted. It leaves a file that was not formatted on the base, where it would bury the change.
func (ws *Workspace) Format(ctx context.Context, names []string, tree string, files []string) (_ string, err error) {
	w := ws.bench
	v, err := w.view(ctx, tree)
	if err != nil {
		return "", err
	}
	base := w.Checkout()
	defer func() { err = errors.Join(err, base.Close()) }()
	formatted := map[string]git.Entry{}
	for _, check := range w.checks() {
		own := slices.DeleteFunc(v.regular(files), func(file string) bool { return !check.Looks(file) })
		if !check.Formats || !slices.Contains(names, check.Name) || len(own) == 0 {
			continue
		}
		before, err := base.CheckBase(ctx, check)
		if err != nil {
			return "", err
		}
		own = slices.DeleteFunc(own, func(file string) bool {
			return before.Trouble != "" || slices.Contains(before.Findings, lint.Finding{Path: file, Message: Unformatted})
		})
		if err := ws.format(ctx, check, own, formatted); err != nil {
			return "", err
		}
	}
	return w.Edit(ctx, tree, slices.Collect(maps.Values(formatted)))
}

// format ignores how the formatter ends: its gate reports a file that it cannot read.
func (ws *Workspace) format(ctx context.Context, check lint.Check, files []string, formatted map[string]git.Entry) error {
	if len(files) == 0 {
		return nil
	}
	ws.bench.Trace("format", check.Typed())
	_, rewritten, err := ws.check(ctx, check, files)
	for _, change := range rewritten {
		if slices.Contains(files, change.Path) {
			formatted[change.Path] = change.New
		}
	}
	return err
}
