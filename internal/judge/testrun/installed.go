package testrun

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"time"

	"proofmill/internal/lang/shell"
	"proofmill/internal/sandbox"
)

// setUp installs packages only if there is no copy of them: in the checkout already, or in the archive that the base's set-up left.
func (ws *Workspace) setUp(ctx context.Context, v *view) error {
	if v.Setup == "" {
		return nil
	}
	defer func() { ws.used = true }()
	archive, fills := v.installed(), v.Fills()
	if !ws.hasPackages(archive) {
		unpacked, err := ws.unpack(ctx, v, archive)
		if err != nil {
			return err
		}
		if !unpacked {
			return ws.install(ctx, v)
		}
		ws.sealPackages(v, archive)
	}
	if fills.Then == "" {
		return nil
	}
	return ws.runSetup(ctx, fills.Then)
}

func (ws *Workspace) hasPackages(archive string) bool {
	return archive != "" && ws.spare != nil && ws.spare.packages == archive
}

func (ws *Workspace) install(ctx context.Context, v *view) error {
	archive, fills := v.installed(), v.Fills()
	if err := ws.runSetup(ctx, v.Setup); err != nil || archive == "" {
		return err
	}
	if ws.keepsCache || fills.Alone && fills.Then == "" {
		ws.sealPackages(v, archive)
	}
	if !ws.keepsCache {
		return nil
	}
	return ws.pack(ctx, v, archive)
}

// unattended makes tools neither ask questions nor write missing snapshots.
var unattended = []string{"CI=true"}

func (ws *Workspace) runSetup(ctx context.Context, script string) error {
	ws.bench.Trace("setup", script)
	outcome, err := ws.run(ctx, Script{Run: script, Env: unattended, Network: sandbox.Setup}, nil, &log{})
	if err == nil && outcome.ExitCode != 0 {
		return &SetupError{Output: outcome.Output, Refused: outcome.Refused, Stopped: outcome.Stopped}
	}
	return err
}

// freshFor is how long a copy stands in for an install that no lockfile pins.
const freshFor = 24 * time.Hour

// archiveOf names a tree's packages by all that they depend on.
func (w *Workbench) archiveOf(ctx context.Context, v *view) string {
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
		input := fills.Reads(file) && (!fills.Builds || w.Paths().IsSource(file))
		if input || w.Paths().IsManifest(file) || inFolderNamed(file, fills.Folder) {
			fmt.Fprintln(digest, file, v.entries[file].Blob)
		}
	}
	return fmt.Sprintf("installed/%x.tar", digest.Sum(nil))
}

// unpack reports whether it could put the packages in place.
func (ws *Workspace) unpack(ctx context.Context, v *view, archive string) (bool, error) {
	info, err := ws.Box.Cached(archive)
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
