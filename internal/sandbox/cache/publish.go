package cache

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"proofmill/internal/sandbox/hostfs"
)

// Writes is what one writer leaves.
type Writes struct {
	// Dir is the upper layer of an overlay, or a folder that started empty or as a copy.
	Dir string
	// CopyOf is the generation that Dir started as a copy of, if any.
	CopyOf string
}

// Publish makes a new generation of the newest one and a writer's files, which it moves away. The result is kept within limit bytes.
func (s Store) Publish(writes Writes, limit int64) error {
	if entries, err := os.ReadDir(writes.Dir); len(entries) == 0 {
		return err
	}
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	whole, err := hostfs.Lock(string(s), syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer func() { _ = whole.Close() }()
	number, draft := s.newest(), s.path("draft")
	if err = s.sweep(); err == nil {
		err = s.writeDraft(draft, number, writes)
	}
	if err == nil {
		err = evict(draft, limit)
	}
	if err == nil {
		err = os.Rename(draft, s.generation(number+1))
	}
	return errors.Join(err, s.sweep())
}

func (s Store) writeDraft(draft string, newest int, writes Writes) error {
	previous := s.generation(newest)
	if newest == 0 || writes.CopyOf == previous {
		return bringIn(writes.Dir, draft)
	}
	layer := s.path("layer")
	if err := bringIn(writes.Dir, layer); err != nil {
		return err
	}
	start := move
	if inUse(previous) {
		start = linkTree
	}
	if err := start(previous, draft); err != nil {
		return err
	}
	return applyLayer(layer, draft)
}

// bringIn moves a writer's folder into the store, which may be on another file system.
func bringIn(from, to string) error {
	err := move(from, to)
	if errors.Is(err, syscall.EXDEV) {
		err = exec.Command("cp", "-RPp", from, to).Run()
	}
	if err != nil {
		return err
	}
	return os.Chmod(to, 0o755)
}

// evict removes whole top-level entries, the largest first. Each is one
// tool's, and only that tool could tell which of its files belong together.
func evict(dir string, limit int64) error {
	entries, err := os.ReadDir(dir)
	sizes, total := map[string]int64{}, int64(0)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		sizes[path] = hostfs.DiskUsage(path)
		total += sizes[path]
	}
	if total <= limit {
		return err
	}
	for _, path := range slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Compare(sizes[b], sizes[a]) }) {
		if total <= limit/4*3 { // some slack, or the next set-up would evict again
			break
		}
		err = errors.Join(err, hostfs.RemoveTree(path))
		total -= sizes[path]
	}
	return err
}
