package python

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/environment"
	"proofmill/internal/lang"
	"proofmill/internal/lang/junit"
	"proofmill/internal/lang/shell"
)

type files map[string]string

func (f files) detect(base *lang.Tree) *lang.Repository {
	tree := &lang.Tree{Files: append(slices.Sorted(maps.Keys(f)), "tests/test_a.py"), Content: map[string][]byte{}, Base: base, OnPath: environment.HasProgram}
	languages := lang.Set{Known: []lang.Language{Language{}}, Other: junit.Language{}}
	for name, content := range f {
		if languages.Reads(name) {
			tree.Content[name] = []byte(content)
		}
	}
	return languages.Detect(tree)
}

func onlyOnPath(t *testing.T, programs ...string) {
	dir := t.TempDir()
	for _, program := range programs {
		if err := os.WriteFile(filepath.Join(dir, program), nil, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
}

const built = "[build-system]\n[project]\nname = 'a'\n"

var setups = []struct {
	name       string
	files      files
	has, lacks string
}{
	{"extras", files{pyproject: built + "[project.optional-dependencies]\ntests = ['x']\ndocs = ['y']\ndev = ['z']"}, "--editable '.[tests]'", "docs dev z"},
	{"a group for development alone", files{pyproject: built + "[project.optional-dependencies]\ndev = ['x>1', 'Sphinx', 'twine']"}, "'x>1' --editable", "Sphinx twine dev"},
	{"groups that include others", files{pyproject: "[dependency-groups]\ntest = [{include-group = 'a'}, {include-group = 'docs'}]\na = ['x', {include-group = 'test'}]\ndocs = ['y']"}, "x", "y --editable"},
	{"PDM", files{pyproject: "[tool.pdm.dev-dependencies]\ntest = ['x']\ndoc = ['y']", "pdm.lock": ""}, "x pdm.lock", "y"},
	{"Hatch", files{pyproject: "[project.optional-dependencies]\ncli = ['c']", hatchTOML: "[envs.test]\ndependencies = ['x']\nfeatures = ['cli']\n[envs.docs]\ndependencies = ['y']"}, "x c", "y"},
	{"Poetry", files{pyproject: "[tool.poetry]\npackage-mode = false\n[tool.poetry.dependencies]\npython = '^3.9'\nx = '^1.2'\n[tool.poetry.group.dev.dependencies]\nfuro = '*'\nz = '*'"}, "'x>=1.2,<2' z", "furo python --editable"},
	{"setup.cfg", files{setupCfg: "[metadata]\nname = a\n[options]\ntests_require =\n  x\n  # why\n  z # why\n[options.extras_require]\ntesting =\n  w\ndocs = y\n"}, "x z '.[testing]'", "y why"},
	{"setup.py", files{setupPy: "setup(tests_require=['x'], extras_require={'test': TEST, 'docs': ['y']})\n"}, "x '.[test]'", "y"},
	{"tox", files{setupPy: "setup()\n", toxINI: "[testenv]\ndeps =\n  x\n  py27: y\n  -r{toxinidir}/ci-requirements.txt\nextras = cli\n", "ci-requirements.txt": "z\n"}, "x z '.[cli]'", "y"},
	{
		"requirements files", files{"requirements.txt": "a\n", "tests/requirements.txt": "b\n", "requirements/packaging.txt": "c\n", "requirements-dev.txt": "d\n"},
		"requirements.txt tests/requirements.txt", "requirements/packaging.txt requirements-dev.txt",
	},
	{"a file that includes the docs'", files{"requirements-dev.txt": "x\n-r requirements-docs.txt\n", "requirements-docs.txt": "y\n"}, "x", "y -r"},
	{"uv.lock without uv", files{pyproject: built, uvLock: ""}, "--editable uv.lock", "sync"},
}

func TestSetUpInstallsWhatTestsNeedAndNoMore(t *testing.T) {
	onlyOnPath(t, "pytest")
	for _, tc := range setups {
		setup := tc.files.detect(nil).SetupCommand()
		words := strings.Fields(strings.ReplaceAll(setup, "; }", ""))
		for _, word := range strings.Fields(tc.has + " " + tc.lacks) {
			if want := slices.Contains(strings.Fields(tc.has), word); slices.Contains(words, word) != want {
				t.Errorf("%s: want %s %v in %s", tc.name, word, want, setup)
			}
		}
		untidy := files{}
		for name, content := range tc.files {
			untidy[name] = "\uFEFF" + strings.ReplaceAll(content, "\n", "\r\n\r\n")
		}
		if got := untidy.detect(nil).SetupCommand(); got != setup {
			t.Errorf("%s: with CRLF it is %s", tc.name, got)
		}
	}
}

func TestUVInstallsTheTestsGroupAndNotTheDocs(t *testing.T) {
	onlyOnPath(t, "uv")
	const want = "uv sync --frozen --all-packages --all-extras --no-extra=docs --no-group=release --group=tests"
	f := files{uvLock: "\nrelease = [", pyproject: "[project.optional-dependencies]\ndocs = []\ncli = []\n[dependency-groups]\ntests = []\ntests-random = []\nrelease = []\nbench = []"}
	if got := f.detect(nil).SetupCommand(); got != want {
		t.Error(got)
	}
}

func TestALockfileThatAChangeOutdatesPinsNothing(t *testing.T) {
	asking := func(version string) files {
		return files{"poetry.lock": "", pyproject: "[tool.poetry.dependencies]\nx = '" + version + "'"}
	}
	base := asking("^1").detect(nil)
	if head := asking("^2").detect(base.Tree); !strings.Contains(base.SetupCommand(), "poetry.lock") || strings.Contains(head.SetupCommand(), "poetry.lock") {
		t.Errorf("%s, then %s", base.SetupCommand(), head.SetupCommand())
	}
}

func TestPoetrysConstraints(t *testing.T) {
	for constraint, want := range map[string]string{
		"^1.2.3": ">=1.2.3,<2", "^0.2.3": ">=0.2.3,<0.3", "^0.0.3": ">=0.0.3,<0.0.4", "~1.2.3": ">=1.2.3,<1.3", "~1": ">=1,<2",
		"*": "", "1.2.*": "==1.2.*", ">= 1, < 3": ">=1,<3", "~=1.2": "~=1.2", "^1 || ^2b1": ">=2b1,<3",
	} {
		if got := strings.Join(specifiers(constraint), ","); got != want {
			t.Errorf("%s: %s", constraint, got)
		}
	}
}

func TestTheRunnerIsTheProjectsOwn(t *testing.T) {
	for want, f := range map[string]files{
		"pytest":                          {"manage.py": "", "requirements.txt": "pytest-django"},
		"python manage.py test --noinput": {"manage.py": "", "poetry.lock": "pytest"},
		"python site/manage.py test --noinput site":   {"site/manage.py": ""},
		"python -m unittest discover -s tests":        {toxINI: "[testenv]\ncommands = coverage run -m unittest discover -f -s {posargs:tests}"},
		"python -m django test --settings=a.settings": {toxINI: "[testenv]\ncommands =\n  flake8\n  django-admin test --settings=a.settings {posargs}"},
	} {
		if got := f.detect(nil).TestCommand(); got != want {
			t.Errorf("%v: %s", f, got)
		}
	}
}

func FuzzSetUp(f *testing.F) {
	for _, tc := range setups {
		for _, content := range tc.files {
			f.Add(content)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		specifiers(text)
		setup := files{pyproject: text, setupCfg: text, setupPy: text, toxINI: text, "requirements-dev.txt": text}.detect(nil).SetupCommand()
		for _, words := range shell.Calls(setup) {
			if words[0] != "python3" && words[0] != ".venv/bin/python" {
				t.Errorf("a manifest's text became the command %q", words)
			}
		}
	})
}
