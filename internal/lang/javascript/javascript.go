// Package javascript is JavaScript and TypeScript, with their package managers and test runners.
package javascript

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"proofmill/internal/config/yamlfile"
	"proofmill/internal/lang"
	"proofmill/internal/lang/manifest"
)

const (
	packageJSON   = "package.json"
	pnpmWorkspace = "pnpm-workspace.yaml"
)

// Language implements lang.Language.
type Language struct{}

// Name implements lang.Language.
func (Language) Name() string { return "JavaScript and TypeScript" }

var (
	locked = lang.Lockfile{Manifest: packageJSON, Shared: true}
	layout = lang.Layout{
		ByProducts: []string{"node_modules/"},
		Extensions: []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"},
		Tests:      lang.Named(`(?:[._-]test|\.spec)\.[cm]?[jt]sx?$`, `(?:^|/)test(?:-[^/]*)?\.[cm]?[jt]s$`),
		Snapshots:  []string{".snap", ".snapshot"},
		SnapshotOf: snapshotOwner,
		Manifests:  lang.Named(`(?:^|/)package\.json$`),
		Lockfiles:  map[string]lang.Lockfile{npmLock: locked, npmShrinkwrap: locked, pnpmLock: locked, yarnLock: locked},
		Workspaces: lang.Named(`(?:^|/)pnpm-workspace\.yaml$`),
		RunnerSettings: lang.Named(
			`(?:^|/)(?:vitest|jest)\.(?:config|workspace|projects|setup)\.\w+$`,
			`(?:^|/)(?:\.mocharc\.\w+|\.npmrc|\.yarnrc(?:\.yml)?|\.pnpmfile\.cjs|node\.config\.json)$`,
		),
		CheckerSettings: lang.Named(`(?:^|/)(?:\.eslint(?:rc[.\w]*|ignore)|eslint\.config\.\w+|\.prettier(?:rc[.\w]*|ignore)|biome\.jsonc?)$`),
		Shadows:         lang.Named(`(?:^|/)node_modules/`),
		Bundles:         lang.Named(`\.min\.js$`),
	}
	// runnable are the files that runners find by themselves.
	runnable = lang.Named(`(?:(?:[._-]test|\.spec|(?:^|/)test(?:-[^/]*)?)|(?:^|/)(?:test|__tests__)/.*)\.[cm]?[jt]sx?$`)
)

// Layout implements lang.Language.
func (Language) Layout() *lang.Layout { return &layout }

func snapshotOwner(file string) string {
	switch extension := path.Ext(file); {
	case extension == ".snapshot":
		return strings.TrimSuffix(file, extension)
	case extension == ".snap" && path.Base(path.Dir(file)) == "__snapshots__":
		return path.Join(path.Dir(path.Dir(file)), strings.TrimSuffix(path.Base(file), extension))
	}
	return ""
}

// Toolchain implements lang.Projects.
func (Language) Toolchain() lang.Toolchain {
	return lang.Toolchain{
		Version: []string{"node", "--version"},
		Env: []string{
			"npm_config_update_notifier=false", "npm_config_audit=false", "npm_config_fund=false",
			"YARN_NODE_LINKER=node-modules", "COREPACK_ENABLE_DOWNLOAD_PROMPT=0",
		},
		Caches: map[string]string{"npm_config_cache": "npm", "pnpm_config_store_dir": "pnpm", "YARN_CACHE_FOLDER": "yarn", "COREPACK_HOME": "corepack"},
	}
}

// Find implements lang.Projects.
func (l Language) Find(tree *lang.Tree) lang.Found {
	found := lang.Found{IsTest: runnable.Has, Scripts: scriptsRunByConfig(tree)}
	dirs := tree.Folders(packageJSON)
	// A project in another language may keep scripts among its tests' fixtures.
	alone := !tree.HasOtherLanguage(l)
	isTest := func(file string) bool { return alone && runnable.Has(file) }
	roots := workspaceRoots(tree, dirs)
	for _, dir := range tree.OrRoot(dirs, isTest, "node", "vitest", "jest") {
		root, member := roots[dir]
		if !member {
			root = dir
			found.Installs = append(found.Installs, l.install(tree, dir, roots))
		}
		// A member with no script of its own is tested by the root's, if there is one.
		if !member || len(testScript(tree, dir)) > 0 || len(testScript(tree, root)) == 0 {
			found.Units = append(found.Units, l.unit(tree, dir, root))
		}
		if tree.Has(dir, pnpmLock) || tree.Has(dir, pnpmWorkspace) {
			// This is how pnpm before version 11 is told, and npm warns of it.
			found.Caches = map[string]string{"npm_config_store_dir": "pnpm"}
		}
	}
	return found
}

func readPackage(tree *lang.Tree, dir string) manifest.Table {
	return manifest.Read(packageJSON, tree.Read(dir, packageJSON))
}

// workspaceRoots maps each member of a workspace to its outermost root.
func workspaceRoots(tree *lang.Tree, dirs []string) map[string]string {
	roots := map[string]string{}
	for _, root := range slices.Backward(dirs) {
		for _, pattern := range members(tree, root) {
			for _, dir := range dirs {
				if dir != root && doublestar.MatchUnvalidated(path.Join(root, pattern), dir) {
					roots[dir] = root
				}
			}
		}
	}
	return roots
}

func members(tree *lang.Tree, root string) []string {
	var pnpm map[string]any
	_, _ = yamlfile.Decode(pnpmWorkspace, tree.Read(root, pnpmWorkspace), &pnpm) // pnpm itself reports a broken file
	pkg := readPackage(tree, root)
	return slices.Concat(manifest.Table(pnpm).Strings("packages"), pkg.Strings("workspaces"), pkg.Strings("workspaces", "packages"))
}

func (l Language) unit(tree *lang.Tree, dir, root string) lang.Unit {
	commands := testScript(tree, dir)
	if len(commands) == 0 {
		commands = l.usualScript(tree, dir, root)
	}
	run := script{Commands: commands}
	return lang.Unit{Runner: run, Dir: dir, Opaque: run.runners() == 0}
}
