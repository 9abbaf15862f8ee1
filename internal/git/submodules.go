package git

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"proofmill/forge"
)

// ErrDenied means that the forge does not show a repository to these credentials, or has none of that name.
var ErrDenied = errors.New("the forge does not show it")

// Submodule is a commit of another repository, in a folder of this one.
type Submodule struct {
	Path, Commit string
	// Name and URL are empty if .gitmodules does not list it.
	Name, URL string
}

// Submodules lists the submodules of a commit or tree.
func (r *Repo) Submodules(ctx context.Context, rev string) ([]Submodule, error) {
	entries, err := r.Files(ctx, rev)
	var found []Submodule
	for _, entry := range entries {
		if entry.Mode == ModeSubmodule {
			found = append(found, Submodule{Path: entry.Path, Commit: entry.Blob})
		}
	}
	if len(found) == 0 {
		return nil, err
	}
	// A file that is missing or malformed lists none.
	listing, _ := r.git().run(ctx, "config", "--no-includes", "--null", "--blob", rev+":.gitmodules", "--list")
	names, addresses := readGitmodules(listing)
	for i, module := range found {
		name := names[module.Path]
		if filepath.IsLocal(name) && path.Clean(name) != "." { // it names a folder
			found[i].Name, found[i].URL = name, addresses[name]
		}
	}
	return found, ctx.Err()
}

func readGitmodules(listing string) (namesByPath, addressesByName map[string]string) {
	namesByPath, addressesByName = map[string]string{}, map[string]string{}
	for _, setting := range splitNUL(listing) {
		key, value, _ := strings.Cut(strings.TrimPrefix(setting, "submodule."), "\n")
		if name, isPath := strings.CutSuffix(key, ".path"); isPath {
			namesByPath[path.Clean(value)] = name
		} else if name, isURL := strings.CutSuffix(key, ".url"); isURL {
			addressesByName[name] = value
		}
	}
	return namesByPath, addressesByName
}

var (
	repositoryName = regexp.MustCompile(`^\w[\w.-]*/\.?[\w-][\w.-]*$`)
	scpAddress     = regexp.MustCompile(`^([^/:]+):([^/].*)$`)
)

// Sibling returns the "owner/name" that a submodule's address means on the forge that
// serves parent, a clone URL, and the clone URL for it. For any other place, ok is false.
func Sibling(parent, address string) (name, clone string, ok bool) {
	home, err := url.Parse(parent)
	if err != nil || home.Host == "" {
		return "", "", false
	}
	root := path.Dir(path.Dir(home.Path)) // a forge may be served below a path
	place := path.Join(home.Path, address)
	if !strings.HasPrefix(address, "./") && !strings.HasPrefix(address, "../") {
		target, err := url.Parse(scpAddress.ReplaceAllString(address, "ssh://$1/$2"))
		if err != nil || !strings.EqualFold(target.Hostname(), home.Hostname()) {
			return "", "", false
		}
		place = path.Clean(target.Path)
	}
	name = strings.TrimPrefix(place, strings.TrimSuffix(root, "/")+"/")
	name = strings.TrimSuffix(strings.TrimPrefix(name, "/"), ".git")
	if !repositoryName.MatchString(name) {
		return "", "", false
	}
	home.Path, home.RawPath = path.Join(root, name)+".git", ""
	return name, home.String(), true
}

// Module is the mirror of a submodule, where a clone would keep it.
func (m Mirror) Module(name string) Mirror {
	return Mirror{Dir: filepath.Join(m.Dir, "modules", url.PathEscape(name))}
}

// Holds reports whether the mirror has a commit.
func (m Mirror) Holds(ctx context.Context, commit string) bool {
	return (&Repo{dir: m.Dir}).Has(ctx, commit)
}

var denial = regexp.MustCompile(`(?i)could not read username|authentication failed|repository '.*' not found|returned error: (30\d|40[134])`)

