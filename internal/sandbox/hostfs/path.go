package hostfs

import (
	"os"
	"path/filepath"
	"strings"
)

// Resolve makes a path absolute and, if it exists, free of symbolic links.
func Resolve(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// Within reports whether path is dir or lies under it.
func Within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

// Exists follows links.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsDir follows links.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
