package workspace

import (
	"context"
	"errors"
	"io"
	"os"
	"path"
	"sync"

	"proofmill/internal/sandbox"
)

// borrowedArchive is where a box keeps such a copy, in its IO folder.
const borrowedArchive = "packages/copy.tar"

// changeArchive is a copy of what a change's own install left. No change may write the cache,
// so it lasts only as long as the pool, and only the gates' checkouts get it.
type changeArchive struct {
	sync.Mutex
	// file is nil until there is a copy. It has no name, so it goes with the process at the latest.
	file *os.File
	size int64
}

// ForgetChangeInstalls drops the copies of what changes installed, which may hold anything that stood beside their manifests.
func (p *Pool) ForgetChangeInstalls() {
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.changeArchives)
}

// borrowOrInstall runs a change's install once, however many checkouts need it.
func (ws *Workspace) borrowOrInstall(ctx context.Context, install install, all installs) (copied bool, err error) {
	p := ws.pool
	p.mu.Lock()
	if p.changeArchives[install.archive] == nil {
		p.changeArchives[install.archive] = &changeArchive{}
	}
	kept := p.changeArchives[install.archive]
	p.mu.Unlock()
	kept.Lock()
	defer kept.Unlock()
	defer func() { err = errors.Join(err, ws.Box.Clear(sandbox.IO)) }()
	inside := path.Join(ws.Box.Inside(sandbox.IO), borrowedArchive)
	if kept.file != nil {
		if err := ws.Box.CopyIn(sandbox.IO, borrowedArchive, io.NewSectionReader(kept.file, 0, kept.size)); err != nil {
			return false, err
		}
		ws.borrowed = true
		if copied, err = ws.unpack(ctx, install, inside); copied || err != nil {
			return copied, err
		}
	}
	if err := ws.runSetup(ctx, install); err != nil {
		return false, err
	}
	if packed, err := ws.pack(ctx, install, all, inside); !packed || err != nil {
		return false, err
	}
	kept.file, kept.size, _ = ws.Box.CopyOut(sandbox.IO, borrowedArchive) // without a copy, later set-ups are only slower
	return false, nil
}
