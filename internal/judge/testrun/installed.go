package testrun

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"proofmill/internal/lang/shell"
	"proofmill/internal/sandbox"
)

// Unpacking the base's installed packages takes a fraction of the time that a
// package manager does, and each node and gate needs its own.

// installed names the archive, in the cache, of a tree's packages; empty if set-up must always run.
func (w *Workbench) installed(ctx context.Context, v *view) string {
	folder, inputs := v.Fills()
	if w.Cache == "" || folder == "" {
		return ""
	}
	digest := sha256.New()
	fmt.Fprintln(digest, v.Setup, versions(ctx, v.Toolchains), w.Config.Env)
	for _, file := range v.Tree.Files {
		if w.Paths().IsManifest(file) || inputs.Has(file) {
			fmt.Fprintln(digest, file, v.entries[file].Blob)
		}
	}
	return fmt.Sprintf("installed/%x.tar", digest.Sum(nil))
}

// unpack reports whether it could put the packages in place.
func (ws *Workspace) unpack(ctx context.Context, archive string) (bool, error) {
	if _, err := os.Lstat(filepath.Join(ws.bench.Cache, archive)); archive == "" || err != nil {
		return false, nil
	}
	outcome, err := ws.run(ctx, Script{Run: "tar xf " + shell.Quote(path.Join(ws.Box.Inside(sandbox.Cache), archive))}, nil, &log{})
	return outcome.ExitCode == 0, err
}

// pack replaces the cache's archive. If that fails, later set-ups are only slower.
func (ws *Workspace) pack(ctx context.Context, v *view, archive string) error {
	folder, _ := v.Fills()
	script := "archive=" + shell.Quote(path.Join(ws.Box.Inside(sandbox.Cache), archive)) + `
rm -rf "${archive%/*}" && mkdir "${archive%/*}" && part=$(mktemp "$archive.XXXXXX") &&
find . -name ` + shell.Quote(folder) + ` -prune | tar cf "$part" -T - && chmod 644 "$part" && mv "$part" "$archive"`
	_, err := ws.run(ctx, Script{Run: script}, nil, &log{})
	return err
}
