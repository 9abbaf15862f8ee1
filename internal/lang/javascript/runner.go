package javascript

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// tool is a test runner whose results are read.
type tool interface {
	// is reports whether a command, less what launches it, starts the runner.
	is(words []string) bool
	// arguments returns the command that writes a report, in place of the project's own.
	arguments(call call) string
	// inputs are the files that it needs in the scratch folder.
	inputs(call call) map[string][]byte
	// read is false if the report is absent or cut short.
	read(call call, ended shell.Ending) (testresult.Report, bool)
}

var tools = []tool{vitest{}, jest{}, nodeTest{}, mocha{"mocha"}, jasmine{"jasmine"}, tape{"tape"}, ava{"ava"}, nodeTap{}, tsd{"tsd"}}

// call is one start of a runner.
type call struct {
	tool    tool
	command shell.Command
	// launcher is what stands before the runner, such as c8 and its flags.
	launcher  []shell.Word
	words     []shell.Word
	selection testcmd.Selection
	site      testcmd.Site
	// report names its report in the scratch folder.
	report string
}

func (c call) scratch(name string) string { return c.site.Scratch + "/" + name }

// relative turns a path as the runner saw it into a path from the repository's root.
func (c call) relative(file string) string { return strings.TrimPrefix(file, c.site.Root+"/") }

// titles matches the selected tests, whichever way their suites are joined on.
func (c call) titles() string {
	return c.pattern(func(parts []string) string { return parts[len(parts)-1] })
}

// parents matches the outermost names that the selection gives.
func (c call) parents() string { return c.pattern(func(parts []string) string { return parts[0] }) }

func (c call) pattern(choose func(parts []string) string) string {
	var titles []string
	for _, name := range c.selection.Names {
		titles = append(titles, regexp.QuoteMeta(choose(testresult.SplitName(name))))
	}
	return strings.Join(titles, "|")
}

// script is a package's test script. Each of its commands runs and is judged, whatever the others do.
type script struct {
	Commands []shell.Command
	// Tape is set when the package has tape, whose files node runs by themselves.
	Tape bool
	// Groundwork is set when it only prepares for the tests of other packages.
	Groundwork bool
}

func (s script) Command() string { return shell.Format(s.Commands) }

// runners lists the runners whose results are read.
func (s script) runners() []tool {
	var runners []tool
	for _, command := range shell.Leaves(s.Commands) {
		if found, _ := s.recognise(command); found.tool != nil {
			runners = append(runners, found.tool)
		}
	}
	return runners
}

func checksTypes(t tool) bool { return t == tsd{"tsd"} }

// selects is false where a file's path or runner would be in doubt.
func (s script) selects() bool {
	moves := func(command shell.Command) bool { return strings.HasPrefix(command.Text, "cd ") }
	runners := s.runners()
	return len(runners) > 0 && len(slices.DeleteFunc(runners, checksTypes)) <= 1 && !slices.ContainsFunc(shell.Leaves(s.Commands), moves)
}

// share returns the part of a selection that is one runner's, or false if none is.
func (s script) share(selection testcmd.Selection, t tool) (testcmd.Selection, bool) {
	runners := s.runners()
	if selection.All() || len(runners) == 1 {
		return selection, true
	}
	selection.Files = slices.DeleteFunc(slices.Clone(selection.Files), func(file string) bool { return typeTests.Has(file) != checksTypes(t) })
	return selection, !selection.None()
}

func (s script) Prepare(selection testcmd.Selection, site testcmd.Site) testcmd.Job {
	if !s.selects() {
		selection = testcmd.Everything()
	}
	run := &scriptRun{site: site, commands: shell.Leaves(s.Commands), calls: map[int]call{}, opaque: map[int]bool{}, omitted: map[int]bool{}}
	job := testcmd.Job{Inputs: map[string][]byte{}, Running: site.Running}
	run.end = len(run.commands)
	for i, command := range run.commands {
		found, unread := s.recognise(command)
		run.opaque[i] = unread || len(s.runners()) == 0 && !s.Groundwork
		own, selected := s.share(selection, found.tool)
		if found.tool == nil || !selected {
			run.omitted[i] = !selection.All() && (found.tool != nil || onlyInspects(command))
			continue
		}
		found.selection, found.site, found.report = own, site, fmt.Sprint("report-", i)
		run.calls[i] = found
		maps.Copy(job.Inputs, found.tool.inputs(found))
		// What follows the runner belongs to the whole suite alone.
		if !selection.All() {
			run.end = i + 1
		}
	}
	if site.MayReuse {
		if reusable, can := run.reusable(job); can {
			return reusable
		}
	}
	chain := &shell.Chain{Commands: s.Commands, Rewrite: run.rewrite}
	job.Script = testcmd.PackagePath(site) + chain.Script()
	job.Watch = chain.Watch
	job.Read = func(exitCode int) testresult.Report { return run.read(chain.Endings(exitCode)) }
	return job
}

