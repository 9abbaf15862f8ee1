package lang

import (
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testcmd"
)

// Found is what one language has in a tree.
type Found struct {
	Units    []testcmd.Unit
	Installs []Install
	// IsTest tells the files for which a unit is worth running.
	IsTest func(file string) bool
	// Scripts are the project's own scripts that the config's commands run.
	Scripts []Script
	// Caches are like the toolchain's, for this project alone.
	Caches map[string]string
}

// Script is shell code that runs in a folder.
type Script struct{ Dir, Text string }

// Install is one package manager at work in one folder.
type Install struct {
	Dir string
	// Setup is empty if there is nothing to install.
	Setup string
	// Fallback runs if Setup fails, and makes do with less.
	Fallback string
	// OnlyDownloads is set when Setup does no more than fill the cache.
	OnlyDownloads bool
	// Fills is set when a copy of what Setup left can stand in for it.
	Fills Filling

	Manifest, Lockfile string
	// Relock returns the script that brings the lockfile up to date with these dependencies. It may be nil.
	Relock func(changed map[string]string) string
	// Rewrites are the files besides the lockfile that Relock may change.
	Rewrites []string
}

// Filling describes a set-up whose result depends only on manifests and on some other files.
type Filling struct {
	// Folder is the name of the folders that it fills.
	Folder string
	// Inputs are those other files.
	Inputs []pathset.Names
	// Floats is set when no lockfile pins the versions, so that a copy grows stale.
	Floats bool
	// Builds is set when it also writes outside those folders, and names the checkout's own path in what it writes.
	Builds bool
	// Alone is set when the folders need nothing from the cache, so that they work where a change's downloads are gone.
	Alone bool
	// Then is the rest of the set-up, which depends on the project's other files, and runs after a copy is put in place.
	Then string
}

// Reads reports whether a file is one of the inputs.
func (f Filling) Reads(file string) bool {
	return slices.ContainsFunc(f.Inputs, func(names pathset.Names) bool { return names.Has(file) })
}

// Always is a Relock that does not depend on what changed.
func Always(script string) func(map[string]string) string {
	return func(map[string]string) string { return script }
}

// Project is how one commit is set up and tested.
type Project struct {
	// Units are the runners that have tests to run, and Idle those that have none yet.
	Units, Idle []testcmd.Unit
	// Untested are the folders of projects that have tests which are not run.
	Untested []string
	// Setup is a script, or empty if there is nothing to install.
	Setup string
	// Toolchains are the commands that print the versions on which results depend.
	Toolchains [][]string
	// TrustsTimes is set if one of those does, and Libraries has theirs, with a List for the whole tree.
	TrustsTimes bool
	Libraries   []Library
	Tree        *Tree
	Folders     Folders

	installs []Install
	scripts  []Script
	caches   []map[string]string
}

// Detect finds every project of every language.
func (s Set) Detect(tree *Tree) *Project {
	tree.index(s)
	p := &Project{Tree: tree, Folders: s.foldersOf(tree)}
	for _, language := range s.Known {
		found := language.Find(tree)
		if slices.ContainsFunc(found.Units, func(u testcmd.Unit) bool { return !IsAside(u.Dir) }) {
			p.use(language.Toolchain(), found.Units)
		}
		p.TrustsTimes = p.TrustsTimes || len(found.Units) > 0 && language.Toolchain().TrustsTimes
		p.add(found, language.Layout().Extensions)
	}
	if configured := s.Other.Find(tree).Units; len(configured) > 0 {
		p.Units, p.Idle, p.Untested = configured, nil, nil
	}
	p.Setup = p.setup(Install.withFallback)
	return p
}

