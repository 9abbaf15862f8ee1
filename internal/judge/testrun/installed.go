package testrun

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"time"

	"proofmill/internal/lang/shell"
	"proofmill/internal/sandbox"
)

// Unpacking the base's installed packages takes a fraction of the time that a
// package manager does, and each node and gate needs its own.

// freshFor is how long a copy stands in for an install that no lockfile pins.
const freshFor = 24 * time.Hour

// installed names the archive, in the cache, of a tree's packages; empty if set-up must always run.
func (w *Workbench) installed(ctx context.Context, v *view) string {
	fills := v.Fills()
	// Without a sandbox, each checkout has a path of its own.
	if w.Cache == "" || fills.Folder == "" || fills.Builds && w.Sandbox.Kind() == sandbox.None {
		return ""
	}
	digest := sha256.New()
	fmt.Fprintln(digest, v.Setup, versions(ctx, v.Toolchains), w.Config.Env)
	if fills.Builds {
		fmt.Fprintln(digest, w.tags)
	}
	for _, file := range v.Tree.Files {
		if w.Paths().IsManifest(file) || fills.Reads(file) && (!fills.Builds || w.Paths().IsSource(file)) {
			fmt.Fprintln(digest, file, v.entries[file].Blob)
		}
	}
	return fmt.Sprintf("installed/%x.tar", digest.Sum(nil))
}

// unpack reports whether it could put the packages in place.
func (ws *Workspace) unpack(ctx context.Context, v *view, archive string) (bool, error) {
	info, err := os.Lstat(filepath.Join(ws.bench.Cache, archive))
	if archive == "" || err != nil {
		return false, nil
	}
	// Only the base renews it, so that all of one run's checkouts have the same versions.
	if ws.keepsCache && v.Fills().Floats && time.Since(info.ModTime()) > freshFor {
		return false, nil
	}
	outcome, err := ws.run(ctx, Script{Run: "tar xf " + shell.Quote(path.Join(ws.Box.Inside(sandbox.Cache), archive))}, nil, &log{})
	return outcome.ExitCode == 0, err
}

// pack replaces the cache's archive. If that fails, later set-ups are only slower.
func (ws *Workspace) pack(ctx context.Context, v *view, archive string) error {
	list := "find . -name " + shell.Quote(v.Fills().Folder) + " -prune -print0"
	if v.Fills().Builds {
		list = "git ls-files -z --others --directory"
	}
	script := "archive=" + shell.Quote(path.Join(ws.Box.Inside(sandbox.Cache), archive)) + `
rm -rf "${archive%/*}" && mkdir "${archive%/*}" && part=$(mktemp "$archive.XXXXXX") && ` + list + ` >"$part.list" &&
tar cf "$part" --null -T "$part.list" && chmod 644 "$part" && mv "$part" "$archive" && rm "$part.list"`
	_, err := ws.run(ctx, Script{Run: script}, nil, &log{})
	return err
}
