package javascript

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/shell"
)

// The lockfiles.
const (
	npmLock       = "package-lock.json"
	npmShrinkwrap = "npm-shrinkwrap.json"
	pnpmLock      = "pnpm-lock.yaml"
	yarnLock      = "yarn.lock"
	bunLock       = "bun.lock"
	bunBinaryLock = "bun.lockb"
)

// ownHeaders has node-gyp compile against the Node that runs it. It would otherwise download the headers from a host that is no registry.
const ownHeaders = `prefix=$(node -p 'path.resolve(process.execPath, "../..")') && [ -f "$prefix/include/node/node.h" ] && ` +
	`export npm_config_nodedir="${npm_config_nodedir:-$prefix}"`

// npm 12 reads no shrinkwrap, so for a while it goes by the other name.
const (
	shrinkwrapAsLock = `[ -e package-lock.json ] || { cp npm-shrinkwrap.json package-lock.json && trap 'rm -f package-lock.json' EXIT; }`
	relockShrinkwrap = `(mv npm-shrinkwrap.json package-lock.json && trap 'mv package-lock.json npm-shrinkwrap.json' EXIT && %s)`
)

// installInputs are the package managers' settings, and the patches that they apply.
var installInputs = pathset.Named(`(?:npm|yarn)[^/]*$`, `(?:^|/)bunfig\.toml$`, `\.patch$`)

// npmRelock keeps a lockfile of the first format, all of which npm would otherwise rewrite.
const npmRelock = `npm install --package-lock-only --ignore-scripts $(grep -qs '^ *"lockfileVersion": 1,' package-lock.json && echo --lockfile-version=1)`

func (l Language) install(tree *lang.Tree, dir string, roots map[string]string) lang.Install {
	install := lang.Install{Dir: dir, Manifest: packageJSON, Lockfile: npmLock, Prelude: ownHeaders}
	relock := npmRelock
	switch {
	case bunLockfile(tree, dir) != "" && tree.HasProgram("bun"):
		install.Lockfile = bunLockfile(tree, dir)
		install.Setup = "bun install --frozen-lockfile"
		relock = "bun install --lockfile-only --ignore-scripts"
	case tree.Has(dir, pnpmLock):
		pnpm := program(tree, dir, "pnpm", "pnpm@10")
		install.Lockfile = pnpmLock
		install.Setup = pnpm + " install --frozen-lockfile --prefer-offline"
		// pnpm asks the registry about every locked package, even another system's, which a mirror may lack.
		if bytes.Equal(tree.Read(dir, pnpmLock), tree.Judging().Read(dir, pnpmLock)) {
			install.Fallback = install.Setup + " --config.trust-lockfile=true"
		}
		relock = pnpm + " install --lockfile-only --no-frozen-lockfile --ignore-scripts"
	case tree.Has(dir, pnpmWorkspace):
		install.Setup = program(tree, dir, "pnpm", "pnpm@10") + " install --no-lockfile --prefer-offline"
		relock = ""
	case tree.Has(dir, yarnLock) && (tree.Has(dir, ".yarnrc.yml") || modernYarn(tree, dir) != ""):
		yarn := cmp.Or(modernYarn(tree, dir), program(tree, dir, "yarn", "yarn@1"))
		install.Lockfile = yarnLock
		install.Setup = yarn + " install --immutable"
		relock = yarn + " install --no-immutable --mode=update-lockfile"
	case tree.Has(dir, yarnLock):
		yarn := program(tree, dir, "yarn", "yarn@1") + ` install --non-interactive --registry "${npm_config_registry:-}"`
		install.Lockfile = yarnLock
		install.Setup = yarn + " --frozen-lockfile --prefer-offline"
		relock = yarn + " --ignore-scripts"
	case tree.Has(dir, npmShrinkwrap):
		install.Lockfile = npmShrinkwrap
		install.Prelude += "; " + shrinkwrapAsLock
		if !tree.Has(dir, npmLock) {
			relock = fmt.Sprintf(relockShrinkwrap, relock)
		}
		install.Setup = "npm ci --prefer-offline"
	case tree.Has(dir, npmLock):
		install.Setup = "npm ci --prefer-offline"
	default:
		install.Setup = "npm install --no-package-lock --prefer-offline"
		relock = ""
	}
	if strings.HasPrefix(install.Setup, "npm ") {
		install.Fallback = withLess(install.Setup, tree, dir)
	}
	isWorkspace := slices.Contains(slices.Collect(maps.Values(roots)), dir)
	if !isWorkspace && len(l.Dependencies(packageJSON, tree.Read(dir, packageJSON))) == 0 {
		install.Setup = ""
	}
	if relock != "" {
		install.Relock = lang.Always(relock)
	}
	manager, _, _ := strings.Cut(install.Setup, " install ")
	if strings.HasPrefix(manager, "npm ") {
		manager = "npm"
	}
	install.Cache = l.installCache(tree, dir, roots, manager)
	install.Cache.Unpinned = relock == ""
	noteOtherLockfiles(&install, tree)
	return install
}

