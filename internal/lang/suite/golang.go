package suite

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"strings"
	"time"

	"proofmill/internal/text/usertext"
)

var (
	goFunction    = regexp.MustCompile(`\b(?:Test|Example|Fuzz)[\pL\pN_]*`)
	goDeclaration = regexp.MustCompile(`(?m)^func ((?:Test|Example|Fuzz)[\pL\pN_]*)\(`)
	goStatuses    = map[string]Status{"pass": Passed, "fail": Failed, "skip": Skipped}
)

func goJob(u Unit, selection Selection, site Site) Job {
	script := "go test -json -count=1 -timeout=" + site.Timeout.String()
	if pattern := goPattern(selection.Names); pattern != "" {
		script += " -run " + Quote(pattern)
	}
	var dirs []string
	for _, file := range selection.Files {
		dirs = append(dirs, path.Dir(file))
	}
	stream := &goStream{unit: u, index: map[[2]string]int{}, output: map[string]string{}, open: map[string]bool{}, failed: map[string]bool{}}
	return Job{
		Script: script + " " + cmp.Or(u.arguments(dirs), "./..."),
		Watch:  stream.line,
		report: func(int) Report { return stream.finish(site) },
	}
}

// goPattern is empty unless every name shows its function.
func goPattern(names []string) string {
	functions := make([]string, len(names))
	for i, name := range names {
		if functions[i] = goFunction.FindString(name); functions[i] == "" {
			return ""
		}
	}
	if len(functions) == 0 {
		return ""
	}
	return "^(" + strings.Join(functions, "|") + ")$"
}

// goStream follows go test -json, and keeps output only of tests that have not passed.
type goStream struct {
	unit   Unit
	tests  []Test
	index  map[[2]string]int
	ended  []bool
	output map[string]string // by package or build
	open   map[string]bool
	failed map[string]bool

	elapsed  time.Duration
	timedOut bool
}

type goEvent struct {
	Action, Package, Test, Output, ImportPath, FailedBuild string
	Elapsed                                                float64
}

func (s *goStream) line(line []byte) []byte {
	var event goEvent
	if len(line) == 0 || line[0] != '{' || json.Unmarshal(line, &event) != nil {
		return line
	}
	s.timedOut = s.timedOut || strings.HasPrefix(event.Output, "panic: test timed out after")
	if event.Test == "" {
		s.elapsed += time.Duration(event.Elapsed * float64(time.Second))
		s.packageEvent(event)
	} else {
		s.testEvent(event)
	}
	if strings.HasPrefix(event.Output, "=== ") {
		return nil
	}
	return []byte(event.Output)
}

func (s *goStream) packageEvent(event goEvent) {
	name := cmp.Or(event.Package, event.ImportPath)
	switch event.Action {
	case "start":
		s.open[name] = true
	case "output", "build-output":
		s.output[name] = usertext.Tail(s.output[name]+event.Output, maxOutput)
	case "pass", "skip":
		delete(s.open, name)
		delete(s.output, name)
	case "fail":
		delete(s.open, name)
		if !s.failed[name] {
			s.tests, s.ended = append(s.tests, broken(name, "", s.output[event.FailedBuild]+s.output[name])), append(s.ended, true)
		}
	}
}

func (s *goStream) testEvent(event goEvent) {
	key := [2]string{event.Package, event.Test}
	i, known := s.index[key]
	if !known {
		// A test that starts and never ends has failed.
		i, s.index[key] = len(s.tests), len(s.tests)
		s.tests = append(s.tests, Test{Suite: event.Package, Path: strings.Split(event.Test, "/"), Status: Failed})
		s.ended = append(s.ended, false)
	}
	t := &s.tests[i]
	status, ends := goStatuses[event.Action]
	switch {
	case ends && s.ended[i]:
		t.Status = max(t.Status, status)
	case ends:
		t.Status, s.ended[i] = status, true
	case len(t.Output) < maxOutput && !strings.HasPrefix(event.Output, "=== "):
		t.Output += usertext.Clip(event.Output, maxOutput)
	}
	if t.Status != Failed {
		t.Output = ""
	} else if ends {
		s.failed[event.Package] = true
	}
}

func (s *goStream) finish(site Site) Report {
	report := Report{Tests: s.tests, Testing: s.elapsed, TimedOut: s.timedOut}
	if s.timedOut {
		report.Incomplete = "it timed out after " + site.Timeout.String()
	}
	for name := range s.open {
		report.Incomplete = "the tests of " + name + " did not run to their end"
	}
	files := map[string][]string{}
	for _, file := range site.Files {
		if strings.HasSuffix(file, "_test.go") {
			files[path.Dir(file)] = append(files[path.Dir(file)], file)
		}
	}
	declared := map[string]map[string]string{}
	for i := range report.Tests {
		t := &report.Tests[i]
		t.Package = path.Join(s.unit.Dir, strings.TrimPrefix(t.Suite, s.unit.Module))
		if declared[t.Package] == nil {
			declared[t.Package] = goTestFiles(files[t.Package], site)
		}
		t.File = declared[t.Package][t.Path[0]]
		if t.File == "" && len(files[t.Package]) > 0 {
			t.File = files[t.Package][0]
		}
	}
	return report
}

// goTestFiles maps each test function to its file, which go test does not say.
func goTestFiles(files []string, site Site) map[string]string {
	declared := map[string]string{}
	for _, file := range files {
		text, _ := site.Read(file) // a file that cannot be read declares nothing
		for _, m := range goDeclaration.FindAllSubmatch(text, -1) {
			declared[string(m[1])] = file
		}
	}
	return declared
}
