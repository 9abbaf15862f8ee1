package python

import (
	"cmp"
	_ "embed"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/junit"
	"proofmill/internal/lang/lint"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/text/usertext"
)

// finding prefers the project's own pytest. The operator's is shown the project's packages.
const finding = `if [ "$python" = python3 ] || ! "$python" -c 'import importlib.util as u; exit(not u.find_spec("pytest"))'; then
  for packages in "${python%/bin/python}"/lib/python*/site-packages; do [ -d "$packages" ] && PYTHONPATH="$PYTHONPATH:$packages"; done
  command -v pytest >/dev/null || pytest() { python3 -m pytest "$@"; }
else
  pytest() { "$python" -m pytest "$@"; }
fi
`

//go:embed proofmill_pytest.py
var plugin []byte

//go:embed proofmill_fork.py
var forkingPlugin []byte

// forkedMemory allows for the pages that a fork shares with its parent, which are counted twice.
const forkedMemory = 512 << 20

// Pytest's exit statuses.
const (
	testsFailed      = 1
	nothingCollected = 5
)

type pytest struct {
	// Roots are the folders to import from, for a project that is not installed.
	Roots []string
	// Flags and Paths are those with which the project's CI chooses tests.
	Flags, Paths []string
}

// asInCI takes over the arguments of the project's CI, if that runs pytest in one way only.
func (p pytest) asInCI(tree *lang.Tree, dir string) pytest {
	calls := tree.Recipe().Arguments(dir, "pytest")
	if len(calls) != 1 {
		return p
	}
	p.Flags = lint.Keep(calls[0], []string{"--doctest-modules"}, "-m", "--ignore", "--ignore-glob", "--deselect", "--ds", "-c", "--import-mode")
	for i, word := range calls[0] {
		holds := func(file string) bool { return pathset.Within(file, path.Join(dir, word)) }
		isValue := i > 0 && slices.Contains([]string{"--cov", "--ignore", "-c", "--rootdir", "--cov-config"}, calls[0][i-1])
		if word != "" && word[0] != '-' && !isValue && slices.ContainsFunc(tree.Files, holds) {
			p.Paths = append(p.Paths, word)
		}
	}
	return p
}

func (p pytest) Command() string {
	return shell.Quote(slices.Concat([]string{"pytest"}, p.Flags, p.Paths)...)
}

func (p pytest) Prepare(selection testcmd.Selection, site testcmd.Site) testcmd.Job {
	script := prelude(site, p.Roots) + "export PYTHONPATH=" + shell.Quote(site.Scratch) + `"${PYTHONPATH:+:$PYTHONPATH}"` + "\n" + finding +
		"pytest -p proofmill_pytest -q --tb=short --maxfail=0 --continue-on-collection-errors --rootdir=. -o junit_family=xunit1 " +
		shell.Quote("-o", "cache_dir="+site.Scratch+"/cache", "--junitxml="+site.Scratch+"/report")
	if len(p.Flags) > 0 {
		script += " " + shell.Quote(p.Flags...)
	}
	if selection.All() && len(p.Paths) > 0 {
		script += " " + shell.Quote(p.Paths...)
	}
	job := testcmd.Job{
		Inputs: map[string][]byte{"proofmill_pytest.py": plugin}, Running: site.Running,
		Read: func(exitCode int) testresult.Report { return readReport(site, exitCode) },
	}
	switch functions := functionsOf(selection.Names); {
	case site.MayReuse && site.Kept != "":
		script += " -p proofmill_fork"
		request := map[string][]string{"files": site.Paths(selection.Files), "names": functions}
		job.Reuse = &testcmd.Reuse{Key: site.Dir + "\npytest", Request: request, Reports: []string{"report"}, Growth: forkedMemory, Isolates: true}
		job.Inputs["proofmill_fork.py"], job.Inputs[testcmd.RequestFile] = forkingPlugin, job.Reuse.Encoded()
	case len(functions) > 0:
		script += " -k " + shell.Quote(strings.Join(functions, " or "))
	}
	if !selection.All() || job.Reuse != nil {
		job.Inputs["selected"] = []byte("\n")
	}
	job.Script = script + fmt.Sprintf(" %s\nstatus=$?; [ $status = %d ] || exit $status", site.Arguments(selection.Files), nothingCollected)
	return job
}

