package testrun

import (
	"context"
	"errors"
	"slices"

	"proofmill/internal/lang"
	"proofmill/internal/lang/all"
	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/cache"
)

// lackingLibraries lists the standard libraries that the repository's cache has never held.
func (w *Workbench) lackingLibraries() []lang.Library {
	return slices.DeleteFunc(slices.Clone(w.base.Libraries), func(library lang.Library) bool {
		return w.Cache == "" || w.Libraries == "" || cache.Store(w.Cache).Has(library.Folder)
	})
}

// borrow copies a compiled standard library from the cache that all repositories share, once that has the parts which the base needs.
// Only their names come from the repository: the box that writes the shared cache holds none of its files or settings.
func (ws *Workspace) borrow(ctx context.Context, library lang.Library) (err error) {
	w := ws.bench
	listed, err := ws.run(ctx, Script{Run: library.List}, nil, &log{})
	if err != nil {
		return err
	}
	box, err := w.Sandbox.Open(sandbox.Layout{Cache: w.Libraries, KeepCache: true})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, box.Close()) }()
	if err := box.WriteFile(sandbox.Checkout, "wanted", []byte(listed.log)); err != nil {
		return err
	}
	own := &Workspace{Box: box, Env: all.Languages.Env(box.Inside(sandbox.Cache)), bench: w}
	if _, err := own.run(ctx, Script{Run: library.Build}, nil, &log{}); err != nil {
		return err
	}
	if err := box.Close(); err != nil {
		return err
	}
	_ = ws.Box.SeedCache(cache.Store(w.Libraries), library.Folder) // the base's own run compiles what is missing
	return nil
}
