// Package registry gathers where a set-up may get packages.
//
// It knows no package manager: each is described to it as data. Their answers come
// from the operator's own tools, run outside any checkout so that a repository cannot
// choose them, and no credential of those tools is ever passed on.
package registry

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
)

// Manager describes the package managers that share one kind of registry.
type Manager struct {
	// Kind is its name in the operator's config.
	Kind string
	// Files are the names of files that make a checkout use the manager.
	Files []string
	// Words are the programs that make a command use the manager.
	Words []string
	// Installed is the name of the folders that hold its packages, whose files do not count.
	Installed string
	// Ask returns what the operator's tools are set to use.
	Ask func(context.Context) Settings
	// Check finds what is wrong with a private registry. It is nil if the manager can have none.
	Check func(Private) error
	// Add points the tools to a private registry.
	Add func(*Settings, Private)
	// Inspect, if set, sees the content of each of its Files. It must allow no host: a repository wrote them.
	Inspect func(s *Settings, content []byte)
	// Versions is nil if an agent cannot ask which versions of a package exist.
	Versions *Lookup
}

// Lookup is how a registry's own client lists a package's versions.
type Lookup struct {
	// Client is the program, and Example how a package's name is written.
	Client, Example string
	// Name admits nothing that the client would read as a flag, a path or an address.
	Name *regexp.Regexp
	// Script is given the manager's kind in $kind, and the package in $name.
	Script string
}

// Finder remembers answers, since starting a tool can cost more than the rest of a run.
type Finder struct {
	managers []Manager

	mu      sync.Mutex
	answers map[string]Settings
}

// NewFinder returns a Finder that has asked nothing yet.
func NewFinder(managers []Manager) *Finder {
	return &Finder{managers: managers, answers: map[string]Settings{}}
}

// For returns the settings of the managers that a checkout or a command uses, with the private registries given.
func (f *Finder) For(ctx context.Context, checkout string, argv []string, private []Private) Settings {
	files := f.shallowFiles(checkout)
	words := strings.FieldsFunc(strings.Join(argv, " "), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	var all Settings
	for _, m := range f.managers {
		own := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !slices.Contains(m.Files, path.Base(file)) })
		if len(own) == 0 && !slices.ContainsFunc(m.Words, func(word string) bool { return slices.Contains(words, word) }) {
			continue
		}
		all.merge(f.answer(ctx, m))
		for _, p := range private {
			if p.Kind == m.Kind {
				m.Add(&all, p)
			}
		}
		if m.Inspect != nil {
			for _, file := range own {
				m.Inspect(&all, readHostile(checkout, file))
			}
		}
	}
	return all
}

func (f *Finder) answer(ctx context.Context, m Manager) Settings {
	f.mu.Lock()
	defer f.mu.Unlock()
	key := m.Kind + ":" + strings.Join(programsOf(ctx), ":")
	if s, ok := f.answers[key]; ok {
		return s
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	s := m.Ask(ctx)
	if ctx.Err() == nil {
		f.answers[key] = s
	}
	return s
}

// shallowFiles lists the regular files near the top of a checkout, where manifests are.
func (f *Finder) shallowFiles(checkout string) (files []string) {
	const maxDepth = 3
	_ = fs.WalkDir(os.DirFS(checkout), ".", func(name string, entry fs.DirEntry, err error) error { // unreadable parts name no tool
		switch {
		case err != nil || name == ".":
		case entry.IsDir() && (entry.Name()[0] == '.' || f.isInstalled(entry.Name()) || strings.Count(name, "/") >= maxDepth):
			return fs.SkipDir
		case !entry.IsDir():
			files = append(files, name)
		}
		return nil
	})
	return files
}

func (f *Finder) isInstalled(folder string) bool {
	return slices.ContainsFunc(f.managers, func(m Manager) bool { return m.Installed == folder })
}

// readHostile follows no link out of the checkout, and gives nothing for a pipe or a huge file.
func readHostile(checkout, name string) []byte {
	const maxSize = 32 << 20
	root, err := os.OpenRoot(checkout)
	if err != nil {
		return nil
	}
	defer root.Close()
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxSize {
		return nil
	}
	content, _ := root.ReadFile(name) // its package manager will complain
	return content
}

// Output runs one of the operator's tools. It is empty when the tool is missing or fails.
func Output(ctx context.Context, env []string, argv ...string) string {
	program, err := LookPath(ctx, argv[0])
	if err != nil {
		return ""
	}
	cmd := exec.CommandContext(ctx, program, argv[1:]...)
	cmd.Dir = "/"
	searchPath := append([]string{os.Getenv("PATH")}, programsOf(ctx)...)
	cmd.Env = slices.Concat(os.Environ(), []string{"PATH=" + strings.Join(searchPath, ":")}, env)
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}
