package environment_test

import (
	"os"
	"path/filepath"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/tests"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/judgetest"
	"proofmill/internal/testkit/testenv"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

// shim puts a script first on PATH, as a version manager does, and returns its folder.
func shim(t *testing.T, name, script string) string {
	dir := filepath.Join(harness.Dir(t), "shims")
	harness.Must(t, os.Mkdir(dir, 0o755))
	harness.Must(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755))
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	return dir
}

// managedNode says that its version is that of the nearest .nvmrc, or else that of the file "default" beside it.
func managedNode(t *testing.T) (defaultFile string) {
	node := testenv.Need(t, "node")
	dir := shim(t, "node", `[ "$1" = --version ] || exec `+node+` "$@"; cat .nvmrc 2>/dev/null || cat "${0%/*}/default"`)
	defaultFile = filepath.Join(dir, "default")
	harness.Must(t, os.WriteFile(defaultFile, []byte("v20.1.0"), 0o644))
	return defaultFile
}

var nodeProject = judgetest.Files{"calc.js": judgetest.Buggy, "test/double.test.js": judgetest.NodeTest("doubles", "calc.double(3)", "6")}

func toolchainsOf(f *judgetest.Fixture, head string) map[string]string {
	verdict := f.Want(tests.Gate, head, judge.Passed)
	return tests.Environment.Of(&verdict).Toolchains
}

func TestAVerdictNamesTheToolchainThatTheChangeChose(t *testing.T) {
	managedNode(t)
	f := judgetest.Alone(t, config.Config{}, nodeProject)
	if got := toolchainsOf(f, f.Change(judgetest.Files{".nvmrc": "22.3.0"})); got["node"] != "22.3.0" {
		t.Errorf("toolchains = %v", got)
	}
}

func TestAnUpgradeMakesCachedResultsStale(t *testing.T) {
	defaultFile := managedNode(t)
	f := judgetest.Alone(t, config.Config{}, nodeProject)
	head := f.Change(judgetest.Fix)
	before := toolchainsOf(f, head)
	f.Must(os.WriteFile(defaultFile, []byte("v24.0.0"), 0o644))
	if after := toolchainsOf(f, head); before["node"] != "20.1.0" || after["node"] != "24.0.0" || f.Commands.Load() != 4 {
		t.Errorf("%v, and then %v, in %d commands", before, after, f.Commands.Load())
	}
}

func TestAToolchainThatSetUpChoosesIsNamed(t *testing.T) {
	managedNode(t)
	f := judgetest.Alone(t, config.Config{Setup: "echo 18.0.1 > .nvmrc"}, nodeProject)
	if got := toolchainsOf(f, f.Change(judgetest.Fix)); got["node"] != "18.0.1" {
		t.Errorf("toolchains = %v", got)
	}
}

func TestEachProjectIsAskedInItsOwnFolder(t *testing.T) {
	managedNode(t)
	f := judgetest.Alone(t, config.Config{}, judgetest.Files{"a/package.json": "{}", "b/package.json": "{}", "b/.nvmrc": "22.3.0", "c/package.json": "{}"})
	bench := f.Workbench()
	env, err := bench.Environment(t.Context(), bench.BaseTree())
	if err != nil || env.Toolchains["node"] != "20.1.0, 22.3.0" {
		t.Errorf("%+v, %v", env, err)
	}
}

func TestThePythonThatRunsPytestIsNamedAndNotTheOneOnPath(t *testing.T) {
	testenv.Need(t, "pytest")
	shim(t, "python3", `[ "$1" = --version ] && echo Python 2.0.0 || exec `+testenv.Need(t, "python3")+` "$@"`)
	const test = "import platform, pytest\n\n@pytest.mark.parametrize('v', [platform.python_version()])\ndef test_on(v):\n    assert v\n"
	f := judgetest.Alone(t, config.Config{}, judgetest.Files{"test_a.py": test})
	base, err := f.Workbench().Baseline(t.Context())
	f.Must(err)
	if len(base.Tests) != 1 || base.Tests[0].Name() != "test_on["+base.Toolchains["python3"]+"]" {
		t.Errorf("%v ran %+v", base.Toolchains, base.Tests)
	}
}

func TestOnlySetUpCanDownloadTheGoThatAModuleAsksFor(t *testing.T) {
	testenv.Need(t, "go")
	for version, want := range map[string]string{"1.18": "", "1.999.0": "go version"} {
		f := judgetest.Alone(t, config.Config{}, judgetest.Files{"go.mod": "module a\n\ngo " + version + "\n", "a_test.go": "package a\n"})
		if got := f.Workbench().BaseTree().SetupCommand(); got != want {
			t.Errorf("go %s is set up with %q, want %q", version, got, want)
		}
	}
}
