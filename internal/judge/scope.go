package judge

import (
	"context"
	"path"
	"slices"
	"strings"

	"proofmill/internal/git"
)

func (t *trial) scope(ctx context.Context) Result {
	if len(t.changes) == 0 {
		return leftOut("Nothing was changed.")
	}
	var r Result
	linksChanged := false
	for _, change := range t.changes {
		linksChanged = linksChanged || change.New.Mode == git.ModeSymlink || change.Old.Mode == git.ModeSymlink
		switch at := (place{path: change.Path}); {
		case slices.Contains(t.Exempt, change.Path):
		case t.wb.Config.IsProtected(change.Path):
			r.add(Failure, at, "This path is protected, and was "+describe(change)+".")
		case !t.paths.InScope(t.Plan.Writes, change.Path):
			r.add(Failure, at, "This path is outside the plan's writes, and was "+describe(change)+".")
		case change.New.Mode == git.ModeSubmodule && change.Old.Mode != git.ModeSubmodule:
			r.add(Failure, at, "A new submodule brings in code that no gate can see.")
		}
	}
	if linksChanged {
		t.judgeLinks(ctx, &r)
	}
	return r.conclude("The change touches "+plural(len(t.changes), "path")+", all inside the plan's writes.", "The change goes outside the approved scope.")
}

func describe(change git.Change) string {
	switch {
	case change.Old.Blob == "":
		return "added"
	case change.New.Blob == "":
		return "deleted"
	case change.Old.Blob == change.New.Blob:
		return "given another mode"
	}
	return "changed"
}

// judgeLinks looks at every link, since a new one can lead an old one out.
func (t *trial) judgeLinks(ctx context.Context, r *Result) {
	before, after := t.links(ctx, t.base), t.links(ctx, t.head)
	var escaping []string
	for link, target := range after {
		if inherited := before[link] == target && before.escapes(link); after.escapes(link) && !inherited && !slices.Contains(t.Exempt, link) {
			escaping = append(escaping, link)
		}
	}
	slices.Sort(escaping)
	for _, link := range escaping {
		r.add(Failure, place{path: link}, "This symbolic link leaves the repository's files.")
	}
}

// links maps a tree's symbolic links to their targets.
type links map[string]string

func (t *trial) links(ctx context.Context, files map[string]git.Entry) links {
	var entries []git.Entry
	for _, entry := range files {
		if entry.Mode == git.ModeSymlink {
			entries = append(entries, entry)
		}
	}
	blobs, found := t.read(ctx, entries...), links{}
	for _, entry := range entries {
		found[entry.Path] = string(blobs[entry.Blob])
	}
	return found
}

// maxHops is where the kernel gives up on a chain of links.
const maxHops = 40

// escapes follows a path as the kernel would, one name at a time.
func (l links) escapes(file string) bool {
	at, rest := ".", strings.Split(file, "/")
	for hops := 0; len(rest) > 0; {
		name := rest[0]
		rest = rest[1:]
		if name == ".." && at == "." || strings.EqualFold(name, ".git") {
			return true
		}
		target, isLink := l[path.Join(at, name)]
		if !isLink {
			at = path.Join(at, name)
			continue
		}
		if hops++; path.IsAbs(target) || hops > maxHops {
			return true
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return false
}