var functionName = regexp.MustCompile(`(?:^|[:.])(\w+)$`)

// functionsOf is empty unless every name shows its function.
func functionsOf(names []string) []string {
	functions := make([]string, len(names))
	for i, name := range names {
		m := functionName.FindStringSubmatch(strings.ReplaceAll(testresult.WithoutParameters(name), " > ", "::"))
		if m == nil {
			return nil
		}
		functions[i] = m[1]
	}
	return functions
}

func readReport(site testcmd.Site, exitCode int) testresult.Report {
	data, err := site.ReadScratch("report")
	if err != nil {
		return testresult.NoReport(exitCode)
	}
	cases, err := junit.Parse(data)
	if err != nil {
		return testresult.NoReport(exitCode)
	}
	var report testresult.Report
	files := junit.NewFiles(site)
	for _, c := range cases {
		if c.Name == "" {
			report.Incomplete = "pytest was stopped in the middle of a test"
			continue
		}
		t := readCase(c, site.Dir, files)
		// A try that a plugin repeats is listed with no failure in it.
		if last := len(report.Tests) - 1; last >= 0 && report.Tests[last].ID() == t.ID() && report.Tests[last].Status == testresult.Passed {
			report.Tests, t.Flaky = report.Tests[:last], t.Status == testresult.Passed
		}
		report.Tests = append(report.Tests, t)
	}
	if exitCode > testsFailed && report.Incomplete == "" {
		report.Incomplete = fmt.Sprintf("pytest exited with status %d, which no failed test explains", exitCode)
	}
	return report
}

func readCase(c junit.Case, dir string, files junit.Files) testresult.Test {
	t := c.Test()
	t.File = path.Join(dir, c.File)
	module := strings.ReplaceAll(strings.TrimSuffix(c.File, ".py"), "/", ".")
	classes, own := strings.CutPrefix(c.Class, module)
	if own || c.Class == "pytest" {
		t.Suite = t.File
	} else {
		// An inherited test is reported with its base class's file.
		t.File = cmp.Or(files.Guess(testresult.Test{Suite: c.Class}), t.File)
	}
	if own && classes != "" {
		t.Path = append(strings.Split(strings.TrimPrefix(classes, "."), "."), c.Name)
	}
	t.Origin = testresult.WithoutParameters(t.Name())
	if len(c.Errors) > 0 && c.Errors[0].Message == "collection failure" {
		t.Kind = testresult.Broken
	}
	if t.Status == testresult.Failed {
		explain(&t, slices.Concat(c.Failures, c.Errors))
	}
	return t
}

// explain takes the lines that pytest marks as the error, and leaves out the code that it quotes.
func explain(t *testresult.Test, problems []junit.Problem) {
	var marked, whole strings.Builder
	for _, problem := range problems {
		text := testresult.Plain(cmp.Or(problem.Text, problem.Message))
		whole.WriteString(text + "\n")
		for line := range strings.Lines(text + "\n") {
			if words, is := strings.CutPrefix(line, "E   "); is {
				marked.WriteString(strings.TrimLeft(words, " "))
			}
		}
	}
	t.Output = usertext.Tail(strings.TrimSpace(whole.String()), testresult.MaxOutput)
	t.Message = cmp.Or(usertext.Clip(strings.TrimSpace(marked.String()), testresult.MaxOutput), t.Message)
	t.Cause = cmp.Or(t.Cause, testresult.CauseOf(t.Message))
	if strings.HasPrefix(t.Message, "Failed: ") && !strings.HasPrefix(t.Message, "Failed: Timeout") {
		t.Cause = testresult.Assertion
	}
}
