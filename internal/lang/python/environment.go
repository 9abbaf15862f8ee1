package python

import (
	"strings"

	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testcmd"
)

// environment is the start of a runner's script. It leaves the project's own Python in $python, and first on PATH.
func environment(site testcmd.Site, roots []string) string {
	script := `python=python3
for venv in ` + shell.Quote(site.Root+"/.venv") + ` "$PWD/.venv"; do
  [ -x "$venv/bin/python" ] && python=$venv/bin/python PATH=$venv/bin:$PATH
done
`
	if len(roots) == 0 {
		return script
	}
	folders := strings.ReplaceAll("$PWD/"+strings.Join(roots, ":$PWD/"), "/.", "")
	return script + `export PYTHONPATH="` + folders + `${PYTHONPATH:+:$PYTHONPATH}"` + "\n"
}