// bunLockfile names Bun's lockfile, if the project has no other or names Bun as its package manager.
func bunLockfile(tree *lang.Tree, dir string) string {
	has := func(name string) bool { return tree.Has(dir, name) }
	named := strings.HasPrefix(readPackage(tree, dir).String("packageManager"), "bun@")
	switch {
	case !named && slices.ContainsFunc([]string{npmLock, npmShrinkwrap, pnpmLock, yarnLock}, has):
		return ""
	case has(bunLock):
		return bunLock
	case has(bunBinaryLock):
		return bunBinaryLock
	}
	return ""
}

func noteOtherLockfiles(install *lang.Install, tree *lang.Tree) {
	if install.Setup == "" {
		return
	}
	instead := "set-up installs from `" + install.Lockfile + "`"
	if install.Cache.Unpinned {
		instead = "set-up takes the newest versions that `package.json` allows"
	}
	for _, name := range []string{npmLock, npmShrinkwrap, pnpmLock, yarnLock, bunLock, bunBinaryLock, "deno.lock"} {
		switch {
		case name == install.Lockfile && !install.Cache.Unpinned:
		case name == bunLockfile(tree, install.Dir):
			install.PassOver(tree, "Bun is not installed, so "+instead, name)
		default:
			install.PassOver(tree, instead, name)
		}
	}
}

// afterInstall lists the project's own scripts that npm runs after it has installed the packages.
var afterInstall = []string{"preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare"}

func scriptsOfInstall(tree *lang.Tree, dir string) []string {
	scripts := readPackage(tree, dir).Table("scripts")
	return slices.DeleteFunc(slices.Clone(afterInstall), func(name string) bool { return scripts[name] == nil })
}

// installCache has no Folder if the packages depend on more of the project than its manifests.
func (l Language) installCache(tree *lang.Tree, root string, roots map[string]string, manager string) lang.InstallCache {
	byNpm := manager == "npm"
	for _, dir := range tree.Folders(packageJSON) {
		if dir != root && roots[dir] != root {
			continue
		}
		scripted := slices.ContainsFunc(scriptsOfInstall(tree, dir), func(name string) bool { return name != "prepublish" })
		versions := slices.Collect(maps.Values(l.Dependencies(packageJSON, tree.Read(dir, packageJSON))))
		copied := slices.ContainsFunc(versions, func(version string) bool { return strings.HasPrefix(version, "file:") })
		if copied || tree.Has(dir, "binding.gyp") || scripted && dir != root {
			return lang.InstallCache{}
		}
	}
	cached := lang.InstallCache{Folder: "node_modules", Inputs: []pathset.Names{installInputs}, SelfContained: byNpm, Portable: byNpm}
	own, run := scriptsOfInstall(tree, root), `npm run "$script" --ignore-scripts`
	if !byNpm {
		own, run = slices.DeleteFunc(own, func(name string) bool { return name == "prepublish" }), manager+` run "$script"`
	}
	if len(own) > 0 && manager != "" {
		cached.Then = `{ [ "$(npm config get ignore-scripts)" = true ] || (for script in ` + strings.Join(own, " ") + "; do " + run + " || exit; done); }"
	}
	return cached
}

// program is a package manager's command: the operator's, or else the one that the project pins.
func program(tree *lang.Tree, dir, name, fallback string) string {
	if tree.HasProgram(name) {
		return name
	}
	pinned, _, _ := strings.Cut(readPackage(tree, dir).String("packageManager"), "+")
	if name == "pnpm" && strings.HasPrefix(pinned, "pnpm@") {
		fallback = pinned
	}
	return "npx --yes --prefer-offline " + shell.Quote(fallback)
}

// modernYarn is the command for the Yarn 2 or later that a project pins, or "". Yarn 1 refuses
// such a project, and Corepack would need a host that is no registry.
func modernYarn(tree *lang.Tree, dir string) string {
	pinned, _, _ := strings.Cut(readPackage(tree, dir).String("packageManager"), "+")
	version, isYarn := strings.CutPrefix(pinned, "yarn@")
	if !isYarn || strings.HasPrefix(version, "1.") {
		return ""
	}
	return "npx --yes --prefer-offline --package " + shell.Quote("@yarnpkg/cli-dist@"+version) + " yarn"
}
