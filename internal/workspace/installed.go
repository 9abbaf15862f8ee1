package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"time"

	"proofmill/internal/environment"
	"proofmill/internal/lang/shell"
	"proofmill/internal/sandbox"
	"proofmill/internal/trees"
)

// SetUp installs packages only if there is no copy of them: in the checkout already, or in the archive that the base's set-up left.
func (ws *Workspace) SetUp(ctx context.Context, v *trees.Tree) error {
	if v.Setup == "" {
		return nil
	}
	defer func() { ws.used = true }()
	cached := v.InstallCache()
	archive, err := ws.pool.archiveOf(ctx, v)
	if err != nil {
		return err
	}
	if !ws.hasPackages(archive) {
		unpacked, err := ws.unpack(ctx, v, archive)
		if err != nil {
			return err
		}
		if !unpacked {
			return ws.install(ctx, v, archive)
		}
		ws.sealPackages(v, archive)
	}
	if cached.Then == "" {
		return nil
	}
	return ws.runSetup(ctx, cached.Then)
}

func (ws *Workspace) hasPackages(archive string) bool {
	return archive != "" && ws.spare != nil && ws.spare.packages == archive
}

func (ws *Workspace) install(ctx context.Context, v *trees.Tree, archive string) error {
	cached := v.InstallCache()
	if err := ws.runSetup(ctx, v.Setup); err != nil || archive == "" {
		return err
	}
	if ws.keepsCache || cached.SelfContained && cached.Then == "" {
		ws.sealPackages(v, archive)
	}
	if !ws.keepsCache {
		return nil
	}
	return ws.pack(ctx, v, archive)
}

// Unattended makes tools neither ask questions nor write missing snapshots.
var Unattended = []string{"CI=true"}

func (ws *Workspace) runSetup(ctx context.Context, script string) error {
	ws.pool.Trace("setup", script)
	outcome, err := ws.Run(ctx, Script{Run: script, Env: Unattended, Network: sandbox.Setup}, nil, &Log{})
	if err == nil && outcome.ExitCode != 0 {
		return &SetupError{Output: outcome.Output, Refused: outcome.Refused, Stopped: outcome.Stopped}
	}
	return err
}

// freshFor is how long a copy stands in for an install that no lockfile pins.
const freshFor = 24 * time.Hour

// archiveOf names the archive, in the cache, of a tree's packages. It is empty if set-up must always run.
func (p *Pool) archiveOf(ctx context.Context, v *trees.Tree) (string, error) {
	env, err := p.Environment(ctx, v)
	if err != nil {
		return "", err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, known := p.archives[v.ID]; !known {
		p.archives[v.ID] = p.nameArchive(v, env)
	}
	return p.archives[v.ID], nil
}

// nameArchive names a tree's packages by all that they depend on.
func (p *Pool) nameArchive(v *trees.Tree, env environment.Environment) string {
	cached := v.InstallCache()
	// Without a sandbox, each checkout has a path of its own.
	if p.Cache == "" || cached.Folder == "" || cached.Builds && p.Sandbox.Kind() == sandbox.None {
		return ""
	}
	digest := sha256.New()
	fmt.Fprintln(digest, v.Setup, env, p.Config.Env)
	if cached.Builds {
		fmt.Fprintln(digest, p.tags)
	}
	for _, file := range v.Tree.Files {
		input := cached.Reads(file) && (!cached.Builds || p.Paths().IsSource(file))
		if input || p.Paths().IsManifest(file) || inFolderNamed(file, cached.Folder) {
			fmt.Fprintln(digest, file, v.Entries[file].Blob)
		}
	}
	return fmt.Sprintf("installed/%x.tar", digest.Sum(nil))
}

// unpack reports whether it could put the packages in place.
func (ws *Workspace) unpack(ctx context.Context, v *trees.Tree, archive string) (bool, error) {
	info, err := ws.Box.Cached(archive)
	if archive == "" || err != nil {
		return false, nil
	}
	// Only the base renews it, so that all of one run's checkouts have the same versions.
	if ws.keepsCache && v.InstallCache().Unpinned && time.Since(info.ModTime()) > freshFor {
		return false, nil
	}
	outcome, err := ws.Run(ctx, Script{Run: "tar xf " + shell.Quote(path.Join(ws.Box.Inside(sandbox.Cache), archive))}, nil, &Log{})
	return outcome.ExitCode == 0, err
}

// pack replaces the cache's archive. If that fails, later set-ups are only slower.
func (ws *Workspace) pack(ctx context.Context, v *trees.Tree, archive string) error {
	list := "find . -name " + shell.Quote(v.InstallCache().Folder) + " -prune -print0"
	if v.InstallCache().Builds {
		list = "git ls-files -z --others --directory"
	}
	script := "archive=" + shell.Quote(path.Join(ws.Box.Inside(sandbox.Cache), archive)) + `
rm -rf "${archive%/*}" && mkdir "${archive%/*}" && part=$(mktemp "$archive.XXXXXX") && ` + list + ` >"$part.list" &&
tar cf "$part" --null -T "$part.list" && chmod 644 "$part" && mv "$part" "$archive" && rm "$part.list"`
	_, err := ws.Run(ctx, Script{Run: script}, nil, &Log{})
	return err
}
