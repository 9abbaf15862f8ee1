// Package inputs says what one project's tests depend on, from what they were seen to open and from what the project declares.
//
// A project that a change does not reach would run exactly as it did. Wherever that is in doubt, the change reaches it.
package inputs

import (
	"maps"
	"path"
	"slices"
	"strings"

	"proofmill/internal/git"
	"proofmill/internal/lang"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/sandbox/opened"
	"proofmill/internal/trees"
)

// maxPaths bounds what is stored. A project that opens more outside its own folders depends on everything.
const maxPaths = 2000

// Inputs are what a project depends on, besides every manifest, its own folder and the folders of the projects that it needs.
type Inputs struct {
	// Files were opened.
	Files []string `json:"files,omitempty"`
	// Listed are the folders that were opened.
	Listed []string `json:"listed,omitempty"`
	// Built are the folders from which set-up builds something, all of whose files count.
	Built []string `json:"built,omitempty"`
	// Everything is set if any change may reach the project, as one that reads git's history.
	Everything bool `json:"everything,omitempty"`
	// Shares is set if it wrote outside its folder, or read there what no commit holds. Projects then depend on one another's running.
	Shares bool `json:"shares,omitempty"`
}

// Scope is one project in its tree.
type Scope struct {
	tree    *trees.Tree
	paths   lang.Paths
	project lang.Project
	// folders are the project's own, and those of the projects that it needs, directly or not.
	folders []string
}

// ScopeOf places a project.
func ScopeOf(tree *trees.Tree, paths lang.Paths, project lang.Project) Scope {
	s := Scope{tree: tree, paths: paths, project: project, folders: []string{project.Dir}}
	for i := 0; i < len(s.folders); i++ {
		for _, other := range slices.Concat(tree.Projects, tree.Idle) {
			if other.Dir == s.folders[i] {
				s.folders = append(s.folders, slices.DeleteFunc(slices.Clone(other.Needs), func(dir string) bool { return slices.Contains(s.folders, dir) })...)
			}
		}
	}
	return s
}

// isIn reports whether a path is in a folder, and in no other project that lies inside that folder.
func (s Scope) isIn(name, folder string) bool {
	return pathset.Within(name, folder) && !slices.ContainsFunc(s.tree.Projects, func(inner lang.Project) bool {
		return inner.Dir != folder && pathset.Within(inner.Dir, folder) && pathset.Within(name, inner.Dir)
	})
}

func (s Scope) isDeclared(name string) bool {
	return slices.ContainsFunc(s.folders, func(folder string) bool { return s.isIn(name, folder) })
}

func inGitFolder(name string) bool { return pathset.Within(name, ".git") }

// Observe sums up what a project's tests opened, and what the commands that set it up did.
func (s Scope) Observe(tests *opened.Paths, setUp []*opened.Paths) *Inputs {
	in := &Inputs{}
	for name := range tests.Written {
		in.Shares = in.Shares || !s.isIn(name, s.project.Dir) && !inGitFolder(name)
	}
	for name := range tests.Files {
		_, tracked := s.tree.Entries[name]
		in.Shares = in.Shares || !tracked && !s.isIn(name, s.project.Dir) && !inGitFolder(name) && !s.paths.IsManifest(name)
	}
	for _, seen := range append(setUp, tests) {
		in.add(s, seen)
	}
	for _, install := range s.tree.Installs {
		if install.Cache.Builds && slices.Contains(s.project.Installs, install.ID()) {
			in.Built = append(in.Built, install.Dir)
		}
	}
	in.Everything = in.Everything || len(tests.Files) == 0
	in.settle()
	return in
}

func (in *Inputs) add(s Scope, seen *opened.Paths) {
	for name := range seen.Files {
		_, tracked := s.tree.Entries[name]
		in.Everything = in.Everything || inGitFolder(name)
		if tracked && !s.isDeclared(name) && !s.paths.IsManifest(name) {
			in.Files = append(in.Files, name)
		}
	}
	in.Listed = slices.AppendSeq(in.Listed, maps.Keys(seen.Folders))
	in.Listed = slices.DeleteFunc(in.Listed, s.isDeclared)
}

// Inherit takes in what another project opened, since a compiler does not read again what it built for that one.
func (in *Inputs) Inherit(earlier *Inputs) {
	in.Files, in.Listed = slices.Concat(in.Files, earlier.Files), slices.Concat(in.Listed, earlier.Listed)
	in.Everything = in.Everything || earlier.Everything
	in.settle()
}

func (in *Inputs) settle() {
	slices.Sort(in.Files)
	slices.Sort(in.Listed)
	in.Files, in.Listed = slices.Compact(in.Files), slices.Compact(in.Listed)
	if in.Everything || len(in.Files)+len(in.Listed) > maxPaths {
		*in = Inputs{Everything: true, Shares: in.Shares}
	}
}

// Reaches reports whether a change to one file of the scope's tree could change how the project's tests run.
func (s Scope) Reaches(in *Inputs, change git.Change) bool {
	name := change.Path
	inBuilt := slices.ContainsFunc(in.Built, func(folder string) bool { return pathset.Within(name, folder) })
	switch {
	case in.Everything, inBuilt, s.isDeclared(name), s.paths.IsManifest(name), strings.HasPrefix(path.Base(name), ".git"):
		return true
	case change.Old.Blob == "":
		return change.New.Mode != git.ModeFile || s.mayFind(in, name)
	case change.New.Blob == "", change.Old.Mode != change.New.Mode, !strings.HasPrefix(change.New.Mode, "100"):
		return true // asking whether a file exists, or following a link, opens nothing
	}
	_, wasOpened := slices.BinarySearch(in.Files, name)
	return wasOpened
}

// mayFind reports whether the project could come upon a new file: in a listing, in place of one that it imports, or in a search upwards for settings.
func (s Scope) mayFind(in *Inputs, name string) bool {
	folder := path.Dir(name)
	for folder != "." && !s.tree.HasFolder(folder) {
		folder = path.Dir(folder)
	}
	if slices.Contains(in.Listed, folder) {
		return true
	}
	below := func(other string) bool { return pathset.Within(other, folder) }
	return !s.paths.IsDoc(name) && (slices.ContainsFunc(in.Files, below) || slices.ContainsFunc(s.folders, below))
}
