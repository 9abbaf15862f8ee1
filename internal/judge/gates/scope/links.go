package scope

import (
	"maps"
	"path"
	"slices"
	"strings"

	"proofmill/internal/git"
	"proofmill/internal/judge"
)

// judgeLinks looks at every link, since a new one can lead an old one out.
func judgeLinks(pass *judge.Pass, r *judge.Result) {
	before, after := linksIn(pass, pass.Before), linksIn(pass, pass.After)
	for _, link := range slices.Sorted(maps.Keys(after)) {
		inherited := before[link] == after[link] && before.escapes(link)
		if after.escapes(link) && !inherited && !pass.Expect.IsExempt(link) {
			r.Add(pass.Expect.UndeclaredSeverity(), judge.Place{Path: link}, "This symbolic link leaves the repository's files.")
		}
	}
}

// links maps a tree's symbolic links to their targets.
type links map[string]string

func linksIn(pass *judge.Pass, files map[string]git.Entry) links {
	var entries []git.Entry
	for _, entry := range files {
		if entry.Mode == git.ModeSymlink {
			entries = append(entries, entry)
		}
	}
	blobs := pass.Read(entries...)
	found := links{}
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
		hops++
		if path.IsAbs(target) || hops > maxHops {
			return true
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return false
}
