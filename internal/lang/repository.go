package lang

import (
	"cmp"
	"slices"
	"strings"

	"proofmill/internal/lang/ci"
	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testcmd"
)

// Found is what one language has in a tree.
type Found struct {
	Units    []testcmd.Unit
	Installs []Install
	// Configured is the config's own test command, if the language can read its results with no report.
	Configured *testcmd.Unit
	// IsTest tells the files for which a unit is worth running.
	IsTest func(file string) bool
	// Packages are the names under which projects can depend on one another.
	Packages []Package
	// Scripts are the project's own scripts that the config's commands run.
	Scripts []Script
	// Caches are like the toolchain's, for this project alone.
	Caches map[string]string
}

// Script is shell code that runs in a folder.
type Script struct{ Dir, Text string }

// Repository is how one commit is set up and tested.
type Repository struct {
	// Projects have tests to run, and are in the order in which they run.
	Projects []Project
	// Idle are the projects that have no tests yet.
	Idle []Project
	// Untested are the folders of projects that have tests which are not run.
	Untested []string
	// Installs are those that are needed, in the order in which they run.
	Installs []Install
	// SetupBuilds is set when set-up is the repository's own, and so may build the code as well as install packages.
	SetupBuilds bool
	// Probes say how to learn the version of each toolchain on which results depend.
	Probes []Probe
	// BuildsByMtime is set if a toolchain takes its cache to be up to date when the sources are older.
	BuildsByMtime bool
	// Libraries are the standard libraries to compile, each with a List for the whole tree.
	Libraries []Library
	Tree      *Tree
	Folders   Folders

	// found has every install, needed or not.
	found   []Install
	scripts []Script
	caches  []map[string]string
}

// Probe is how to learn which version of a toolchain one project gets. A file in its folder may choose that.
type Probe struct {
	// Program names the toolchain.
	Program string
	// Script prints the version. It starts in Dir, with the repository's root in $root.
	Dir, Script string
}

// Detect finds every project of every language.
func (s Set) Detect(tree *Tree) *Repository {
	tree.index(s)
	tree.Config = tree.Recipe().Under(tree.Config)
	p := &Repository{Tree: tree, Folders: s.foldersOf(tree)}
	var recognised []Project
	for _, language := range s.Known {
		found := language.Find(tree)
		if found.Configured != nil {
			recognised = projectsOf(language, Found{Units: []testcmd.Unit{*found.Configured}}, tree)
		}
		if slices.ContainsFunc(found.Units, func(u testcmd.Unit) bool { return !IsAuxiliary(u.Dir) }) {
			p.use(language.Toolchain(), found.Units)
		}
		p.BuildsByMtime = p.BuildsByMtime || len(found.Units) > 0 && language.Toolchain().BuildsByMtime
		p.add(language, found)
	}
	p.addLastResort(s)
	if configured := s.Other.Find(tree).Units; len(configured) > 0 {
		p.Projects, p.Idle, p.Untested = []Project{{Unit: configured[0], Language: s.Other.Name()}}, nil, nil
	}
	if recognised != nil {
		p.Projects = recognised
	}
	migrations := tree.Recipe().Script(ci.Migration)
	for i := range p.Projects {
		p.Projects[i].Before = migrations
	}
	for _, step := range tree.Recipe().Steps {
		p.scripts = append(p.scripts, Script{Dir: step.Dir, Text: step.Text})
	}
	p.assignInstalls()
	return p
}

func (p *Repository) use(toolchain Toolchain, units []testcmd.Unit) {
	for _, unit := range units {
		probe := Probe{Program: toolchain.Version[0], Dir: unit.Dir, Script: cmp.Or(unit.VersionScript, shell.Quote(toolchain.Version...))}
		if !IsAuxiliary(unit.Dir) && !slices.Contains(p.Probes, probe) {
			p.Probes = append(p.Probes, probe)
		}
	}
	if toolchain.Library == nil {
		return
	}
	library := *toolchain.Library
	library.List = ""
	for _, unit := range units {
		library.List += shell.InFolder(unit.Dir, toolchain.Library.List) + "\n"
	}
	p.Libraries = append(p.Libraries, library)
}

func (p *Repository) add(language Language, found Found) {
	tests := p.Tree.Matching(found.IsTest)
	// An example with packages of its own can take longer to install than the whole suite takes to run.
	tooCostly := func(dir string) bool {
		return IsAuxiliary(dir) && slices.ContainsFunc(found.Installs, func(i Install) bool {
			return i.Dir == dir && i.Setup != "" && !i.OnlyDownloads
		})
	}
	for _, project := range projectsOf(language, found, p.Tree) {
		hasTests := slices.ContainsFunc(tests, project.Owns)
		switch {
		case IsAuxiliary(project.Dir) && !hasTests:
		case hasTests && (tooCostly(project.Dir) || !p.Tree.Config.Chooses(project.Dir)):
			p.Untested = append(p.Untested, project.Dir)
		case hasTests || project.Opaque && p.Tree.Config.Chooses(project.Dir) || project.Groundwork:
			p.Projects = append(p.Projects, project)
		default:
			p.Idle = append(p.Idle, project)
		}
	}
	for _, install := range found.Installs {
		install.Language = language.Name()
		p.found = append(p.found, install)
	}
	p.scripts = append(p.scripts, found.Scripts...)
	p.caches = append(p.caches, found.Caches)
}

// TestCommand is how a person runs the whole suite.
func (p *Repository) TestCommand() string {
	units := p.Projects
	if len(units) == 0 {
		units = p.Idle
	}
	commands := make([]string, len(units))
	for i, unit := range units {
		commands[i] = unit.Command()
	}
	return strings.Join(commands, " && ")
}

// Env is what every command gets, with the caches in one folder.
func (p *Repository) Env(cache string) []string {
	env := p.Tree.languages.Env(cache)
	for _, folders := range p.caches {
		env = append(env, CacheEnv(folders, cache)...)
	}
	return env
}

// TestFiles lists the repository's own files that are named as tests.
func (p *Repository) TestFiles() []string {
	return p.Tree.Matching(func(file string) bool { return IsCode(file) && p.Tree.languages.IsNamedAsTest(file) })
}
