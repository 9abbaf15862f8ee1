package junit

import (
	"path"
	"strings"

	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// Files finds a test's file from its class, since few reports name the file.
type Files struct {
	root string
	// byName is by path, and by each dotted tail of the path without its extension.
	byName map[string]string
}

// NewFiles indexes a checkout's files.
func NewFiles(site testcmd.Site) Files {
	f := Files{root: site.Root + "/", byName: map[string]string{}}
	for _, file := range site.Files {
		f.byName[file] = file
		if !mayHoldTests(file) {
			continue
		}
		parts := strings.Split(strings.TrimSuffix(file, path.Ext(file)), "/")
		for i := range parts {
			f.byName[strings.Join(parts[i:], ".")] = file
		}
		f.byName[path.Base(file)] = file
	}
	return f
}

func mayHoldTests(file string) bool {
	lower := strings.ToLower(file)
	return strings.Contains(lower, "test") || strings.Contains(lower, "spec") || layout.Tests.Has(file)
}

// Guess returns a test's file, or "".
func (f Files) Guess(t testresult.Test) string {
	if file := f.byName[path.Clean(strings.TrimPrefix(t.File, f.root))]; file != "" {
		return file
	}
	for class := strings.TrimPrefix(t.Suite, f.root); ; class = strings.TrimSuffix(class, path.Ext(class)) {
		if file := f.byName[class]; file != "" || path.Ext(class) == "" {
			return file
		}
	}
}
