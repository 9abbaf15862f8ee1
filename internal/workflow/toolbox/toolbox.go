// Package toolbox equips an agent's shell, so that the commands in its prompt work as written.
//
// Nothing here gives an agent a network: what needs a registry runs in another sandbox, as a fixed command.
package toolbox

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/sandbox"
	"proofmill/internal/workspace"
)

// folder holds the programs, outside the checkout.
const folder = "bin"

var (
	//go:embed ask_versions.sh
	askVersions string
	//go:embed screenshot.sh
	screenshot string
)

// Toolbox is what agents get in one repository.
type Toolbox struct{ Pool *workspace.Pool }

// TestCommands has one command for each project.
func (t Toolbox) TestCommands() (commands []string) {
	base := t.Pool.BaseTree()
	projects := base.Projects
	if len(projects) == 0 {
		projects = base.Idle
	}
	for _, project := range projects {
		commands = append(commands, project.InSandbox())
	}
	return slices.Compact(commands)
}

// AppURL is where the web app runs for a screenshot. It is empty if the config starts none.
func (t Toolbox) AppURL() string {
	if t.Pool.Config.Browser.Start == "" {
		return ""
	}
	return t.Pool.Config.Browser.URL
}

// Equip writes the programs into a workspace in which nothing runs, and returns the variables for an agent there.
func (t Toolbox) Equip(ws *workspace.Workspace) (env []string, err error) {
	box := ws.Box
	bin := path.Join(box.Inside(sandbox.IO), folder)
	programs := t.shims(box.Inside(sandbox.Checkout), bin)
	programs["proofmill-versions"] = assign("mailbox", box.Inside(sandbox.IO)) + askVersions
	if url := t.AppURL(); url != "" {
		programs["proofmill-screenshot"] = assign("checkout", box.Inside(sandbox.Checkout)) + assign("url", strings.TrimRight(url, "/")) +
			assign("start", t.Pool.Config.Browser.Start) + screenshot
	}
	if err := box.Remove(sandbox.IO, folder); err != nil {
		return nil, err
	}
	for name, script := range programs {
		err = errors.Join(err, box.WriteFile(sandbox.IO, path.Join(folder, name), []byte("#!/bin/sh\n"+script)),
			os.Chmod(filepath.Join(box.Host(sandbox.IO), folder, name), 0o755))
	}
	return append(slices.Clone(ws.Env), strings.Replace(ws.SearchPath(), "=", "="+bin+":", 1)), err
}

func assign(name, value string) string { return name + "=" + shell.Quote(value) + "\n" }

// placedShim is a shim for the project in one folder.
type placedShim struct {
	testcmd.Shim
	dir string
}

// shims returns a script for each program that has a shim. It serves the project around the
// working folder, or else the outermost one.
func (t Toolbox) shims(root, bin string) map[string]string {
	base := t.Pool.BaseTree()
	byProgram := map[string][]placedShim{}
	add := func(dir string, shims []testcmd.Shim) {
		for _, shim := range shims {
			byProgram[shim.Program] = append(byProgram[shim.Program], placedShim{shim, path.Join(root, dir)})
		}
	}
	for _, project := range slices.Concat(base.Projects, base.Idle) {
		add(project.Dir, project.Shims(root))
	}
	for _, linter := range t.Pool.Linters() {
		add(linter.Dir, linter.Shims)
	}
	scripts := map[string]string{}
	for program, shims := range byProgram {
		slices.SortStableFunc(shims, func(a, b placedShim) int { return cmp.Compare(len(b.dir), len(a.dir)) })
		// Without its own folder on PATH, a shim finds the program that it stands in for.
		script := assign("bin", bin+":") + `case $PATH in *"$bin"*) PATH=${PATH%%"$bin"*}${PATH#*"$bin"} ;; esac` + "\ncase $PWD/ in\n"
		for i, shim := range shims {
			pattern := shell.Quote(shim.dir) + "/*"
			if i == len(shims)-1 {
				pattern = "*"
			}
			script += fmt.Sprintf("%s)\n%s%s\n;;\n", pattern, assign("project", shim.dir), shim.Script)
		}
		scripts[program] = script + "esac\n"
	}
	return scripts
}
