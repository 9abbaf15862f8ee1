package python

import (
	"strings"

	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testcmd"
)

// prelude is the start of a runner's script. It leaves the project's own Python in $python, and first on PATH.
func prelude(site testcmd.Site, roots []string) string {
	script := "root=" + shell.Quote(site.Root) + "\n" + choosePython
	if len(roots) == 0 {
		return script
	}
	folders := strings.ReplaceAll("$PWD/"+strings.Join(roots, ":$PWD/"), "/.", "")
	return script + `export PYTHONPATH="` + folders + `${PYTHONPATH:+:$PYTHONPATH}"` + "\n"
}

// shims start Python and pytest as a runner's script does.
func shims(root string, roots []string) []testcmd.Shim {
	start := "from=$PWD\ncd \"$project\" || exit\n" + prelude(testcmd.Site{Root: root}, roots) + "cd \"$from\" || exit\n"
	return []testcmd.Shim{
		{Program: "python", Script: start + `exec "$python" "$@"`},
		{Program: "pytest", Script: start + "export PYTHONPATH\n" + finding + `pytest "$@"`},
	}
}

// Shims implements testcmd.Shimmed.
func (p pytest) Shims(root string) []testcmd.Shim { return shims(root, p.Roots) }

// Shims implements testcmd.Shimmed.
func (u unittest) Shims(root string) []testcmd.Shim { return shims(root, u.Roots) }

// choosePython takes the nearest environment, since a workspace has one for all its members.
const choosePython = `python=python3 nearest=$PWD
while [ ! -x "$nearest/.venv/bin/python" ] && [ "${#nearest}" -gt "${#root}" ]; do nearest=${nearest%/*}; done
for venv in "$root/.venv" "$nearest/.venv"; do
  [ -x "$venv/bin/python" ] && python=$venv/bin/python PATH=$venv/bin:$PATH
done
`

// versionScript asks the Python that the runner would start. The pytest on PATH may belong to another than python3,
// so it is started too, with a module that ends it before it has loaded anything.
func versionScript(runner testcmd.Runner) string {
	if _, isPytest := runner.(pytest); !isPytest {
		return choosePython + `"$python" --version`
	}
	return choosePython + finding + `export PYTHONPATH="$(mktemp -d)"
echo 'import os, sys; print(sys.version, flush=True); os._exit(0)' >"$PYTHONPATH/sitecustomize.py"
pytest --version`
}
