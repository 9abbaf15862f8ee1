package all_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"proofmill/internal/lang"
	"proofmill/internal/testkit/standin"
)

// onlyOnPath makes shell scripts the only programs on PATH.
func onlyOnPath(t *testing.T, scripts standin.Files) string {
	dir := t.TempDir()
	if err := scripts.Write(dir); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	return dir
}

func TestALockfileIsUsedOrNamed(t *testing.T) {
	bun := files{"package.json": withJest, "bun.lock": "", "a.test.js": ""}
	workspace := files{
		"py/pyproject.toml": "[tool.uv.workspace]\nmembers = ['a']", "py/uv.lock": "",
		"py/a/pyproject.toml": "[project]\nname = 'a'\ndependencies = ['x']", "py/a/test_a.py": "",
	}
	for _, tc := range []struct {
		files                  files
		program, setup, caveat string
	}{
		{bun, "bun", "bun install --frozen-lockfile", ""},
		{bun, "npm", "npm install", "`bun.lock` is not used: Bun is not installed"},
		{files{"package.json": withJest, "bun.lockb": "", "package-lock.json": "", "a.test.js": ""}, "bun", "npm ci", "`bun.lockb` is not used: set-up installs from `package-lock.json`"},
		{files{"package.json": withJest, "package-lock.json": "", "a.test.js": "", "site/package.json": withJest, "site/bun.lock": ""}, "npm", "npm ci", ""},
		{workspace, "uv", "(cd py && uv sync --frozen --all-packages --all-extras)", ""},
		{workspace, "pip", "../uv.lock >.venv/pins", "`py/uv.lock` is only partly used: uv is not installed"},
		{files{"Pipfile.lock": "", "test_a.py": ""}, "pytest", "", "`Pipfile.lock` is not used"},
	} {
		onlyOnPath(t, standin.Files{tc.program: "#!/bin/sh\n"})
		p := tc.files.detect(&lang.Tree{})
		setup, caveats := p.SetupCommand(), strings.Join(p.Caveats(), " ")
		if !strings.Contains(setup, tc.setup) || tc.program == "uv" && setup != tc.setup || !strings.HasPrefix(caveats, tc.caveat) || (caveats == "") != (tc.caveat == "") {
			t.Errorf("%v with %s: set-up is %q, and it says %q", tc.files, tc.program, setup, caveats)
		}
	}
}

func TestNpmIsShownNodesHeadersAndAShrinkwrapByItsOtherName(t *testing.T) {
	project := files{"package.json": withJest, "npm-shrinkwrap.json": "locked", "a.test.js": ""}
	checkout, usual := t.TempDir(), os.Getenv("PATH")
	if err := standin.Files(project).Write(checkout); err != nil {
		t.Fatal(err)
	}
	prefix := onlyOnPath(t, standin.Files{
		"node": "#!/bin/sh\ndirname $0\n", "include/node/node.h": "", "npm": "#!/bin/sh\necho $npm_config_nodedir $(cat package-lock.json)\n",
	})
	t.Setenv("PATH", prefix+":"+usual)
	t.Setenv("npm_config_nodedir", "")
	install := exec.Command("sh", "-c", project.detect(&lang.Tree{}).Installs[0].Script())
	install.Dir = checkout
	if said, err := install.CombinedOutput(); err != nil || string(said) != prefix+" locked\n" {
		t.Errorf("npm saw %q (%v)", said, err)
	}
	if _, err := os.Stat(filepath.Join(checkout, "package-lock.json")); err == nil {
		t.Error("the copy was left behind")
	}
}
