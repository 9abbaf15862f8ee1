package brief

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// ReadFolder returns the briefs in a folder by file name, and what is wrong with the files that it left out.
func ReadFolder(dir string) ([]Brief, error) {
	entries, err := os.ReadDir(dir)
	problems := []error{err}
	var briefs []Brief
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		if entry.IsDir() || filepath.Ext(name) != ".md" || name == "readme.md" || strings.HasPrefix(name, ".") {
			continue
		}
		read, err := Read(filepath.Join(dir, entry.Name()))
		problems = append(problems, err)
		if err == nil {
			briefs = append(briefs, read)
		}
	}
	return briefs, errors.Join(problems...)
}

// Find returns the brief that a depends_on entry names, by its change or its file.
func Find(briefs []Brief, name string) (Brief, bool) {
	bare := func(file string) string { return Slug(strings.TrimSuffix(strings.ToLower(filepath.Base(file)), ".md")) }
	for _, candidate := range briefs {
		if Slug(candidate.Change) == bare(name) || bare(candidate.Path) == bare(name) {
			return candidate, true
		}
	}
	return Brief{}, false
}
