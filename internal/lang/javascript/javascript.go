// Package javascript is JavaScript and TypeScript, with their package managers and test runners.
package javascript

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"proofmill/internal/lang"
	"proofmill/internal/lang/manifest"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testcmd"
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
		ByProducts: []string{
			"node_modules/", ".nyc_output/", "**/coverage/lcov-report/", "**/coverage/lcov.info", "**/coverage/coverage-final.json", "**/coverage/clover.xml",
			"**/coverage/tmp/",
		},
		LinksLate:  true,
		Extensions: []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"},
		Tests:      pathset.Named(`(?:[._-]test|[._]spec|\.test-d|\.tst)\.[cm]?[jt]sx?$`, `(?:^|/)test(?:-[^/]*)?\.[cm]?[jt]s$`, `(?:^|/)test-d/`),
		Support:    pathset.Named(`(?:^|/)tap-snapshots/`),
		Snapshots:  []string{".snap", ".snapshot"},
		Ships:      ships,
		SnapshotOf: snapshotOwner,
		Manifests:  pathset.Named(`(?:^|/)package\.json$`),
		Lockfiles:  map[string]lang.Lockfile{npmLock: locked, npmShrinkwrap: locked, pnpmLock: locked, yarnLock: locked, bunLock: locked, bunBinaryLock: locked},
		Workspaces: pathset.Named(`(?:^|/)pnpm-workspace\.yaml$`),
		RunnerSettings: pathset.Named(
			`(?:^|/)(?:vitest|jest|ava|nyc)\.(?:config|workspace|projects|setup)\.\w+$`,
			`(?:^|/)(?:\.taprc|\.(?:nyc|c8)rc(?:\.\w+)?|mocha\.opts|jasmine\.json|support/jasmine\.[cm]?js)$`,
			`(?:^|/)(?:\.mocharc\.\w+|\.npmrc|\.yarnrc(?:\.yml)?|\.pnpmfile\.cjs|node\.config\.json)$`,
		),
		LinterSettings: pathset.Named(`(?:^|/)(?:\.eslint(?:rc[.\w]*|ignore)|eslint\.config\.\w+|\.prettier(?:rc[.\w]*|ignore)|biome\.jsonc?)$`),
		Shadows:        pathset.Named(`(?:^|/)node_modules/`),
		Bundles:        pathset.Named(`\.min\.js$`),
	}
	// runnable are the files that runners find by themselves.
	runnable = pathset.Named(`(?:(?:[._-]test|\.spec|(?:^|/)test(?:-[^/]*)?)|(?:^|/)(?:test|__tests__|spec)/.*)\.[cm]?[jt]sx?$`)
)

// Layout implements lang.Language.
func (Language) Layout() *lang.Layout { return &layout }

// ships is true of a folder that a package exports, or has in lib and does not run. A folder named test in src mostly sets tests up.
func ships(tree *lang.Tree, folder string) bool {
	pkg := readPackage(tree, path.Dir(path.Dir(folder)))
	exported := pkg.Value("exports", "./test") != nil || pkg.Value("exports", "./test/*") != nil
	return exported || path.Base(path.Dir(folder)) == "lib" && !strings.Contains(fmt.Sprint(pkg), "lib/test")
}

func snapshotOwner(file string) string {
	switch extension := path.Ext(file); {
	case extension == ".snapshot":
		return strings.TrimSuffix(file, extension)
	case extension == ".snap" && slices.Contains([]string{"__snapshots__", "snapshots"}, path.Base(path.Dir(file))):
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
			// pnpm takes copied packages to be out of date, and would install again before any script.
			"pnpm_config_verify_deps_before_run=false",
			// Set-up reaches only registries, and these packages fail to install when they cannot fetch a browser.
			"PUPPETEER_SKIP_DOWNLOAD=true", "PUPPETEER_SKIP_CHROMIUM_DOWNLOAD=true", "PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD=1",
			"CYPRESS_INSTALL_BINARY=0", "ELECTRON_SKIP_BINARY_DOWNLOAD=1", "CHROMEDRIVER_SKIP_DOWNLOAD=true", "GECKODRIVER_SKIP_DOWNLOAD=true",
		},
		Caches: map[string]string{
			"npm_config_cache": "npm", "pnpm_config_store_dir": "pnpm", "YARN_CACHE_FOLDER": "yarn", "COREPACK_HOME": "corepack", "BUN_INSTALL_CACHE_DIR": "bun",
		},
	}
}

