package golang

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"
	"time"

	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/syntax"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/text/usertext"
)

// runner is go test in one module.
type runner struct {
	Module string
	// Alone is set for a module that the repository's workspace leaves out.
	Alone bool
	// Flags are those of the project's CI that choose tests.
	Flags string
}

func (r runner) program() string {
	if r.Alone {
		return "GOWORK=off go"
	}
	return "go"
}

func (r runner) Command() string { return r.program() + " test" + r.Flags + " ./..." }

func (r runner) Prepare(selection testcmd.Selection, site testcmd.Site) testcmd.Job {
	var dirs []string
	for _, file := range selection.Files {
		dirs = append(dirs, path.Dir(file))
	}
	s := &stream{
		module: r.Module, site: site,
		index: map[[2]string]int{}, paused: map[int]bool{},
		output: map[string]string{}, open: map[string]bool{}, failed: map[string]bool{},
	}
	job := testcmd.Job{Watch: s.line, Running: s.running, Read: s.finish}
	pattern := runPattern(selection.Names)
	if site.Kept != "" && len(dirs) > 0 {
		job.Script, s.program = r.keptScript(site.Paths(dirs), pattern, site), &programOutput{}
		return job
	}
	job.Script = r.program() + " test" + r.Flags + " -json -count=1 -timeout=" + site.Timeout.String()
	if pattern != "" {
		job.Script += " -run " + shell.Quote(pattern)
	}
	job.Script += " " + cmp.Or(site.Arguments(dirs), "./...")
	return job
}

// runPattern is empty unless every name shows its function.
func runPattern(names []string) string {
	var functions []string
	for _, name := range names {
		words := strings.FieldsFunc(name, syntax.IsNotWordPart)
		i := slices.IndexFunc(words, isTestName)
		if i < 0 {
			return ""
		}
		functions = append(functions, words[i])
	}
	if len(functions) == 0 {
		return ""
	}
	return "^(" + strings.Join(functions, "|") + ")$"
}

// stream follows go test -json, and keeps output only of tests that have not passed.
type stream struct {
	module string
	site   testcmd.Site

	report testresult.Report
	index  map[[2]string]int
	ended  []bool
	paused map[int]bool
	// output is by package or build; open and failed are by package.
	output       map[string]string
	open, failed map[string]bool
	plain        plainErrors
	// program is set where test programs run without go test.
	program *programOutput
}

type event struct {
	Action, Package, Test, Output, ImportPath, FailedBuild string
	Elapsed                                                float64
}

var statuses = map[string]testresult.Status{"pass": testresult.Passed, "fail": testresult.Failed, "skip": testresult.Skipped}

func (s *stream) line(line []byte) []byte {
	var e event
	isEvent := len(line) > 0 && line[0] == '{' && json.Unmarshal(line, &e) == nil
	switch p := s.program; {
	case isEvent && (p == nil || e.Package+e.ImportPath != "" && e.Test == ""):
		if p != nil {
			*p = programOutput{pkg: e.Package}
		}
		return s.take(e)
	case p == nil || !s.open[p.pkg]:
		s.plain.line(string(line))
		return line
	}
	for _, e := range s.program.events(string(line)) {
		s.take(e)
	}
	return line
}

// take returns what to log of an event.
func (s *stream) take(e event) []byte {
	if strings.HasPrefix(e.Output, "panic: test timed out after") {
		s.report.TimedOut = true
	}
	if e.Test == "" {
		s.report.Testing += time.Duration(e.Elapsed * float64(time.Second))
		s.packageEvent(e)
	} else {
		s.testEvent(e)
	}
	if strings.HasPrefix(e.Output, "=== ") {
		return nil
	}
	return []byte(e.Output)
}

func (s *stream) packageEvent(e event) {
	name := cmp.Or(e.Package, e.ImportPath)
	switch e.Action {
	case "start":
		s.open[name] = true
	case "output", "build-output":
		s.output[name] = usertext.Tail(s.output[name]+e.Output, testresult.MaxOutput)
	case "pass", "skip":
		delete(s.open, name)
		delete(s.output, name)
	case "fail":
		delete(s.open, name)
		s.packageFailed(name, s.output[e.FailedBuild]+s.output[name])
	}
}

func (s *stream) packageFailed(name, output string) {
	t := testresult.BrokenIn(name, "", output)
	if s.failed[name] {
		// Its tests explain the failure, unless TestMain has something to add.
		t = testresult.FailureOutside(name, "", output)
		t.Parent = true
	}
	t.Message = ownWords(output)
	if t.Kind == testresult.Broken || t.Message != "" {
		s.report.Tests = append(s.report.Tests, t)
		s.ended = append(s.ended, true)
	}
}