// scriptRun is one run of a script, by the index of each command.
type scriptRun struct {
	site     testcmd.Site
	commands []shell.Command
	calls    map[int]call
	opaque   map[int]bool
	// omitted are the commands that a selection has no use for.
	omitted map[int]bool
	// end is the first command that is not run.
	end int
}

func (r *scriptRun) rewrite(i int, command shell.Command) string {
	found, isRunner := r.calls[i]
	switch {
	case i >= r.end || r.omitted[i]:
		return ""
	case isRunner:
		return found.command.With(found.launch(), found.tool.arguments(found)).Text
	}
	return command.Text
}

func (r *scriptRun) read(endings []shell.Ending) testresult.Report {
	var report testresult.Report
	// compilers are the places of tsc among the report's tests.
	var compilers []int
	for i, ended := range endings[:r.end] {
		found, isRunner := r.calls[i]
		step := testresult.StepResult(r.site.Dir, r.commands[i], ended)
		step.Tolerated = step.Tolerated || cannotWorkHere(r.commands[i], ended) || !r.opaque[i] && onlyInspects(r.commands[i])
		switch {
		case r.omitted[i]:
		case !ended.Ran:
			report.Add(testresult.NeverRan(r.commands[i]))
		case isRunner:
			report.Add(r.readRunner(found, ended, report))
		case r.opaque[i] && len(endings) == 1:
			report.Tests = append(report.Tests, testresult.ExitStatus(r.site.Dir, ended))
		case r.opaque[i]:
			step.Kind = testresult.Opaque
			report.Tests = append(report.Tests, step)
		case compiles(r.commands[i]):
			compilers = append(compilers, len(report.Tests))
			fallthrough
		default:
			report.Tests = append(report.Tests, step)
		}
	}
	// Where no test ran from its output, tsc is one more linter.
	ranBuilt := slices.ContainsFunc(report.Tests, func(t testresult.Test) bool { return t.Built })
	for _, at := range compilers {
		report.Tests[at].Tolerated = report.Tests[at].Tolerated || !ranBuilt && slices.ContainsFunc(report.Tests, testresult.Test.Real)
	}
	return report
}

func (r *scriptRun) readRunner(found call, ended shell.Ending, earlier testresult.Report) testresult.Report {
	report, whole := found.tool.read(found, ended)
	if whole {
		traceBuilt(report.Tests, r.site.Files)
		report.HoldAgainst(ended.ExitCode)
		return report
	}
	// A file that node runs may well have no use for tape.
	if runsTestFile(found.command.Values()[len(found.launcher):]) && found.tool == (tape{"tape"}) && len(r.site.Running()) == 0 {
		step := testresult.StepResult(r.site.Dir, found.command, ended)
		step.Kind = testresult.Opaque
		return testresult.Report{Tests: []testresult.Test{step}}
	}
	report = testresult.NoReport(ended.ExitCode)
	if ended.ExitCode == notFound && len(found.launcher) == 0 {
		report.Incomplete = "`" + found.words[0].Value + "` is not installed"
	}
	// A step that failed, such as a compiler, has left it nothing to run.
	steps := testresult.Filter(earlier.Failures(), func(t testresult.Test) bool { return t.Kind == testresult.Step })
	if len(steps) > 0 && ended.ExitCode != 0 {
		report.Tests = []testresult.Test{testresult.BrokenIn(r.site.Dir, "", steps[0].Output)}
	}
	return report
}

// without returns a runner's words less some flags. The flags in valued take the next word too, if takes accepts it.
func without(words []shell.Word, flags, valued []string, takes func(string) bool) []shell.Word {
	var kept []shell.Word
	for i := 0; i < len(words); i++ {
		flag, _, joined := strings.Cut(words[i].Value, "=")
		switch {
		case slices.Contains(valued, flag) && !joined && i+1 < len(words) && takes(words[i+1].Value):
			i++
		case !slices.Contains(flags, flag) && !slices.Contains(valued, flag):
			kept = append(kept, words[i])
		}
	}
	return kept
}
