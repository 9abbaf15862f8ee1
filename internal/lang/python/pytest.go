package python

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/junit"
	"proofmill/internal/lang/shell"
	"proofmill/internal/text/usertext"
)

// prelude finds the project's code without installing it, and prefers the project's own pytest.
// A src that is itself a package must stay off the path, where its modules would hide the standard library's.
const prelude = `[ -e src/__init__.py ] || PYTHONPATH="$PWD/src${PYTHONPATH:+:$PYTHONPATH}"
export PYTHONPATH="$PWD${PYTHONPATH:+:$PYTHONPATH}"
for venv in "$PWD/.venv" "$root/.venv"; do
  for packages in "$venv"/lib/python*/site-packages; do
    [ -d "$packages" ] && PATH="$venv/bin:$PATH" && { [ -x "$venv/bin/pytest" ] || PYTHONPATH="$PYTHONPATH:$packages"; }
  done
done
command -v pytest >/dev/null || pytest() { python3 -m pytest "$@"; }
`

// Pytest's exit statuses.
const (
	testsFailed      = 1
	nothingCollected = 5
)

type pytest struct{}

func (pytest) Command() string { return "pytest" }

func (pytest) Prepare(selection lang.Selection, site lang.Site) lang.Job {
	script := "pytest -q --tb=short --maxfail=0 --continue-on-collection-errors --rootdir=. -o junit_family=xunit1 " +
		shell.Quote("-o", "cache_dir="+site.Scratch+"/cache", "--junitxml="+site.Scratch+"/report")
	if expression := keywords(selection.Names); expression != "" {
		script += " -k " + shell.Quote(expression)
	}
	script += fmt.Sprintf(" %s\nstatus=$?; [ $status = %d ] || exit $status", site.Arguments(selection.Files), nothingCollected)
	return lang.Job{
		Script: "root=" + shell.Quote(site.Root) + "\n" + prelude + script,
		Read:   func(exitCode int) lang.Report { return readReport(site, exitCode) },
	}
}

var functionName = regexp.MustCompile(`(?:^|[:.])(\w+)$`)

// keywords is empty unless every name shows its function.
func keywords(names []string) string {
	functions := make([]string, len(names))
	for i, name := range names {
		m := functionName.FindStringSubmatch(strings.ReplaceAll(lang.WithoutParameters(name), " > ", "::"))
		if m == nil {
			return ""
		}
		functions[i] = m[1]
	}
	return strings.Join(functions, " or ")
}

func readReport(site lang.Site, exitCode int) lang.Report {
	data, err := site.ReadScratch("report")
	if err != nil {
		return lang.NoReport(exitCode)
	}
	cases, err := junit.Parse(data)
	if err != nil {
		return lang.NoReport(exitCode)
	}
	var report lang.Report
	files := junit.NewFiles(site)
	for _, c := range cases {
		if c.Name == "" {
			report.Incomplete = "pytest was stopped in the middle of a test"
			continue
		}
		report.Tests = append(report.Tests, readCase(c, site.Dir, files))
	}
	if exitCode > testsFailed && report.Incomplete == "" {
		report.Incomplete = fmt.Sprintf("pytest exited with status %d, which no failed test explains", exitCode)
	}
	return report
}

func readCase(c junit.Case, dir string, files junit.Files) lang.Test {
	t := c.Test()
	t.File = path.Join(dir, c.File)
	module := strings.ReplaceAll(strings.TrimSuffix(c.File, ".py"), "/", ".")
	classes, own := strings.CutPrefix(c.Class, module)
	if own || c.Class == "pytest" {
		t.Suite = t.File
	} else {
		// An inherited test is reported with its base class's file.
		t.File = cmp.Or(files.Guess(lang.Test{Suite: c.Class}), t.File)
	}
	if own && classes != "" {
		t.Path = append(strings.Split(strings.TrimPrefix(classes, "."), "."), c.Name)
	}
	t.Origin = lang.WithoutParameters(t.Name())
	if len(c.Errors) > 0 && c.Errors[0].Message == "collection failure" {
		t.Kind = lang.Broken
	}
	if t.Status == lang.Failed {
		explain(&t, slices.Concat(c.Failures, c.Errors))
	}
	return t
}

// explain takes the lines that pytest marks as the error, and leaves out the code that it quotes.
func explain(t *lang.Test, problems []junit.Problem) {
	var marked, whole strings.Builder
	for _, problem := range problems {
		text := lang.Plain(cmp.Or(problem.Text, problem.Message))
		whole.WriteString(text + "\n")
		for line := range strings.Lines(text + "\n") {
			if words, is := strings.CutPrefix(line, "E   "); is {
				marked.WriteString(strings.TrimLeft(words, " "))
			}
		}
	}
	t.Output = usertext.Tail(strings.TrimSpace(whole.String()), lang.MaxOutput)
	t.Message = cmp.Or(usertext.Clip(strings.TrimSpace(marked.String()), lang.MaxOutput), t.Message)
	t.Cause = cmp.Or(t.Cause, lang.CauseOf(t.Message))
	if strings.HasPrefix(t.Message, "Failed: ") && !strings.HasPrefix(t.Message, "Failed: Timeout") {
		t.Cause = lang.Assertion
	}
}
