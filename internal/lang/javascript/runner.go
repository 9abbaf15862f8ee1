package javascript

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/shell"
)

// tool is a test runner whose results are read.
type tool interface {
	// is reports whether a command, less what launches it, starts the runner.
	is(words []string) bool
	// arguments returns the command that writes a report, in place of the project's own.
	arguments(call call) string
	// inputs are the files that it needs in the scratch folder.
	inputs() map[string][]byte
	// read is false if the report is absent or cut short.
	read(call call) (lang.Report, bool)
}

var tools = []tool{vitest{}, jest{}, nodeTest{}}

// call is one start of a runner.
type call struct {
	tool tool
	// launcher is what stands before the runner, such as c8 and its flags.
	launcher, words []shell.Word
	selection       lang.Selection
	site            lang.Site
	// report names its report in the scratch folder.
	report string
}

func (c call) scratch(name string) string { return c.site.Scratch + "/" + name }

// relative turns a path as the runner saw it into one of the repository's.
func (c call) relative(file string) string { return strings.TrimPrefix(file, c.site.Root+"/") }

// titles matches the selected tests, whichever way their suites are joined on.
func (c call) titles() string {
	var titles []string
	for _, name := range c.selection.Names {
		parts := lang.SplitName(name)
		titles = append(titles, regexp.QuoteMeta(parts[len(parts)-1]))
	}
	return strings.Join(titles, "|")
}

// launchers start the command that follows their own flags.
var launchers = []string{"cross-env", "env", "npx", "pnpm", "yarn", "c8", "nyc"}

// unreadRunners give only an exit status.
var unreadRunners = []string{"mocha", "_mocha", "ava", "tap", "tape", "jasmine", "karma", "borp", "uvu", "cypress", "playwright", "bun", "deno"}

// recognise finds the runner that a command starts. Unread says that it runs tests whose results are not read.
func recognise(command shell.Command) (found call, unread bool) {
	words := command.Values()
	for start, word := range words {
		if start > 0 && !slices.Contains(launchers, words[0]) {
			break
		}
		if start > 0 && (words[0] == "pnpm" || words[0] == "yarn") && words[start-1] == "run" {
			break
		}
		if i := slices.IndexFunc(tools, func(t tool) bool { return t.is(words[start:]) }); i >= 0 {
			return call{tool: tools[i], launcher: command.Words[:start], words: command.Words[start:]}, false
		}
		if slices.Contains(unreadRunners, path.Base(word)) {
			return call{}, true
		}
	}
	return call{}, slices.ContainsFunc(shell.Calls(command.Text), mayRunTests)
}

var testFolder = regexp.MustCompile(`^(?:\./)?tests?[/.]`)

// mayRunTests is true of a runner inside some larger command, and of a test file that is run by itself.
func mayRunTests(words []string) bool {
	if len(words) > 1 && words[0] == "node" && testFolder.MatchString(words[1]) {
		return true
	}
	return slices.Contains(unreadRunners, words[0]) || slices.ContainsFunc(tools, func(t tool) bool { return t.is(words) })
}

// script is a package's test script. Each of its commands runs and is judged, whatever the others do.
type script struct{ Commands []shell.Command }

func (s script) Command() string { return shell.Format(s.Commands) }

func (s script) runners() int {
	count := 0
	for _, command := range shell.Leaves(s.Commands) {
		if found, _ := recognise(command); found.tool != nil {
			count++
		}
	}
	return count
}

// selects is false where a file's path or runner would be in doubt.
func (s script) selects() bool {
	moves := func(command shell.Command) bool { return strings.HasPrefix(command.Text, "cd ") }
	return s.runners() == 1 && !slices.ContainsFunc(shell.Leaves(s.Commands), moves)
}

func (s script) Prepare(selection lang.Selection, site lang.Site) lang.Job {
	if !s.selects() {
		selection = lang.Selection{}
	}
	run := &scriptRun{site: site, commands: shell.Leaves(s.Commands), calls: map[int]call{}, opaque: map[int]bool{}}
	job := lang.Job{Inputs: map[string][]byte{}}
	run.end = len(run.commands)
	for i, command := range run.commands {
		found, unread := recognise(command)
		run.opaque[i] = unread || s.runners() == 0
		if found.tool == nil {
			continue
		}
		found.selection, found.site, found.report = selection, site, fmt.Sprint("report-", i)
		run.calls[i] = found
		maps.Copy(job.Inputs, found.tool.inputs())
		// What follows the runner belongs to the whole suite alone.
		if !selection.All() {
			run.end = i + 1
		}
	}
	chain := &shell.Chain{Commands: s.Commands, Rewrite: run.rewrite}
	job.Script = lang.PackagePath(site) + chain.Script()
	job.Watch = chain.Watch
	job.Read = func(exitCode int) lang.Report { return run.read(chain.Endings(exitCode)) }
	return job
}

// scriptRun is one run of a script, by the index of each command.
type scriptRun struct {
	site     lang.Site
	commands []shell.Command
	calls    map[int]call
	opaque   map[int]bool
	// end is the first command that is not run.
	end int
}

func (r *scriptRun) rewrite(i int, command shell.Command) string {
	found, isRunner := r.calls[i]
	switch {
	case i >= r.end:
		return ""
	case isRunner:
		return command.With(shell.Join(found.launcher), found.tool.arguments(found)).Text
	}
	return command.Text
}

func (r *scriptRun) read(endings []shell.Ending) lang.Report {
	var report lang.Report
	for i, ended := range endings[:r.end] {
		found, isRunner := r.calls[i]
		step := lang.StepResult(r.site.Dir, r.commands[i], ended)
		switch {
		case !ended.Ran:
			report.Add(lang.NeverRan(r.commands[i]))
		case isRunner:
			report.Add(r.readRunner(found, ended, report))
		case r.opaque[i] && len(endings) == 1:
			report.Tests = append(report.Tests, lang.ExitStatus(r.site.Dir, ended))
		case r.opaque[i]:
			step.Kind = lang.Opaque
			fallthrough
		default:
			report.Tests = append(report.Tests, step)
		}
	}
	return report
}

func (r *scriptRun) readRunner(found call, ended shell.Ending, earlier lang.Report) lang.Report {
	report, whole := found.tool.read(found)
	if whole {
		traceBuilt(report.Tests, r.site.Files)
		report.HoldAgainst(ended.ExitCode)
		return report
	}
	report = lang.NoReport(ended.ExitCode)
	// A step that failed, such as a compiler, has left it nothing to run.
	steps := lang.Filter(earlier.Failures(), func(t lang.Test) bool { return t.Kind == lang.Step })
	if len(steps) > 0 && ended.ExitCode != 0 {
		report.Tests = []lang.Test{lang.BrokenIn(r.site.Dir, "", steps[0].Output)}
	}
	return report
}

// without returns a runner's words less some flags. Those in valued take the next word too, if takes accepts it.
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