// Find implements lang.Projects.
func (l Language) Find(tree *lang.Tree) lang.Found {
	found := lang.Found{IsTest: runnable.Has, Scripts: scriptsRunByConfig(tree), Configured: configuredUnit(tree)}
	dirs := tree.Folders(packageJSON)
	// A project in another language may keep scripts among its tests' fixtures.
	alone := !tree.HasOtherLanguage(l)
	isTest := func(file string) bool { return alone && runnable.Has(file) }
	roots := workspaceRoots(tree, dirs)
	declared := sync.OnceValue(func() map[string]string { return l.allDependencies(tree.Judging(), dirs) })
	for _, dir := range tree.OrRoot(dirs, isTest, "node", "vitest", "jest") {
		found.Packages = append(found.Packages, lang.Package{Name: readPackage(tree, dir).String("name"), Dir: dir, Manifest: packageJSON})
		root, member := roots[dir]
		if !member {
			root = dir
			found.Installs = append(found.Installs, l.install(tree, dir, roots))
		}
		if commands := groundwork(tree, dir); len(commands) > 0 {
			found.Units = append(found.Units, testcmd.Unit{Runner: script{Commands: commands, Groundwork: true}, Dir: dir, Opaque: true, Groundwork: true})
		}
		// A member with no script that can run is tested by the root's, if there is one.
		if !member || canStart(testScript(tree, dir), declared) || len(testScript(tree, root)) == 0 {
			found.Units = append(found.Units, l.unit(tree, dir, root))
		}
		if tree.Has(dir, pnpmLock) || tree.Has(dir, pnpmWorkspace) {
			// This is how pnpm before version 11 is told, and npm warns of it.
			found.Caches = map[string]string{"npm_config_store_dir": "pnpm"}
		}
	}
	return found
}

func (l Language) allDependencies(tree *lang.Tree, dirs []string) map[string]string {
	all := map[string]string{}
	for _, dir := range dirs {
		maps.Copy(all, l.Dependencies(packageJSON, tree.Read(dir, packageJSON)))
	}
	return all
}

func readPackage(tree *lang.Tree, dir string) manifest.Table {
	return manifest.Read(packageJSON, tree.Read(dir, packageJSON))
}

func (l Language) unit(tree *lang.Tree, dir, root string) testcmd.Unit {
	dependencies := l.allDependencies(tree, []string{root, dir})
	run := script{Commands: testScript(tree, dir), Tape: dependencies["tape"] != ""}
	if len(run.Commands) == 0 {
		run.Commands = usualScript(tree, dependencies)
		unit := testcmd.Unit{Runner: run, Dir: dir}
		if !slices.Contains(run.runners(), tool(nodeTest{})) {
			unit.Entry = "npx " + run.Command()
		}
		return unit
	}
	if len(run.runners()) == 0 {
		run.Commands = besideWrapper(run.Commands, tree.Judging(), dir)
	}
	// Any other runner may be given files of any name.
	findsByName := func(t tool) bool { return t == jest{} || t == vitest{} || t == nodeTest{} }
	entry := "npm test"
	if name := testScriptName(tree, dir); name != "test" {
		entry = "npm run " + shell.Quote(name)
	}
	return testcmd.Unit{Runner: run, Entry: entry, NamesTests: len(run.runners()) > 0, Dir: dir, Opaque: !slices.ContainsFunc(run.runners(), findsByName)}
}
