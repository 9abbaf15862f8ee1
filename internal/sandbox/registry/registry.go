// Package registry asks the operator's toolchains where they get packages.
//
// No registry is named here: each answer comes from the tool, run outside any
// checkout so that a repository cannot choose it. Credentials are never passed on.
package registry

import (
	"context"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
)

// Settings let set-up use the same sources as the operator.
type Settings struct {
	Hosts []string // to allow
	Env   []string // to set
	Dirs  []string // local package folders, to show
}

// tool is asked when the checkout has one of its files, or the command one of its words.
type tool struct {
	files, words []string
	ask          func(context.Context) Settings
}

var tools = []tool{
	{[]string{"go.mod", "go.work"}, []string{"go"}, askGo},
	{[]string{"package.json"}, []string{"npm", "npx", "pnpm", "yarn", "corepack"}, askNPM},
	{[]string{"yarn.lock"}, []string{"yarn"}, askYarn},
	{[]string{"pyproject.toml", "setup.py", "requirements.txt"}, []string{"pip", "pip3", "uv", "poetry"}, askPip},
	{[]string{"Cargo.toml"}, []string{"cargo"}, askCargo},
}

// Finder remembers answers, since starting a tool can cost more than the rest of a run.
type Finder struct {
	mu      sync.Mutex
	answers map[int]Settings
}

// NewFinder returns a Finder that has asked nothing yet.
func NewFinder() *Finder { return &Finder{answers: map[int]Settings{}} }

// For returns the settings of the toolchains that a checkout or a command uses.
func (f *Finder) For(ctx context.Context, checkout string, argv []string) Settings {
	files := fileNames(checkout)
	words := strings.FieldsFunc(strings.Join(argv, " "), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	var all Settings
	for i, t := range tools {
		if slices.ContainsFunc(t.files, func(name string) bool { return files[name] }) ||
			slices.ContainsFunc(t.words, func(word string) bool { return slices.Contains(words, word) }) {
			s := f.answer(ctx, i)
			all = Settings{append(all.Hosts, s.Hosts...), append(all.Env, s.Env...), append(all.Dirs, s.Dirs...)}
		}
	}
	return all
}

func (f *Finder) answer(ctx context.Context, i int) Settings {
	f.mu.Lock()
	defer f.mu.Unlock()
	if s, ok := f.answers[i]; ok {
		return s
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	s := tools[i].ask(ctx)
	if ctx.Err() == nil {
		f.answers[i] = s
	}
	return s
}

func fileNames(checkout string) map[string]bool {
	const maxDepth = 3
	names := map[string]bool{}
	_ = fs.WalkDir(os.DirFS(checkout), ".", func(name string, entry fs.DirEntry, err error) error { // unreadable parts name no tool
		base := path.Base(name)
		if err == nil && entry.IsDir() && name != "." && (base[0] == '.' || base == "node_modules" || strings.Count(name, "/") >= maxDepth) {
			return fs.SkipDir
		}
		names[base] = true
		return nil
	})
	return names
}

// output is empty when the tool is missing or fails.
func output(ctx context.Context, env []string, argv ...string) string {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = "/"
	cmd.Env = append(os.Environ(), env...)
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}

// allow notes where a source is, and returns it without credentials.
func (s *Settings) allow(source string) string {
	u, err := url.Parse(source)
	switch {
	case err != nil:
		return ""
	case u.Host != "":
		s.Hosts = append(s.Hosts, u.Host)
	case path.IsAbs(u.Path):
		s.Dirs = append(s.Dirs, u.Path)
	}
	u.User, u.RawQuery = nil, ""
	return u.String()
}

func (s *Settings) set(value string, names ...string) {
	for _, name := range names {
		if value != "" {
			s.Env = append(s.Env, name+"="+value)
		}
	}
}
