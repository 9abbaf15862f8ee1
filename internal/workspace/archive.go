package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"time"

	"proofmill/internal/environment"
	"proofmill/internal/lang"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/shell"
	"proofmill/internal/sandbox"
	"proofmill/internal/trees"
)

// freshFor is how long a copy stands in for an install that no lockfile pins.
const freshFor = 24 * time.Hour

// install is one of a tree's installs.
type install struct {
	lang.Install
	// inputs is a digest of all that it depends on.
	inputs string
	// archive is the name, in the cache, of a copy of what it leaves. It is empty if it must always run.
	archive string
}

type installs []install

// packages names all that can be copied of a tree's set-up. It is empty if nothing can.
func (all installs) packages() (name string) {
	for _, install := range all {
		name += install.archive
	}
	return name
}

// builds reports whether a copy has files outside the folders of packages.
func (all installs) builds() bool {
	return slices.ContainsFunc(all, func(install install) bool { return install.archive != "" && install.Cache.Builds })
}

func (p *Pool) installsOf(ctx context.Context, v *trees.Tree) (installs, error) {
	env, err := p.Environment(ctx, v)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if all, known := p.installs[v.ID]; known {
		return all, nil
	}
	all := make(installs, len(v.Installs))
	for i, own := range v.Installs {
		all[i] = install{Install: own, inputs: p.digestInputs(v, own, env)}
		// Without a sandbox, each checkout has a path of its own.
		if p.Cache != "" && own.Cache.Folder != "" && (!own.Cache.Builds || p.Sandbox.Kind() != sandbox.None) {
			all[i].archive = fmt.Sprintf("installed/%.8x/%s.tar", sha256.Sum256([]byte(own.ID())), all[i].inputs)
		}
	}
	p.installs[v.ID] = all
	return all, nil
}

// digestInputs takes in every manifest of the install's language, since one may name another by its path.
func (p *Pool) digestInputs(v *trees.Tree, install lang.Install, env environment.Environment) string {
	digest, paths, cached := sha256.New(), p.Paths(), install.Cache
	fmt.Fprintln(digest, install.Script(), env, p.Config.Env)
	if cached.Builds {
		fmt.Fprintln(digest, p.tags)
	}
	for _, file := range v.Tree.Files {
		near := pathset.Within(file, install.Dir) || pathset.Within(install.Dir, path.Dir(file))
		input := near && (cached.Reads(file) && (!cached.Builds || paths.IsSource(file)) || cached.Folder != "" && inFolderNamed(file, cached.Folder))
		if !input && paths.IsManifest(file) {
			language := paths.OfManifest(file)
			input = near && language == nil || language != nil && language.Name() == install.Language
		}
		if input {
			fmt.Fprintln(digest, file, v.Entries[file].Blob)
		}
	}
	return fmt.Sprintf("%x", digest.Sum(nil))
}

// copyOrInstall reports whether it found a copy. If not, it leaves one for the next checkout.
func (ws *Workspace) copyOrInstall(ctx context.Context, install install, all installs) (copied bool, err error) {
	if copied, err = ws.unpackCached(ctx, install); copied || err != nil {
		return copied, err
	}
	if ws.forGates && !ws.keepsCache {
		return ws.borrowOrInstall(ctx, install, all)
	}
	if err := ws.runSetup(ctx, install); err != nil || !ws.keepsCache {
		return false, err
	}
	archive := path.Join(ws.Box.Inside(sandbox.Cache), install.archive)
	_, err = ws.pack(ctx, install, all, archive) // if that fails, later set-ups are only slower
	return false, err
}

func (ws *Workspace) unpackCached(ctx context.Context, install install) (bool, error) {
	info, err := ws.Box.Cached(install.archive)
	// Only the base renews it, so that all of one run's checkouts have the same versions.
	if err != nil || ws.keepsCache && install.Cache.Unpinned && time.Since(info.ModTime()) > freshFor {
		return false, nil
	}
	return ws.unpack(ctx, install, path.Join(ws.Box.Inside(sandbox.Cache), install.archive))
}

func (ws *Workspace) unpack(ctx context.Context, install install, archive string) (bool, error) {
	outcome, err := ws.Run(ctx, Script{Run: shell.InFolder(install.Dir, "tar xf "+shell.Quote(archive))}, nil, &Log{})
	return outcome.ExitCode == 0, err
}

// pack makes an archive the only file of its folder.
func (ws *Workspace) pack(ctx context.Context, install install, all installs, archive string) (bool, error) {
	list := "find . -name " + shell.Quote(install.Cache.Folder) + " -prune -print0"
	if install.Cache.Builds {
		list = "git ls-files -z --others --directory"
		for _, other := range all {
			if other.Cache.Folder != "" && other.Cache.Folder != install.Cache.Folder {
				list += " -x " + shell.Quote(other.Cache.Folder)
			}
		}
	}
	script := "archive=" + shell.Quote(archive) + `
rm -rf "${archive%/*}" && mkdir -p "${archive%/*}" && part=$(mktemp "$archive.XXXXXX") && ` + shell.InFolder(install.Dir, list+` >"$part.list" &&
tar cf "$part" --null -T "$part.list"`) + ` && chmod 644 "$part" && mv "$part" "$archive" && rm "$part.list"`
	outcome, err := ws.Run(ctx, Script{Run: script}, nil, &Log{})
	return outcome.ExitCode == 0, err
}
