// Package python is the Python language, with pytest, unittest and Django's runner.
package python

import (
	"path"
	"slices"

	"proofmill/internal/lang"
	"proofmill/internal/lang/manifest"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/testcmd"
)

const (
	pyproject = "pyproject.toml"
	uvLock    = "uv.lock"
	conftest  = "conftest.py"
	setupPy   = "setup.py"
	setupCfg  = "setup.cfg"
	toxINI    = "tox.ini"
	hatchTOML = "hatch.toml"
)

// Language implements lang.Language.
type Language struct{}

// Name implements lang.Language.
func (Language) Name() string { return "Python" }

const requirementsFiles = `(?:^|/)(?:[^/]*requirements[^/]*|requirements/[^/]*)\.txt$`

var (
	layout = lang.Layout{
		ByProducts:     []string{"__pycache__/", "*.pyc", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/", "*.egg-info/", "/.venv/", ".coverage"},
		LinksLate:      true,
		Extensions:     []string{".py"},
		Tests:          pathset.Named(`_test\.py$`, `(?:^|/)(?:test_[^/]*|tests)\.py$`, `^test\.py$`),
		Support:        pathset.Named(`(?:^|/)conftest\.py$`),
		Ships:          ships,
		Snapshots:      []string{".ambr"},
		Manifests:      pathset.Named(`(?:^|/)pyproject\.toml$`, requirementsFiles),
		Lockfiles:      map[string]lang.Lockfile{uvLock: {Manifest: pyproject, Shared: true}},
		Workspaces:     pathset.Named(`(?:^|/)(?:setup\.(?:py|cfg)|tox\.ini|hatch\.toml|(?:poetry|pdm|uv)\.lock)$`),
		RunnerSettings: pathset.Named(`(?:^|/)\.?pytest\.(?:ini|toml)$`),
		LinterSettings: pathset.Named(`(?:^|/)(?:\.?ruff\.toml|\.flake8|\.?mypy\.ini|\.?pylintrc)$`),
		Shadows: pathset.Named(
			`(?:^|/)(?:(?:site|user)customize\.py|[^/]+\.pth|[^/]+\.(?:dist|egg)-info/entry_points\.txt)$`,
			`^(?:src/)?(?:_?pytest|proofmill_pytest|pluggy|unittest)(?:\.py$|/)`,
			`(?:^|/)\.venv/`,
		),
	}
	requirements = pathset.Named(requirementsFiles)
	// collected are the files that pytest finds by itself, and amongTests adds their helpers.
	collected  = pathset.Named(`(?:(?:^|/)test_[^/]*|_test)\.py$`)
	amongTests = pathset.Named(`(?:(?:^|/)test_[^/]*|_test|(?:^|/)tests/.*|(?:^|/)tests|^test|(?:^|/)test/test[^/]*)\.py$`)
	// discovered adds the files that only unittest finds.
	discovered = pathset.Named(`(?:(?:^|/)test_[^/]*|_test|(?:^|/)tests|^test|(?:^|/)tests?/test[^/]*)\.py$`)
)

// Layout implements lang.Language.
func (Language) Layout() *lang.Layout { return &layout }

// ships is true of a package inside a package, such as django.test.
func ships(tree *lang.Tree, folder string) bool {
	return tree.Has(folder, "__init__.py") && tree.Has(path.Dir(folder), "__init__.py")
}

// Toolchain implements lang.Projects.
func (Language) Toolchain() lang.Toolchain {
	return lang.Toolchain{
		Version: []string{"python3", "--version"},
		// Compiled files are trusted by their time to the second, so a stale file could stand in for the next version of its source.
		// Packages are then compiled only as they are installed, which uv does not do unasked.
		Env:    []string{"PYTHONDONTWRITEBYTECODE=1", "UV_COMPILE_BYTECODE=1", "UV_LINK_MODE=copy", "PIP_DISABLE_PIP_VERSION_CHECK=1"},
		Caches: map[string]string{"PIP_CACHE_DIR": "pip", "UV_CACHE_DIR": "uv", "UV_PYTHON_INSTALL_DIR": "uv-python", "MYPY_CACHE_DIR": "mypy"},
	}
}

// Find implements lang.Projects.
func (l Language) Find(tree *lang.Tree) lang.Found {
	dirs := projectFolders(tree)
	stray := func(file string) bool {
		return discovered.Has(file) && !slices.ContainsFunc(dirs, func(dir string) bool { return pathset.Within(file, dir) })
	}
	found := lang.Found{IsTest: amongTests.Has}
	for _, dir := range slices.Compact(append(tree.OrRoot(nil, stray, "pytest"), dirs...)) {
		p := readProject(tree, dir)
		runner := p.runner()
		found.Units = append(found.Units, testcmd.Unit{Runner: runner, Dir: dir, VersionScript: versionScript(runner)})
		found.Packages = append(found.Packages, lang.Package{Name: nameOf(p.toml.String("project", "name")), Dir: dir, Manifest: pyproject})
		// A workspace of uv's has one environment, at its root.
		if p.workspace() == "" || !tree.HasProgram("uv") {
			found.Installs = append(found.Installs, p.install())
		}
	}
	return found
}

// projectFolders leaves out a setup.cfg that only configures tools.
func projectFolders(tree *lang.Tree) []string {
	proper := tree.Folders(pyproject, setupPy, "pytest.ini")
	return slices.DeleteFunc(tree.Folders(pyproject, setupPy, "pytest.ini", setupCfg), func(dir string) bool {
		if slices.Contains(proper, dir) {
			// Inside a package, setup.py is a module like any other.
			return dir != "." && tree.Has(dir, "__init__.py") && !tree.Has(dir, pyproject) && !tree.Has(dir, "pytest.ini")
		}
		return manifest.ReadINI(tree.Read(dir, setupCfg)).Text("metadata", "name") == ""
	})
}
