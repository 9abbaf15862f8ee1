// Package project works out from a commit's files how it is set up and tested.
//
// It only reads. What it returns for the base is what judges a change: a later
// commit may bring new packages, but never another way to run the old ones.
package project

import (
	"path"
	"slices"
	"strings"

	"proofmill/internal/config"
	"proofmill/internal/lang/manifest"
	"proofmill/internal/lang/suite"
)

// Tree is a commit's paths, with the content of those that Wanted accepts.
type Tree struct {
	Files   []string
	Content map[string][]byte
}

// Wanted reports whether detection needs a file's content.
func Wanted(file string) bool {
	return !aside.MatchString(file) && (manifest.Is(file) || path.Base(file) == "go.work" || path.Base(file) == "pnpm-workspace.yaml")
}

// Project is how one commit is set up and tested.
type Project struct {
	// Units are the runners that have tests to run.
	Units []suite.Unit
	// Idle are the runners that have none yet.
	Idle []suite.Unit
	// Setup is a script, or empty if there is nothing to install.
	Setup string
	// OnlyNodeModules is set when all that Setup does is fill node_modules from a lockfile.
	OnlyNodeModules bool
	// Tools are the programs whose versions the results depend on.
	Tools []string

	tree     Tree
	installs []install
}

// install is one package manager at work in one folder.
type install struct {
	dir, manifest, lockfile string
	setup                   string
	relock                  func(changed map[string]string) string
}

// Hints are what is known besides the files.
type Hints struct {
	Config config.Config
	// Toolchain is the plan's, for a project with no tests yet.
	Toolchain string
	// Base is nil when the commit is the base.
	Base *Project
}

type detector struct {
	Tree
	Hints
	has      map[string]bool
	units    []suite.Unit
	installs []install
}

// Detect finds every workspace of every language.
func Detect(tree Tree, hints Hints) *Project {
	d := &detector{Tree: tree, Hints: hints, has: make(map[string]bool, len(tree.Files))}
	for _, file := range tree.Files {
		d.has[file] = true
	}
	p := &Project{tree: tree}
	for _, language := range languages {
		d.units = nil
		language.detect(d)
		if len(d.units) > 0 {
			p.Tools = append(p.Tools, language.tool)
		}
		p.addUnits(d, language.test)
	}
	if test := hints.Config.Test; test.Run != "" {
		p.Units, p.Idle = []suite.Unit{{Kind: suite.Custom, Dir: ".", Script: test.Run, JUnit: test.JUnit, Select: test.Select}}, nil
	}
	p.installs, p.Setup = d.installs, d.setup(p.Units)
	p.OnlyNodeModules = hints.Config.Setup == "" && d.onlyNodeModules()
	return p
}

var languages = []struct {
	tool   string
	detect func(*detector)
	test   func(file string) bool
}{
	{"go", (*detector).golang, isGoTest},
	{"node", (*detector).node, isNodeTest},
	{"python3", (*detector).python, isPythonTest},
	{"cargo", (*detector).cargo, func(file string) bool { return path.Ext(file) == ".rs" }},
}

func (p *Project) addUnits(d *detector, isTest func(string) bool) {
	tests := d.matching(isTest)
	for _, unit := range d.units {
		for _, other := range d.units {
			if other.Dir != unit.Dir && suite.Within(other.Dir, unit.Dir) {
				unit.Nested = append(unit.Nested, other.Dir)
			}
		}
		if unit.Kind == suite.Custom || slices.ContainsFunc(tests, unit.Owns) {
			p.Units = append(p.Units, unit)
		} else {
			p.Idle = append(p.Idle, unit)
		}
	}
}

func (d *detector) setup(units []suite.Unit) string {
	if d.Config.Setup != "" {
		return d.Config.Setup
	}
	var steps []string
	for _, i := range d.installs {
		// A folder with no tests, such as a documentation site, is not worth failing for.
		needed := i.dir == "." || slices.ContainsFunc(units, func(u suite.Unit) bool {
			return suite.Within(u.Dir, i.dir) || u.Script == d.Config.Test.Run && u.Script != ""
		})
		if i.setup != "" && needed {
			steps = append(steps, inFolder(i.dir, i.setup))
		}
	}
	return strings.Join(steps, " && ")
}

func inFolder(dir, script string) string {
	if dir == "." {
		return script
	}
	return "(cd " + suite.Quote(dir) + " && " + script + ")"
}

func (d *detector) matching(keep func(string) bool) []string {
	var files []string
	for _, file := range d.Files {
		if keep(file) && !aside.MatchString(file) {
			files = append(files, file)
		}
	}
	return files
}

// folders lists the folders that hold a file of one of these names, outermost first.
func (d *detector) folders(names ...string) []string {
	var dirs []string
	for _, file := range d.matching(func(file string) bool { return slices.Contains(names, path.Base(file)) }) {
		dirs = append(dirs, path.Dir(file))
	}
	slices.SortFunc(dirs, func(a, b string) int { return strings.Compare(strings.TrimPrefix(a, "."), strings.TrimPrefix(b, ".")) })
	return slices.Compact(dirs)
}

// orRoot stands the root in for a project that has tests, or is planned, but has no manifest yet.
func (d *detector) orRoot(dirs []string, isTest func(string) bool, toolchains ...string) []string {
	if len(dirs) == 0 && (slices.Contains(toolchains, d.Toolchain) || len(d.matching(isTest)) > 0) {
		return []string{"."}
	}
	return dirs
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

// Relock is how to bring one lockfile up to date with its manifests.
type Relock struct {
	Script string
	// Lockfile is empty for a project that keeps none.
	Lockfile string
}

// Relock returns what to run after a manifest's dependencies changed to these versions.
func (p *Project) Relock(file string, changed map[string]string) Relock {
	var relock Relock
	for _, i := range p.installs {
		if i.manifest == path.Base(file) && suite.Within(file, i.dir) && i.relock != nil {
			relock = Relock{Script: inFolder(i.dir, i.relock(changed)), Lockfile: path.Join(i.dir, i.lockfile)}
		}
	}
	return relock
}

// Env points every toolchain's cache into one folder.
func (p *Project) Env(cache string) []string {
	env := []string{
		"GOFLAGS=-modcacherw -buildvcs=false", "PYTHONDONTWRITEBYTECODE=1", "NO_COLOR=1", "UV_LINK_MODE=copy",
		"npm_config_update_notifier=false", "npm_config_audit=false", "npm_config_fund=false", "PIP_DISABLE_PIP_VERSION_CHECK=1",
		"YARN_NODE_LINKER=node-modules", "COREPACK_ENABLE_DOWNLOAD_PROMPT=0",
	}
	for _, pair := range []string{
		"GOCACHE go-build", "GOMODCACHE go-mod", "GOPATH go", "npm_config_cache npm", "pnpm_config_store_dir pnpm",
		"YARN_CACHE_FOLDER yarn", "COREPACK_HOME corepack", "PIP_CACHE_DIR pip", "UV_CACHE_DIR uv", "UV_PYTHON_INSTALL_DIR uv-python",
		"CARGO_HOME cargo", "CARGO_TARGET_DIR cargo-target", "XDG_CACHE_HOME xdg",
	} {
		env = append(env, strings.Replace(pair, " ", "="+cache+"/", 1))
	}
	// This is how pnpm before version 11 is told, and npm warns of it.
	if slices.Contains(p.tree.Files, "pnpm-lock.yaml") || strings.Contains(p.Setup, "pnpm") {
		env = append(env, "npm_config_store_dir="+cache+"/pnpm")
	}
	return env
}
