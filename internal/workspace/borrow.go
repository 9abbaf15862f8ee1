package workspace

import (
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"sync"

	"proofmill/internal/lang/shell"
	"proofmill/internal/sandbox"
	"proofmill/internal/trees"
)

// The places, in a box's IO folder, of the copies of what an install left in the checkout and in the cache.
const (
	packagesCopy  = "packages/copy.tar"
	downloadsCopy = "downloads/copy.tar"
	// installStart is a file that is older than all that the install writes.
	installStart = "downloads/start"
)

// changeInstall has the copies of what a change's own install left. No change may write the cache,
// so they last only as long as the pool, and only the gates' checkouts get them.
type changeInstall struct {
	sync.Mutex
	// copies are by their places. The map is nil until the install has worked.
	copies map[string]*io.SectionReader
}

// ForgetChangeInstalls drops the copies of what changes installed, which may hold anything that stood beside their manifests.
func (p *Pool) ForgetChangeInstalls() {
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.changeInstalls)
}

func (p *Pool) changeInstallOf(install install) *changeInstall {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := install.ID() + install.inputs
	if p.changeInstalls[key] == nil {
		p.changeInstalls[key] = &changeInstall{}
	}
	return p.changeInstalls[key]
}

// installInPlace runs an install that leaves no packages to copy. With a change's own manifests, it downloads them once for all the gates.
func (ws *Workspace) installInPlace(ctx context.Context, v *trees.Tree, own install, all installs) error {
	ofBase, err := ws.pool.installsOf(ctx, ws.pool.BaseTree())
	if err != nil {
		return err
	}
	unchanged := slices.ContainsFunc(ofBase, func(base install) bool { return base.inputs == own.inputs })
	// A set-up that builds may put one tree's code into the cache.
	if unchanged || own.archive != "" || !ws.forGates || ws.keepsCache || v.SetupBuilds {
		return ws.runSetup(ctx, own)
	}
	_, err = ws.borrowOrInstall(ctx, own, all)
	return err
}

// borrowOrInstall does the work of a change's install once, however many checkouts need it.
func (ws *Workspace) borrowOrInstall(ctx context.Context, install install, all installs) (copied bool, err error) {
	kept := ws.pool.changeInstallOf(install)
	kept.Lock()
	if kept.copies == nil {
		defer kept.Unlock()
		kept.copies, err = ws.installAndCopy(ctx, install, all)
		return false, errors.Join(err, ws.Box.Clear(sandbox.IO))
	}
	kept.Unlock()
	copied, err = ws.unpackCopies(ctx, install, kept.copies)
	if err = errors.Join(err, ws.Box.Clear(sandbox.IO)); copied || err != nil {
		return copied, err
	}
	return false, ws.runSetup(ctx, install)
}

// unpackCopies reports whether the packages are in place, so that the install need not run.
func (ws *Workspace) unpackCopies(ctx context.Context, install install, copies map[string]*io.SectionReader) (bool, error) {
	for place, archive := range copies {
		if err := ws.Box.CopyIn(sandbox.IO, place, io.NewSectionReader(archive, 0, archive.Size())); err != nil {
			return false, err
		}
	}
	ws.borrowed = true
	if copies[downloadsCopy] != nil {
		if unpacked, err := ws.inCache(ctx, "tar xf "+shell.Quote(ws.inIO(downloadsCopy))); !unpacked || err != nil {
			return false, err
		}
	}
	if copies[packagesCopy] == nil {
		return false, nil
	}
	return ws.unpack(ctx, install, ws.inIO(packagesCopy))
}

// installAndCopy returns no copies if one cannot be made. Later set-ups are then only slower.
func (ws *Workspace) installAndCopy(ctx context.Context, install install, all installs) (map[string]*io.SectionReader, error) {
	if err := ws.Box.WriteFile(sandbox.IO, installStart, nil); err != nil {
		return nil, err
	}
	if err := ws.runSetup(ctx, install); err != nil {
		return nil, err
	}
	packers := map[string]func() (bool, error){}
	if install.archive != "" {
		packers[packagesCopy] = func() (bool, error) { return ws.pack(ctx, install, all, ws.inIO(packagesCopy)) }
	}
	if !install.Cache.Portable {
		list := "find . -mindepth 1 -cnewer " + shell.Quote(ws.inIO(installStart)) + " -print0"
		packers[downloadsCopy] = func() (bool, error) {
			return ws.inCache(ctx, list+" | tar cf "+shell.Quote(ws.inIO(downloadsCopy))+" --no-recursion --null -T -")
		}
	}
	copies := map[string]*io.SectionReader{}
	for place, pack := range packers {
		if packed, err := pack(); !packed || err != nil {
			return map[string]*io.SectionReader{}, err
		}
		file, size, err := ws.Box.CopyOut(sandbox.IO, place)
		if err != nil {
			return map[string]*io.SectionReader{}, nil
		}
		copies[place] = io.NewSectionReader(file, 0, size)
	}
	return copies, nil
}

func (ws *Workspace) inIO(name string) string { return path.Join(ws.Box.Inside(sandbox.IO), name) }

func (ws *Workspace) inCache(ctx context.Context, script string) (passed bool, err error) {
	outcome, err := ws.Run(ctx, Script{Run: shell.InFolder(ws.Box.Inside(sandbox.Cache), script)}, nil, &Log{})
	return outcome.ExitCode == 0, err
}