func (p *Project) use(toolchain Toolchain, units []testcmd.Unit) {
	p.Toolchains = append(p.Toolchains, toolchain.Version)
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

func (p *Project) add(found Found, extensions []string) {
	tests := p.Tree.Matching(found.IsTest)
	// An example with packages of its own can take longer to install than the whole suite takes to run.
	tooDear := func(dir string) bool {
		return IsAside(dir) && slices.ContainsFunc(found.Installs, func(i Install) bool {
			return i.Dir == dir && i.Setup != "" && !i.OnlyDownloads
		})
	}
	for _, unit := range found.Units {
		unit.Extensions = extensions
		for _, other := range found.Units {
			if other.Dir != unit.Dir && pathset.Within(other.Dir, unit.Dir) {
				unit.Nested = append(unit.Nested, other.Dir)
			}
		}
		hasTests := slices.ContainsFunc(tests, unit.Owns)
		switch {
		case IsAside(unit.Dir) && !hasTests:
		case tooDear(unit.Dir):
			p.Untested = append(p.Untested, unit.Dir)
		case hasTests || unit.Opaque:
			p.Units = append(p.Units, unit)
		default:
			p.Idle = append(p.Idle, unit)
		}
	}
	p.installs = append(p.installs, found.Installs...)
	p.scripts = append(p.scripts, found.Scripts...)
	p.caches = append(p.caches, found.Caches)
}

func (i Install) withFallback() string {
	if i.Fallback == "" {
		return i.Setup
	}
	return "{ " + i.Setup + " || " + i.Fallback + "; }"
}

// SetupCommand is how a person installs what the tests need.
func (p *Project) SetupCommand() string { return p.setup(func(i Install) string { return i.Setup }) }

func (p *Project) setup(command func(Install) string) string {
	if p.Tree.Config.Setup != "" {
		return p.Tree.Config.Setup
	}
	var steps []string
	for _, install := range p.needed() {
		step := shell.InFolder(install.Dir, command(install))
		if IsAside(install.Dir) {
			// Its tests then fail, with the cause; that is no reason to test nothing else.
			step = "{ " + step + " || true; }"
		}
		steps = append(steps, step)
	}
	return strings.Join(steps, " && ")
}

// needed leaves out a folder with no tests, such as a documentation site, which is not worth failing for.
func (p *Project) needed() []Install {
	var needed []Install
	for _, install := range p.installs {
		tested := slices.ContainsFunc(p.Units, func(u testcmd.Unit) bool { return pathset.Within(u.Dir, install.Dir) })
		configured := p.Tree.Config.Test.Run != "" && !IsAside(install.Dir)
		if install.Setup != "" && (install.Dir == "." || tested || configured) {
			needed = append(needed, install)
		}
	}
	return needed
}

// Fills describes the whole set-up. It has no Folder unless a copy can stand in for every install.
func (p *Project) Fills() Filling {
	needed := p.needed()
	if p.Tree.Config.Setup != "" || len(needed) == 0 {
		return Filling{}
	}
	all := Filling{Folder: needed[0].Fills.Folder, Alone: true}
	var then []string
	for _, install := range needed {
		if install.Fills.Folder != all.Folder {
			return Filling{}
		}
		all.Inputs = append(all.Inputs, install.Fills.Inputs...)
		all.Floats, all.Builds = all.Floats || install.Fills.Floats, all.Builds || install.Fills.Builds
		all.Alone = all.Alone && install.Fills.Alone
		if install.Fills.Then != "" {
			then = append(then, shell.InFolder(install.Dir, install.Fills.Then))
		}
	}
	all.Then = strings.Join(then, " && ")
	return all
}

// TestCommand is how a person runs the whole suite.
func (p *Project) TestCommand() string {
	units := p.Units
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
func (p *Project) Env(cache string) []string {
	env := p.Tree.languages.Env(cache)
	for _, folders := range p.caches {
		env = append(env, CacheEnv(folders, cache)...)
	}
	return env
}

// Relock is how to bring one lockfile up to date with its manifests.
type Relock struct {
	Script string
	// Lockfile is empty for a project that keeps none.
	Lockfile string
	// Writes are the files that the script may change.
	Writes []string
}

// Relock returns what to run after a manifest's dependencies changed to these versions.
func (p *Project) Relock(file string, changed map[string]string) Relock {
	var relock Relock
	for _, install := range p.installs {
		if install.Manifest != path.Base(file) || !pathset.Within(file, install.Dir) || install.Relock == nil {
			continue
		}
		lockfile := path.Join(install.Dir, install.Lockfile)
		relock = Relock{Script: shell.InFolder(install.Dir, install.Relock(changed)), Lockfile: lockfile, Writes: []string{lockfile}}
		for _, name := range install.Rewrites {
			relock.Writes = append(relock.Writes, path.Join(install.Dir, name))
		}
	}
	return relock
}

// TestFiles lists the repository's own files that are named as tests.
func (p *Project) TestFiles() []string {
	return p.Tree.Matching(func(file string) bool { return IsCode(file) && p.Tree.languages.IsNamedAsTest(file) })
}