// ownWords leaves out what go test itself prints around a failure.
func ownWords(output string) string {
	var kept strings.Builder
	for line := range strings.Lines(output) {
		text := strings.TrimSpace(line)
		if strings.HasPrefix(text, "goroutine ") {
			break
		}
		boilerplate := func(start string) bool { return strings.HasPrefix(text, start) }
		if text != "FAIL" && !slices.ContainsFunc([]string{"--- FAIL", "FAIL\t", "exit status ", "coverage: ", "# "}, boilerplate) {
			kept.WriteString(line)
		}
	}
	return strings.TrimSpace(testresult.Plain(kept.String()))
}

func (s *stream) testEvent(e event) {
	key := [2]string{e.Package, e.Test}
	i, known := s.index[key]
	if !known {
		i = len(s.report.Tests)
		s.index[key] = i
		names := strings.Split(e.Test, "/")
		// A test that starts and never ends has failed.
		s.report.Tests = append(s.report.Tests, testresult.Test{Suite: e.Package, Path: names, Joiner: "/", Origin: names[0], Status: testresult.Failed})
		s.ended = append(s.ended, false)
	}
	if e.Action == "pause" || e.Action == "cont" {
		s.paused[i] = e.Action == "pause"
	}
	t := &s.report.Tests[i]
	status, ends := statuses[e.Action]
	switch {
	case ends && s.ended[i]:
		t.Status = max(t.Status, status)
	case ends:
		t.Status, s.ended[i] = status, true
	case !strings.HasPrefix(e.Output, "=== "):
		t.Output = withLine(t.Output, e.Output)
	}
	if t.Status != testresult.Failed {
		t.Output = ""
	} else if ends {
		s.failed[e.Package] = true
	}
}

// withLine keeps the end of what a test logs, where its failure is, but the start of a panic.
func withLine(output, line string) string {
	switch {
	case strings.HasPrefix(line, "panic: ") && !strings.Contains(output, "panic: "):
		return usertext.Tail(output, testresult.MaxOutput/4) + usertext.Clip(line, testresult.MaxOutput/2)
	case len(output)+len(line) > testresult.MaxOutput && strings.Contains("\n"+output, "\npanic: "):
		return output
	case len(output)+len(line) > 2*testresult.MaxOutput:
		return bothEnds(output + usertext.Clip(line, testresult.MaxOutput/2))
	}
	return output + line
}

// bothEnds keeps the first lines too, since a test may go on after its first failure.
func bothEnds(output string) string {
	if len(output) <= testresult.MaxOutput {
		return output
	}
	return usertext.Clip(output, testresult.MaxOutput/3) + "\n" + usertext.Tail(output, testresult.MaxOutput*2/3-1)
}

// running leaves out a test that waits for its turn among parallel tests.
func (s *stream) running() []string {
	var names []string
	for i, t := range s.report.Tests {
		if !s.ended[i] && !s.paused[i] && s.open[t.Suite] {
			names = append(names, t.ID())
		}
	}
	return testcmd.Innermost(names, "/")
}

func (s *stream) finish(int) testresult.Report {
	if s.report.TimedOut {
		s.report.Incomplete = "it timed out after " + s.site.Timeout.String()
	}
	for name := range s.open {
		s.report.Incomplete = "the tests of " + name + " did not run to their end"
	}
	s.addPlainErrors()
	for i := range s.report.Tests {
		t := &s.report.Tests[i]
		t.Package = path.Join(s.site.Dir, strings.TrimPrefix(t.Suite, s.module))
		if t.Real() && t.Status == testresult.Failed {
			s.explain(t, s.ended[i])
		}
	}
	s.placeInFiles()
	return s.report
}

func (s *stream) explain(t *testresult.Test, ended bool) {
	t.Output = bothEnds(t.Output)
	t.Message = ownWords(t.Output)
	switch {
	case strings.Contains("\n"+t.Message, "\npanic: "):
		t.Cause = "a panic"
	case ended:
		t.Cause = testresult.Assertion
		return
	}
	s.report.Unseen = t.ID() + " ended its package's run, so any test after it did not run"
}

// placeInFiles gives each test its file, which go test does not say.
func (s *stream) placeInFiles() {
	files := map[string][]string{}
	for _, file := range s.site.Files {
		if isTest(file) {
			files[path.Dir(file)] = append(files[path.Dir(file)], file)
		}
	}
	declared := map[string]map[string]string{}
	for i := range s.report.Tests {
		t := &s.report.Tests[i]
		if declared[t.Package] == nil {
			declared[t.Package] = s.declaredIn(files[t.Package])
		}
		t.File = declared[t.Package][t.Path[0]]
		if t.File == "" && len(files[t.Package]) > 0 {
			t.File = files[t.Package][0]
		}
	}
}

func (s *stream) declaredIn(files []string) map[string]string {
	declared := map[string]string{}
	for _, file := range files {
		text, _ := s.site.Read(file) // a file that cannot be read declares nothing
		for name := range (Language{}).Outline(file, string(text)).Definitions {
			declared[name] = file
		}
	}
	return declared
}
