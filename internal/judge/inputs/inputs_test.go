package inputs

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/git"
	"proofmill/internal/lang"
	"proofmill/internal/lang/all"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/sandbox/opened"
	"proofmill/internal/trees"
)

// scopeOfApp has app, which needs lib, which needs core. The project other stands beside them.
func scopeOfApp() Scope {
	entries := map[string]git.Entry{}
	for name := range strings.FieldsSeq("app/a.js lib/l.js core/c.js other/package.json other/src/o.js other/src/deep/d.js other/test/t.js root.txt") {
		entries[name] = git.Entry{Path: name, Mode: git.ModeFile, Blob: "old"}
	}
	project := func(dir string, needs ...string) lang.Project {
		return lang.Project{Unit: testcmd.Unit{Dir: dir}, Needs: needs}
	}
	repository := &lang.Repository{
		Projects: []lang.Project{project("app", "lib"), project("core"), project("other")}, Idle: []lang.Project{project("lib", "core")},
		Tree: &lang.Tree{Files: slices.Sorted(maps.Keys(entries))},
	}
	return ScopeOf(&trees.Tree{Repository: repository, Entries: entries}, lang.Paths{Set: all.Languages}, repository.Projects[0])
}

// saw takes a folder with a slash after it, and what was written with a plus before it.
func saw(names string) *opened.Paths {
	seen := &opened.Paths{Files: map[string]bool{}, Folders: map[string]bool{}, Written: map[string]bool{}}
	for name := range strings.FieldsSeq(names) {
		if written, is := strings.CutPrefix(name, "+"); is {
			seen.Written[written] = true
		} else if folder, is := strings.CutSuffix(name, "/"); is {
			seen.Folders[folder] = true
		} else {
			seen.Files[name] = true
		}
	}
	return seen
}

func TestWhichChangesReachAProject(t *testing.T) {
	scope := scopeOfApp()
	for _, tc := range []struct {
		why, opened, path, mode string
		want                    bool
	}{
		{"its own file", "app/a.js", "app/new.js", git.ModeFile, true},
		{"a dependency's dependency", "app/a.js", "core/c.js", git.ModeFile, true},
		{"another project's file", "app/a.js other/package.json", "other/src/o.js", git.ModeFile, false},
		{"one that it opened", "other/src/o.js", "other/src/o.js", git.ModeFile, true},
		{"any manifest", "app/a.js", "other/package.json", git.ModeFile, true},
		{"an unopened file at the root", "app/a.js", "root.txt", git.ModeFile, false},
		{"a new file elsewhere", "app/a.js other/src/o.js", "other/test/new.js", git.ModeFile, false},
		{"a new folder in one that it listed", "app/a.js other/test/", "other/test/more/new.md", git.ModeFile, true},
		{"a new file that could stand in for an import", "other/src/deep/d.js", "other/src/deep.js", git.ModeFile, true},
		{"new settings above it", "app/a.js", ".babelrc", git.ModeFile, true},
		{"a new doc above it", "app/a.js", ".changeset/fix.md", git.ModeFile, false},
		{"a deleted file", "app/a.js", "other/src/o.js", "", true},
		{"a file that becomes a link", "app/a.js", "other/src/o.js", git.ModeSymlink, true},
		{"anything, if it reads git", "app/a.js .git/HEAD", "root.txt", git.ModeFile, true},
		{"anything, if nothing was seen", "", "root.txt", git.ModeFile, true},
	} {
		change := git.Change{Path: tc.path, Old: scope.tree.Entries[tc.path]}
		if tc.mode != "" {
			change.New = git.Entry{Mode: tc.mode, Blob: "new"}
		}
		if got := scope.Reaches(scope.Observe(saw(tc.opened), nil), change); got != tc.want {
			t.Errorf("%s: %t", tc.why, got)
		}
	}
}

func TestWhatSetUpOrAnEarlierBuildOpenedCounts(t *testing.T) {
	scope := scopeOfApp()
	in := scope.Observe(saw("app/a.js"), []*opened.Paths{saw("root.txt")})
	in.Inherit(&Inputs{Files: []string{"other/src/o.js"}})
	if !slices.Equal(in.Files, []string{"other/src/o.js", "root.txt"}) {
		t.Errorf("%+v", in)
	}
}

func TestAProjectSharesWhatNoCommitHolds(t *testing.T) {
	for names, want := range map[string]bool{"+app/out app/out": false, "+lib/out": true, "lib/dist/l.js": true, "Cargo.lock .git/index +.git/index.lock": false} {
		if got := scopeOfApp().Observe(saw(names), nil).Shares; got != want {
			t.Errorf("%s: %t", names, got)
		}
	}
}
