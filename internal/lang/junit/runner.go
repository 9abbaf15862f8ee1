package junit

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// Runner is the test command in a repository's config.
type Runner struct {
	Run string
	// Select is the command that runs only some tests.
	Select string
	// Reports is a glob of the files that the commands write.
	Reports string
	// TAP is set when those files are not JUnit. With no files, TAP is looked for in the output.
	TAP bool
}

// Command implements testcmd.Runner.
func (r Runner) Command() string { return r.Run }

// Prepare implements testcmd.Runner.
func (r Runner) Prepare(selection testcmd.Selection, site testcmd.Site) testcmd.Job {
	script := r.Run
	if r.Select != "" && !selection.All() && (len(selection.Names) > 0 || !strings.Contains(r.Select, "{tests}")) {
		script = strings.NewReplacer("{files}", shell.Quote(selection.Files...), "{tests}", shell.Quote(selection.Names...)).Replace(r.Select)
	}
	chain := &shell.Chain{Commands: shell.Parse(script), Probe: r.countReports()}
	output := &printed{chain: chain, failedIn: map[int]bool{}}
	return testcmd.Job{
		Script: testcmd.PackagePath(site) + chain.Script(),
		Stale:  r.Reports,
		Watch:  output.watch,
		Read:   func(exitCode int) testresult.Report { return r.read(output, exitCode, site) },
	}
}

// countReports is a command whose answer grows after each command that ran tests.
func (r Runner) countReports() string {
	if r.Reports == "" {
		return ""
	}
	top, _ := doublestar.SplitPattern(path.Clean(r.Reports))
	return fmt.Sprintf("find %s -name %s 2>/dev/null | wc -l", shell.Quote("./"+top), shell.Quote("*"+path.Ext(r.Reports)))
}

func (r Runner) results(output *printed, site testcmd.Site) (report testresult.Report) {
	var err error
	switch {
	case r.Reports == "":
		return output.report(site)
	case r.TAP:
		report, err = readTAPFiles(r.Reports, site)
	default:
		report.Tests, err = readFiles(r.Reports, site)
	}
	if err != nil {
		report.Unreported = err.Error()
	}
	return report
}

func (r Runner) read(output *printed, exitCode int, site testcmd.Site) testresult.Report {
	commands, endings := shell.Leaves(output.chain.Commands), output.chain.Endings(exitCode)
	report := r.results(output, site)
	report.Tests = testresult.OnceEach(report.Tests, exitCode)
	named := len(report.Tests) > 0
	explained := len(report.Failures()) > 0
	for i, ended := range endings {
		step := testresult.StepResult(site.Dir, commands[i], ended)
		switch {
		case !ended.Ran:
			report.Add(testresult.NeverRan(commands[i]))
		case !named && len(endings) == 1:
			report.Tests = append(report.Tests, testresult.ExitStatus(site.Dir, ended))
		case !named:
			step.Kind = testresult.Opaque
			report.Tests = append(report.Tests, step)
		case len(endings) == 1 || explained && (wroteReports(endings, i) || r.Reports == "" && output.failedIn[i]):
			if ended.ExitCode != 0 && runsOthers(commands[i]) {
				report.Unseen = fmt.Sprintf("`%s` failed, so whatever it runs after its tests may not have run", commands[i].Text)
			}
		default:
			report.Tests = append(report.Tests, step)
		}
	}
	return report
}

func wroteReports(endings []shell.Ending, i int) bool {
	before := "0"
	if i > 0 {
		before = endings[i-1].Note
	}
	return cmp.Or(endings[i].Note, "0") != before
}

// launchers run a script of the repository's, whose commands cannot be told apart.
var launchers = []string{"sh", "bash", "make", "just", "task", "npm", "pnpm", "yarn", "tox", "nox"}

func runsOthers(command shell.Command) bool {
	words := command.Values()
	return len(words) == 0 || slices.Contains(launchers, words[0]) || strings.Contains(words[0], "/") && !strings.Contains(words[0], "bin/")
}

// anyClass is the class that Node's reporter gives every test, whatever its file.
const anyClass = "test"

func readFiles(glob string, site testcmd.Site) ([]testresult.Test, error) {
	var tests []testresult.Test
	files := NewFiles(site)
	for _, name := range site.Glob(glob) {
		data, err := site.Read(name)
		if err != nil {
			return nil, err
		}
		cases, err := Parse(data)
		if err != nil {
			return nil, fmt.Errorf("%s is not a JUnit report: %w", name, err)
		}
		for _, c := range cases {
			t := c.Test()
			if t.Real() && c.Name == "" {
				continue
			}
			clue := t
			if t.Suite == anyClass {
				clue.Suite = ""
			}
			t.File = files.Guess(clue)
			tests = append(tests, t)
		}
	}
	if len(tests) == 0 {
		return nil, fmt.Errorf("the run wrote no report at %s that names a test", glob)
	}
	return tests, nil
}
