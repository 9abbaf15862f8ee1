package accounted

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"proofmill/internal/git"
	"proofmill/internal/judge/inferred"
	"proofmill/internal/lang"
	"proofmill/internal/lang/manifest"
)

// mayAffectBehaviour is for a file that is no test. It is false too of settings and workflows, which other gates show, and of dependencies, with which the suite ran.
func (a accountant) mayAffectBehaviour(change git.Change) bool {
	file := change.Path
	switch {
	case inferred.IsInert(a.Pass, change), a.Bench.Config.IsProtected(file) && !lang.IsCode(file), a.Paths.IsLinterSettings(file), a.runnerFiles.Has(file):
		return false
	case a.Paths.IsManifest(file):
		return a.changesEntryPoints(change)
	}
	eraser, erases := a.Paths.Of(file).(lang.Eraser)
	if !erases || change.New.Blob == "" || change.Old.Blob != "" && change.Old.Mode != change.New.Mode {
		return true
	}
	after := eraser.Erased(file, a.Text(change.New))
	return after == "" || after != eraser.Erased(file, a.Text(change.Old)) || inferred.ChangesDirective(a.Pass, change)
}

// exercised matches the keys of a manifest that name dependencies or set tools up, and so took part in the suite's run.
var exercised = regexp.MustCompile(`(?i)dependenc|^(?:tool|engines|packageManager|overrides|resolutions|pnpm|lints|features|target)$`)

// changesEntryPoints is true of a manifest whose other keys changed, such as those that say what is loaded when the package is used.
func (a accountant) changesEntryPoints(change git.Change) bool {
	_, locks := a.Paths.LockfileKind(change.Path)
	if extension := path.Ext(change.Path); locks || extension != ".json" && extension != ".toml" || change.Old.Blob == "" {
		return false
	}
	return !manifest.SameBut(change.Path, a.Text(change.Old), a.Text(change.New), func(key string) bool {
		// A Python project's scripts are its commands.
		return exercised.MatchString(key) || key == "scripts" && path.Ext(change.Path) == ".json"
	})
}

// withoutMoved leaves out a deleted file most of whose lines are now in other changed files, which must answer for them.
func (a accountant) withoutMoved(open []git.Change) []git.Change {
	lines := sync.OnceValue(func() map[string]bool {
		now := map[string]bool{}
		for _, change := range a.Changed(a.Paths.Knows) {
			for line := range strings.Lines(a.Text(change.New)) {
				now[strings.TrimSpace(line)] = true
			}
		}
		return now
	})
	blobs := map[string]bool{}
	for _, change := range a.Files {
		blobs[change.New.Blob] = true
	}
	return slices.DeleteFunc(open, func(change git.Change) bool {
		if change.New.Blob != "" || blobs[change.Old.Blob] || !a.Paths.Knows(change.Path) {
			return change.New.Blob == "" && blobs[change.Old.Blob]
		}
		// balance is the length of the lines that are kept, less that of those that are lost.
		balance := 0
		for line := range strings.Lines(a.Text(change.Old)) {
			if line = strings.TrimSpace(line); lines()[line] {
				balance += len(line)
			} else {
				balance -= len(line)
			}
		}
		return balance > 0
	})
}
