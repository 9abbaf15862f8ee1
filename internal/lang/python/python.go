// Package python is the Python language, with pytest.
package python

import (
	"maps"
	"os/exec"
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/manifest"
	"proofmill/internal/lang/shell"
)

const (
	pyproject = "pyproject.toml"
	uvLock    = "uv.lock"
	conftest  = "conftest.py"
)

// Language implements lang.Language.
type Language struct{}

// Name implements lang.Language.
func (Language) Name() string { return "Python" }

const requirementsFiles = `(?:^|/)(?:[^/]*requirements[^/]*|requirements/[^/]*)\.txt$`

var (
	layout = lang.Layout{
		ByProducts:      []string{"__pycache__/", "*.pyc", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/", "*.egg-info/", "/.venv/"},
		Extensions:      []string{".py"},
		Tests:           lang.Named(`_test\.py$`, `(?:^|/)(?:test_[^/]*|tests)\.py$`),
		Support:         lang.Named(`(?:^|/)conftest\.py$`),
		Snapshots:       []string{".ambr"},
		Manifests:       lang.Named(`(?:^|/)pyproject\.toml$`, requirementsFiles),
		Lockfiles:       map[string]lang.Lockfile{uvLock: {Manifest: pyproject, Shared: true}},
		RunnerSettings:  lang.Named(`(?:^|/)\.?pytest\.(?:ini|toml)$`),
		CheckerSettings: lang.Named(`(?:^|/)(?:\.?ruff\.toml|\.flake8|\.?mypy\.ini|\.?pylintrc)$`),
		Shadows: lang.Named(
			`(?:^|/)(?:(?:site|user)customize\.py|[^/]+\.pth|[^/]+\.(?:dist|egg)-info/entry_points\.txt)$`,
			`^(?:src/)?(?:_?pytest|pluggy|unittest)(?:\.py$|/)`,
			`(?:^|/)\.venv/`,
		),
	}
	requirements = lang.Named(requirementsFiles)
	// collected are the files that pytest finds by itself, and amongTests those and their helpers.
	collected  = lang.Named(`(?:(?:^|/)test_[^/]*|_test)\.py$`)
	amongTests = lang.Named(`(?:(?:^|/)test_[^/]*|_test|(?:^|/)tests/.*)\.py$`)
)

// Layout implements lang.Language.
func (Language) Layout() *lang.Layout { return &layout }

// Toolchain implements lang.Projects.
func (Language) Toolchain() lang.Toolchain {
	return lang.Toolchain{
		Version: []string{"python3", "--version"},
		// Compiled files are trusted by their time to the second, so one could stand in for the next version of its source.
		Env:    []string{"PYTHONDONTWRITEBYTECODE=1", "UV_LINK_MODE=copy", "PIP_DISABLE_PIP_VERSION_CHECK=1"},
		Caches: map[string]string{"PIP_CACHE_DIR": "pip", "UV_CACHE_DIR": "uv", "UV_PYTHON_INSTALL_DIR": "uv-python"},
	}
}

// Find implements lang.Projects.
func (l Language) Find(tree *lang.Tree) lang.Found {
	dirs := tree.Folders(pyproject, "setup.py", "pytest.ini")
	stray := func(file string) bool {
		return collected.Has(file) && !slices.ContainsFunc(dirs, func(dir string) bool { return lang.Within(file, dir) })
	}
	found := lang.Found{IsTest: amongTests.Has}
	for _, dir := range slices.Compact(append(tree.OrRoot(nil, stray, "pytest"), dirs...)) {
		found.Units = append(found.Units, lang.Unit{Runner: pytest{}, Dir: dir})
		switch {
		case tree.Has(dir, uvLock):
			found.Installs = append(found.Installs, lang.Install{
				Dir: dir, Setup: "uv sync --frozen --all-packages --all-extras",
				Manifest: pyproject, Lockfile: uvLock, Relock: lang.Always("uv lock"),
			})
		case !tree.Has(".", uvLock) || lang.IsAside(dir):
			found.Installs = append(found.Installs, lang.Install{Dir: dir, Setup: l.pipSetup(tree, dir)})
		}
	}
	return found
}

var testExtras = []string{"test", "tests", "testing", "dev"}

// pipSetup is empty when the operator's pytest is all that the project needs.
func (l Language) pipSetup(tree *lang.Tree, dir string) string {
	var arguments []string
	needed := map[string]string{}
	for _, file := range tree.Matching(requirements.Has) {
		home := path.Dir(file)
		if (home == dir || home == path.Join(dir, "requirements")) && !strings.Contains(path.Base(file), "doc") {
			maps.Copy(needed, l.Dependencies(file, tree.Content[file]))
			arguments = append(arguments, "-r", strings.TrimPrefix(file, dir+"/"))
		}
	}
	project := manifest.Read(pyproject, tree.Read(dir, pyproject))
	listed := project.Strings("project", "dependencies")
	for _, extra := range testExtras {
		listed = slices.Concat(listed, project.Strings("project", "optional-dependencies", extra), project.Strings("dependency-groups", extra))
	}
	addRequirements(needed, listed)
	arguments = append(arguments, listed...)
	delete(needed, "pytest")
	// A build may write a module, such as the one that holds the version, and only setup.py knows what it requires.
	mustBuild := slices.Contains(project.Strings("project", "dynamic"), "version") || tree.Has(dir, "setup.py")
	if _, err := exec.LookPath("pytest"); err != nil {
		arguments = append(arguments, "pytest")
	} else if len(needed) == 0 && !mustBuild {
		return ""
	}
	const pip = ".venv/bin/python -m pip install --quiet "
	script := "python3 -m venv --system-site-packages .venv"
	if len(arguments) > 0 {
		script += " && " + pip + shell.Quote(arguments...)
	}
	if mustBuild {
		// Most suites also run without it, and one that does not then says why.
		script += " && { " + pip + "--editable . || true; }"
	}
	return script
}
