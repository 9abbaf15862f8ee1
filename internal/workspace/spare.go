package workspace

import (
	"context"
	"errors"
	"slices"
	"strings"

	"proofmill/internal/git"
	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/seal"
	"proofmill/internal/trees"
)

// spare is a checkout's files, sealed before anything ran in them. When its workspace closes, all that
// has changed since is removed, and the next workspace has only that to write. The box is never used again.
type spare struct {
	worktree *git.Worktree
	seal     *seal.Seal
	// tree is what was sealed.
	tree *trees.Tree
	// packages names the set-up whose result is sealed too. It is empty if there is none.
	packages string
}

// checkOut fills a new workspace. Packages names the set-up whose result may be left in it.
func (ws *Workspace) checkOut(ctx context.Context, commit string, v *trees.Tree, packages string) (err error) {
	p, dir := ws.pool, ws.Box.Host(sandbox.Checkout)
	// What writes the cache has seen nothing but the base.
	if !ws.keepsCache {
		ws.spare = p.takeSpare(v, packages)
	}
	if s := ws.spare; s != nil {
		ws.worktree = s.worktree
		if s.packages != packages {
			s.packages, err = "", s.seal.DropExtras(s.worktree.Dir())
		}
		return errors.Join(err, s.worktree.Reopen(ctx, commit, dir))
	}
	if ws.worktree, err = p.Repo.Checkout(ctx, commit, dir); err != nil {
		return err
	}
	changedOwner, err := ws.Box.HandOverCheckout()
	if changedOwner && err == nil {
		err = ws.worktree.Refresh(ctx)
	}
	// A file that is used again keeps its time, and so would look older than what another base has built since.
	if err != nil || !ws.worktree.Plain() || v.BuildsByMtime {
		return err
	}
	if sealed, unsealed := seal.New(dir, func(file string) bool { return !inGitFolder(file) }); unsealed == nil && ws.worktree.Remember() == nil {
		ws.spare = &spare{worktree: ws.worktree, seal: sealed, tree: v}
	}
	return nil
}

func inGitFolder(file string) bool { return file == ".git" || strings.HasPrefix(file, ".git/") }

// takeSpare prefers a spare that has the packages.
func (p *Pool) takeSpare(v *trees.Tree, packages string) *spare {
	p.mu.Lock()
	defer p.mu.Unlock()
	suits := func(s *spare) bool { return !v.BuildsByMtime && sameAttributes(s.tree, v) }
	i := slices.IndexFunc(p.spares, func(s *spare) bool { return s.packages == packages && suits(s) })
	if i < 0 {
		i = slices.IndexFunc(p.spares, suits)
	}
	if i < 0 {
		return nil
	}
	s := p.spares[i]
	p.spares = slices.Delete(p.spares, i, i+1)
	return s
}

// sameAttributes reports whether two trees write a file that they share with the same bytes.
func sameAttributes(a, b *trees.Tree) bool { return slices.Equal(a.Attributes, b.Attributes) }

func (ws *Workspace) hasPackages(packages string) bool {
	return packages != "" && ws.spare != nil && ws.spare.packages == packages
}

// sealPackages adds to the seal the packages that a set-up has just put in place. If that fails, the files are not used again.
func (ws *Workspace) sealPackages(v *trees.Tree, all installs) {
	s := ws.spare
	if s == nil || ws.used || all.packages() == "" {
		return
	}
	s.packages = all.packages()
	builds, folders := all.builds(), map[string]bool{}
	for _, install := range all {
		folders[install.Cache.Folder] = install.archive != "" || folders[install.Cache.Folder]
	}
	made := func(file string) bool {
		_, tracked := v.Entries[file]
		installed := slices.ContainsFunc(strings.Split(file, "/"), func(name string) bool { return folders[name] })
		return !tracked && !inGitFolder(file) && (installed || builds && !v.HasFolder(file))
	}
	if s.seal.Extend(s.worktree.Dir(), made) != nil {
		ws.spare = nil
	}
}

func inFolderNamed(file, name string) bool { return strings.Contains("/"+file+"/", "/"+name+"/") }

// shelve keeps the files for a later workspace. Whatever goes wrong, they go with the box.
func (ws *Workspace) shelve() {
	s := ws.spare
	ws.spare = nil
	if s == nil || !s.worktree.Plain() {
		return
	}
	whole, err := s.seal.Restore(s.worktree.Dir())
	if err != nil || s.worktree.Shelve() != nil {
		return
	}
	if !whole {
		s.packages = ""
	}
	ws.pool.mu.Lock()
	defer ws.pool.mu.Unlock()
	ws.pool.spares = append(ws.pool.spares, s)
}
