package trees

import (
	"path"
	"slices"

	"proofmill/internal/config"
)

// InScope reports whether some globs allow a path to change. They bring with
// them the generated files, and the lockfile of any manifest that they cover.
func (r *Reader) InScope(writes []string, file string) bool {
	paths := r.Paths()
	if r.options.Config.IsProtected(file) {
		return false
	}
	if config.Matches(writes, file) || paths.IsGenerated(file) {
		return true
	}
	kind, locks := paths.LockfileKind(file)
	if !locks {
		return false
	}
	if config.Matches(writes, path.Join(path.Dir(file), kind.Manifest)) {
		return true
	}
	// A workspace has one lockfile, above its members' manifests, which may be new.
	if _, kept := r.base.Entries[file]; !kept {
		return false
	}
	return slices.ContainsFunc(writes, func(pattern string) bool {
		return paths.Locks(file, pattern) || path.Base(pattern) == "**" && paths.Locks(file, path.Join(pattern, kind.Manifest))
	})
}
