package workspace

import (
	"context"
	"errors"
	"slices"

	"proofmill/internal/lang"
	"proofmill/internal/lang/all"
	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/cache"
)

// missingLibraries lists the standard libraries that the repository's cache has never held.
func (p *Pool) missingLibraries() []lang.Library {
	return slices.DeleteFunc(slices.Clone(p.BaseTree().Libraries), func(library lang.Library) bool {
		return p.Cache == "" || p.Libraries == "" || cache.Store(p.Cache).Has(library.Folder)
	})
}

// borrow copies a compiled standard library from the cache that all repositories share, once that has the parts which the base needs.
// Only their names come from the repository: the box that writes the shared cache holds none of its files or settings.
func (ws *Workspace) borrow(ctx context.Context, library lang.Library) (err error) {
	p := ws.pool
	listed, err := ws.Run(ctx, Script{Run: library.List}, nil, &Log{})
	if err != nil {
		return err
	}
	box, err := p.Sandbox.Open(sandbox.Layout{Cache: p.Libraries, KeepCache: true})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, box.Close()) }()
	if err := box.WriteFile(sandbox.Checkout, "wanted", []byte(listed.log)); err != nil {
		return err
	}
	own := &Workspace{Box: box, Env: all.Languages.Env(box.Inside(sandbox.Cache)), pool: p}
	if _, err := own.Run(ctx, Script{Run: library.Build}, nil, &Log{}); err != nil {
		return err
	}
	if err := box.Close(); err != nil {
		return err
	}
	_ = ws.Box.SeedCache(cache.Store(p.Libraries), library.Folder) // the base's own run compiles what is missing
	return nil
}
