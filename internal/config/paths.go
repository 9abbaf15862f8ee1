package config

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

var alwaysProtected = []string{".proofmill/**", ".github/workflows/**", ".gitea/workflows/**", ".forgejo/workflows/**"}

// Matches reports whether any pattern covers a path from the repository's
// root. A pattern that names a folder covers what is in it.
func Matches(patterns []string, file string) bool {
	for _, pattern := range patterns {
		pattern = strings.TrimPrefix(path.Clean(pattern), "/")
		// Names such as app/[id]/page.tsx are paths before they are globs.
		if pattern == file || strings.HasPrefix(file, pattern+"/") || doublestar.MatchUnvalidated(pattern, file) {
			return true
		}
	}
	return false
}

// IsProtected reports whether no plan may write a path. Case is ignored,
// because it is on the file systems of many who will check the branch out.
func (c Config) IsProtected(file string) bool {
	for _, patterns := range [][]string{alwaysProtected, c.Protected} {
		for _, pattern := range patterns {
			if Matches([]string{strings.ToLower(pattern)}, strings.ToLower(file)) {
				return true
			}
		}
	}
	return false
}
