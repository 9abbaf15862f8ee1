package project

import (
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"proofmill/internal/config/yamlfile"
	"proofmill/internal/lang/manifest"
	"proofmill/internal/lang/suite"
)

var (
	nodeTest = regexp.MustCompile(`(?:(?:[._-]test|\.spec|(?:^|/)test(?:-[^/]*)?)|(?:^|/)(?:test|__tests__)/.*)\.[cm]?[jt]sx?$`)
	// delegates matches a root script that only runs the members' scripts.
	delegates = regexp.MustCompile(`\b(?:npm|pnpm|yarn)\b[^&;|]*\s(?:-r|--recursive|--workspaces?|-ws|--filter)\b|\bworkspaces\b|^(?:turbo|lerna|nx)\b|no test specified`)
)

func isNodeTest(file string) bool { return nodeTest.MatchString(file) }

func (d *detector) node() {
	dirs := d.folders(manifest.Package)
	// A project in another language may keep scripts among its tests' fixtures.
	alone := len(d.folders(manifest.GoMod, manifest.PyProject, manifest.Cargo)) == 0
	for _, dir := range d.orRoot(dirs, func(file string) bool { return alone && isNodeTest(file) }, suite.Node, suite.Vitest, suite.Jest) {
		root := dir
		if i := slices.IndexFunc(dirs, func(outer string) bool { return d.isMember(dir, outer) }); i >= 0 {
			root = dirs[i]
		} else {
			d.installs = append(d.installs, d.nodeInstall(dir, dirs))
		}
		unit := d.nodeUnit(dir, root)
		// A member with no script of its own is tested by the root's, if there is one.
		rootRuns := root != dir && d.script(root, "test") != ""
		if inherited := rootRuns && d.script(dir, "test") == ""; !inherited {
			d.units = append(d.units, unit)
		}
	}
}

func (d *detector) isMember(dir, root string) bool {
	if dir == root || !suite.Within(dir, root) {
		return false
	}
	var pnpm map[string]any
	file := path.Join(root, "pnpm-workspace.yaml")
	_, _ = yamlfile.Decode(file, d.Content[file], &pnpm) // pnpm itself reports a broken file
	content := d.Content[path.Join(root, manifest.Package)]
	patterns := slices.Concat(manifest.Strings(pnpm["packages"]), manifest.Strings(manifest.Value(manifest.Package, content, "workspaces")),
		manifest.Strings(manifest.Value(manifest.Package, content, "workspaces", "packages")))
	return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(path.Join(root, pattern), dir) })
}

// script returns one of a package's scripts as the base has it.
func (d *detector) script(dir, name string) string {
	content := d.Content
	if d.Base != nil {
		content = d.Base.tree.Content
	}
	scripts, _ := manifest.Value(manifest.Package, content[path.Join(dir, manifest.Package)], "scripts").(map[string]any)
	script := packageScripts(scripts).spelledOut(name)
	if delegates.MatchString(script) && suite.RunnerOf(script) == suite.Custom {
		return ""
	}
	return script
}

func (d *detector) nodeUnit(dir, root string) suite.Unit {
	unit := suite.Unit{Kind: suite.Node, Dir: dir, Script: d.script(dir, "test")}
	if unit.Script != "" {
		if before := d.script(dir, "pretest"); before != "" {
			unit.Script = before + " && " + unit.Script
		}
		unit.Kind = suite.RunnerOf(unit.Script)
		return unit
	}
	for _, kind := range []string{suite.Jest, suite.Vitest} {
		if d.Toolchain == kind || d.dependencies(dir)[kind] != "" || d.dependencies(root)[kind] != "" {
			unit.Kind = kind
		}
	}
	return unit
}

func (d *detector) dependencies(dir string) map[string]string {
	return manifest.Dependencies(manifest.Package, d.Content[path.Join(dir, manifest.Package)])
}

func (d *detector) nodeInstall(dir string, dirs []string) install {
	has := func(name string) bool { return d.has[path.Join(dir, name)] }
	i := install{dir: dir, manifest: manifest.Package, lockfile: "package-lock.json"}
	relock := "npm install --package-lock-only --ignore-scripts"
	switch {
	case has("pnpm-lock.yaml"):
		pnpm := d.program(dir, "pnpm", "pnpm@10")
		i.lockfile, i.setup = "pnpm-lock.yaml", pnpm+" install --frozen-lockfile --prefer-offline"
		relock = pnpm + " install --lockfile-only --no-frozen-lockfile --ignore-scripts"
	case has("pnpm-workspace.yaml"):
		i.setup, relock = d.program(dir, "pnpm", "pnpm@10")+" install --no-lockfile --prefer-offline", ""
	case has("yarn.lock") && has(".yarnrc.yml"):
		yarn := d.program(dir, "yarn", "yarn@1")
		i.lockfile, i.setup, relock = "yarn.lock", yarn+" install --immutable", yarn+" install --no-immutable --mode=update-lockfile"
	case has("yarn.lock"):
		yarn := d.program(dir, "yarn", "yarn@1") + ` install --non-interactive --registry "${npm_config_registry:-}"`
		i.lockfile, i.setup, relock = "yarn.lock", yarn+" --frozen-lockfile --prefer-offline", yarn+" --ignore-scripts"
	case has("npm-shrinkwrap.json"):
		i.lockfile, i.setup = "npm-shrinkwrap.json", "npm ci --prefer-offline"
	case has("package-lock.json"):
		i.setup = "npm ci --prefer-offline"
	default:
		i.setup, relock = "npm install --no-package-lock --prefer-offline", ""
	}
	if len(d.dependencies(dir)) == 0 && !slices.ContainsFunc(dirs, func(member string) bool { return d.isMember(member, dir) }) {
		i.setup = ""
	}
	if relock != "" {
		i.relock = always(relock)
	}
	return i
}

// local matches a manifest whose install depends on the project's own files.
var local = regexp.MustCompile(`"(?:(?:pre|post)?install|prepare)"\s*:|"file:`)

func (d *detector) onlyNodeModules() bool {
	return !slices.ContainsFunc(d.installs, func(i install) bool { return i.setup != "" && (i.manifest != manifest.Package || i.relock == nil) }) &&
		!slices.ContainsFunc(d.folders(manifest.Package), func(dir string) bool { return local.Match(d.Content[path.Join(dir, manifest.Package)]) })
}

// program is a package manager's command: the operator's, or else the one that the project pins.
func (d *detector) program(dir, name, fallback string) string {
	if _, err := exec.LookPath(name); err == nil {
		return name
	}
	pinned, _ := manifest.Value(manifest.Package, d.Content[path.Join(dir, manifest.Package)], "packageManager").(string)
	if pinned, _, _ = strings.Cut(pinned, "+"); strings.HasPrefix(pinned, "pnpm@") && name == "pnpm" {
		fallback = pinned
	}
	return "npx --yes --prefer-offline " + suite.Quote(fallback)
}