// FetchCommit fetches a commit unless the mirror has it. A refusal is ErrDenied, and a missing commit ErrNoBranch.
func (m Mirror) FetchCommit(ctx context.Context, from forge.Remote, commit string) error {
	if m.Holds(ctx, commit) {
		return nil
	}
	_, err := m.FetchRef(ctx, from, commit)
	if err != nil && denial.MatchString(err.Error()) {
		return ErrDenied
	}
	if err != nil && strings.Contains(err.Error(), "unadvertised object") { // an old server hands out only branches
		err = m.fetchBranches(ctx, from)
	}
	if err == nil && !m.Holds(ctx, commit) {
		return ErrNoBranch
	}
	return err
}

func (m Mirror) fetchBranches(ctx context.Context, from forge.Remote) error {
	unlock, err := m.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err := m.fetch(ctx, from, "+refs/heads/*:refs/heads/*"); err != nil {
		return explainRemote(from, err)
	}
	return nil
}

// Dedicate empties the mirror if it was filled from another source, so that what was
// fetched under a grant is not served once the grant is gone.
func (m Mirror) Dedicate(source string) error {
	note := filepath.Join(m.Dir, "source")
	before, _ := os.ReadFile(note) // a new mirror has none
	if string(before) == source {
		return nil
	}
	if len(before) > 0 {
		if err := os.RemoveAll(m.Dir); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(m.Dir, 0o755); err != nil {
		return err
	}
	return os.WriteFile(note, []byte(source), 0o644)
}

// Module opens a submodule from what was fetched. It is nil if the commit is not there.
func (r *Repo) Module(ctx context.Context, module Submodule) (*Repo, error) {
	for _, name := range []string{url.PathEscape(module.Name), module.Name} {
		objects := filepath.Join(r.fetched(), "modules", name, "objects")
		if module.Name == "" || !isDir(objects) {
			continue
		}
		// The submodule's own git folder is not used, since a user's may name programs to run.
		dir, err := os.MkdirTemp(r.dir, "module")
		if err != nil {
			return nil, err
		}
		repo, err := NewRepo(dir, objects)
		if err != nil || repo.Has(ctx, module.Commit) {
			return repo, err
		}
	}
	return nil, nil
}

// showSubmodules fills the folder of each submodule that was fetched, and empties those that are gone.
func (w *Worktree) showSubmodules(ctx context.Context, rev string) error {
	if !isDir(filepath.Join(w.repo.fetched(), "modules")) {
		return nil
	}
	modules, err := w.repo.Submodules(ctx, rev)
	if err != nil {
		return err
	}
	shown := map[Submodule]*Worktree{}
	for _, module := range modules {
		inner, err := w.showSubmodule(ctx, module)
		if err != nil {
			return fmt.Errorf("check out the submodule %s: %w", module.Path, err)
		}
		if inner != nil {
			shown[module] = inner
		}
	}
	w.modules = shown
	return nil
}

func (w *Worktree) showSubmodule(ctx context.Context, module Submodule) (*Worktree, error) {
	dir := filepath.Join(w.dir, module.Path)
	if !w.leadsStraightTo(module.Path) {
		return nil, errors.New("a link is in its place")
	}
	inner := w.modules[module]
	if inner == nil {
		repo, err := w.repo.Module(ctx, module)
		if repo == nil || err != nil {
			return nil, err
		}
		inner = &Worktree{repo: repo, dir: dir, index: filepath.Join(repo.dir, "index")}
	}
	return inner, inner.Switch(ctx, module.Commit)
}

// hideSubmodules removes the submodules that rev does not have, which git would leave in the way.
func (w *Worktree) hideSubmodules(ctx context.Context, rev string) error {
	if len(w.modules) == 0 {
		return nil
	}
	wanted, err := w.repo.Submodules(ctx, rev)
	for module := range w.modules {
		if !slices.Contains(wanted, module) && w.leadsStraightTo(module.Path) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(w.dir, module.Path)))
		}
	}
	return err
}
