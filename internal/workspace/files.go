package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"proofmill/internal/config"
	"proofmill/internal/lang"
	"proofmill/internal/sandbox"
)

// MaxReport is the largest report or test file that is read back from a box.
const MaxReport = 64 << 20

// ReadFile reads a report that a command left in the checkout.
func (ws *Workspace) ReadFile(name string) ([]byte, error) {
	return ws.Box.ReadFile(sandbox.Checkout, name, MaxReport)
}

// Glob lists the checkout's files that match a pattern, without following links.
func (ws *Workspace) Glob(pattern string) []string {
	root, err := os.OpenRoot(ws.Box.Host(sandbox.Checkout))
	if err != nil {
		return nil
	}
	defer func() { _ = root.Close() }()
	var files []string
	pattern = path.Clean(pattern)
	top, _ := doublestar.SplitPattern(pattern)
	// A last part with no star may name a folder.
	shallow := strings.Contains(path.Base(pattern), "*") && !strings.Contains(pattern, "**")
	if !strings.ContainsAny(pattern, "*?[{") {
		top = pattern
	}
	tooDeep := func(dir string) bool { return shallow && strings.Count(dir, "/") >= strings.Count(pattern, "/") }
	// A folder that cannot be read holds no report. Only folders are opened, so a pipe cannot block the walk.
	_ = fs.WalkDir(root.FS(), top, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != top && (entry.Name() == ".git" || tooDeep(name) || ws.pool.Paths().IsForeign(name+"/")) {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() && config.Matches([]string{pattern}, name) {
			files = append(files, name)
		}
		return nil
	})
	return files
}

// holdsPackages reports whether a folder is one that only installs or git fill.
func (ws *Workspace) holdsPackages(folder string) bool {
	base := ws.pool.BaseTree()
	fills := func(install lang.Install) bool { return install.Cache.Folder == path.Base(folder) }
	isInstalled := slices.ContainsFunc(base.Installs, fills) || ws.pool.Paths().IsForeign(folder+"/")
	return path.Dir(folder) == ".git" || isInstalled && !base.HasFolder(folder)
}

// Remove deletes the checkout's files that match a pattern, so that a stale report cannot pass for a new one.
func (ws *Workspace) Remove(pattern string) error {
	if pattern == "" {
		return nil
	}
	root, err := os.OpenRoot(ws.Box.Host(sandbox.Checkout))
	if err != nil {
		return err
	}
	for _, name := range ws.Glob(pattern) {
		err = errors.Join(err, root.Remove(name))
	}
	return errors.Join(err, root.Close())
}
