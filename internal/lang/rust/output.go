package rust

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"proofmill/internal/lang/syntax"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/text/usertext"
)

// The lines of cargo test's output, which has no stable format for machines.
var (
	targetLine = regexp.MustCompile(`^\s+(?:Running (?:unittests )?(\S+) \(|Doc-tests \S+)`)
	resultLine = regexp.MustCompile(`^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)`)
	// startedLine is the start of a result that something else has printed into.
	startedLine = regexp.MustCompile(`test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. `)
	summaryLine = regexp.MustCompile(`^test result: \w+\. (\d+) passed`)
	failureLine = regexp.MustCompile(`^---- (.+) stdout ----`)
	startLine   = regexp.MustCompile(`^running \d+ tests?`)
	doctestName = regexp.MustCompile(`^(\S+) - (.*?) ?\(line (\d+)\)`)
	panicPlace  = regexp.MustCompile(`panicked at (\S+):(\d+):\d+`)
	threadID    = regexp.MustCompile(`' \(\d+\) panicked`)
	statuses    = map[string]testresult.Status{"ok": testresult.Passed, "FAILED": testresult.Failed, "ignored": testresult.Skipped}
)

// stream follows the text of cargo test.
type stream struct {
	site    testcmd.Site
	files   map[string]bool
	modules map[string]map[string]bool
	report  testresult.Report
	target  string
	// index finds this target's tests by name.
	index map[string]int
	// failing is the test whose output is being printed.
	failing int
	// garbled are the tests whose results could not be read.
	garbled []string
	// listed are the tests that the program lists as failed.
	listed []string
	// lines has the line of each doctest, by its index.
	lines map[int]int
	// plain is set while a program of tests/ has shown no sign of Cargo's harness.
	plain bool
	// running counts the targets that started and have not ended.
	running int
	// output is what the build, or this target, printed outside any test.
	output string
}

func (s *stream) line(raw []byte) []byte {
	line := string(raw)
	if m := targetLine.FindStringSubmatch(line); m != nil {
		s.endPlain(testresult.Passed)
		s.target, s.plain = path.Join(s.site.Dir, m[1]), m[1] != ""
		s.index, s.failing, s.output = map[string]int{}, -1, ""
	} else if m := resultLine.FindStringSubmatch(line); m != nil && s.failing < 0 {
		s.add(m[1], statuses[m[2]])
	} else if m := startedLine.FindStringSubmatch(line); m != nil && s.failing < 0 && s.running > 0 {
		s.garbled = append(s.garbled, m[1])
	} else {
		s.noteListed(line)
		s.other(line)
	}
	return raw
}

func (s *stream) add(name string, status testresult.Status) {
	s.index[name] = len(s.report.Tests)
	s.report.Tests = append(s.report.Tests, s.test(name, status))
}

// noteListed follows the list of failures that ends a program's output.
func (s *stream) noteListed(line string) {
	name, indented := strings.CutPrefix(strings.TrimRight(line, "\r\n"), "    ")
	switch {
	case name == "failures:":
		s.listed = []string{}
	case indented && s.listed != nil:
		s.listed = append(s.listed, name)
	case name != "" && !strings.HasPrefix(name, "test result:"):
		s.listed = nil
	}
}

// settleGarbled goes by the program's summary for the tests whose own lines were broken up by output that was not captured.
func (s *stream) settleGarbled(summary string) {
	for _, name := range s.listed {
		if i, known := s.index[name]; known {
			s.report.Tests[i].Status = testresult.Failed
		} else {
			s.add(name, testresult.Failed)
		}
	}
	unknown := slices.DeleteFunc(s.garbled, func(name string) bool { _, known := s.index[name]; return known })
	passed := len(unknown)
	for _, i := range s.index {
		if s.report.Tests[i].Status == testresult.Passed {
			passed++
		}
	}
	if m := summaryLine.FindStringSubmatch(summary); m != nil && m[1] == strconv.Itoa(passed) {
		for _, name := range unknown {
			s.add(name, testresult.Passed)
		}
	}
	s.garbled, s.listed = nil, nil
}

func (s *stream) other(line string) {
	heading := failureLine.FindStringSubmatch(line)
	switch {
	case heading != nil:
		if i, known := s.index[heading[1]]; known {
			s.failing = i
		}
	case strings.HasPrefix(line, "test result:"):
		s.settleGarbled(line)
		s.running--
		s.failing = -1
	case s.failing >= 0:
		t := &s.report.Tests[s.failing]
		if len(t.Output) > testresult.MaxOutput/2 && panicPlace.MatchString(line) && !panicPlace.MatchString(t.Output) {
			t.Output = "" // what the test printed must not crowd out why it failed
		}
		t.Output = usertext.Clip(t.Output+line, testresult.MaxOutput)
	case startLine.MatchString(line):
		s.running++
		s.plain = false
	case strings.HasPrefix(line, "error: test failed, to rerun"):
		s.targetFailed()
	case s.target != "" || s.output != "" || strings.HasPrefix(line, "error"):
		s.output = usertext.Clip(s.output+line, testresult.MaxOutput)
	}
}

// endPlain counts a program with a harness of its own as one test.
func (s *stream) endPlain(status testresult.Status) {
	if s.plain && len(s.index) == 0 {
		name := strings.TrimSuffix(path.Base(strings.TrimSuffix(s.target, "/main.rs")), ".rs")
		t := testresult.Test{Suite: s.target, File: s.target, Path: []string{name}, Status: status}
		if status == testresult.Failed {
			t.Output = s.output
		}
		s.report.Tests = append(s.report.Tests, t)
	}
	s.plain = false
}

// targetFailed notes a test program that failed with no failed test.
func (s *stream) targetFailed() {
	s.endPlain(testresult.Failed)
	explained := slices.ContainsFunc(s.report.Tests, func(t testresult.Test) bool { return t.Suite == s.target && t.Status == testresult.Failed })
	if !explained {
		s.report.Tests = append(s.report.Tests, testresult.FailureOutside(s.target, s.target, s.output))
	}
}

func (s *stream) test(name string, status testresult.Status) testresult.Test {
	if m := doctestName.FindStringSubmatch(name); m != nil {
		file := m[1]
		if !s.files[file] {
			file = path.Join(s.site.Dir, file)
		}
		s.lines[len(s.report.Tests)], _ = strconv.Atoi(m[3]) // a number too large is no line
		return testresult.Test{Suite: file, File: file, Path: []string{strings.TrimSpace(doctest + " " + m[2])}, Example: true, Status: status}
	}
	t := testresult.Test{Suite: s.target, File: s.target, Path: strings.Split(name, "::"), Status: status}
	// The deepest module that has a file of its own holds the test.
	for depth := 1; depth < len(t.Path); depth++ {
		module := path.Join(path.Dir(s.target), path.Join(t.Path[:depth]...))
		for _, file := range []string{module + ".rs", module + "/mod.rs"} {
			if s.files[file] && !s.inlineModules(t.File)[t.Path[depth-1]] {
				t.File = file
			}
		}
	}
	return t
}

// inlineModules names the modules that a file writes out. A file of such a name belongs to another target.
func (s *stream) inlineModules(file string) map[string]bool {
	if s.modules[file] != nil {
		return s.modules[file]
	}
	text, _ := s.site.Read(file) // one that is gone has none
	tokens := Language{}.Tokens(file, string(text)).Code()
	s.modules[file] = map[string]bool{}
	for _, match := range inlineModule.Find(tokens) {
		s.modules[file][tokens[match.Start+1].Text] = true
	}
	return s.modules[file]
}

var inlineModule = syntax.Compile("mod _ {")

func (s *stream) finish(exitCode int) testresult.Report {
	// A program that was stopped from outside has not passed.
	if exitCode == 0 || exitCode == testsFailed {
		s.endPlain(testresult.Passed)
	}
	for i, t := range s.report.Tests {
		if t.Real() && t.Status == testresult.Failed {
			s.explain(&s.report.Tests[i])
		}
	}
	s.orderDoctests()
	switch {
	case s.target == "" && exitCode != 0:
		s.report.Tests = append(s.report.Tests, testresult.BrokenIn(s.site.Dir, "", s.output))
	case s.running != 0:
		s.report.Incomplete = "a test program exited before its tests had ended"
	}
	return s.report
}

// testsFailed is Cargo's exit status after a failure.
const testsFailed = 101

// orderDoctests puts doctests as they are written and not as they ended, since the doctests of one item differ only by their order.
func (s *stream) orderDoctests() {
	places := slices.Sorted(maps.Keys(s.lines))
	written := slices.SortedStableFunc(slices.Values(places), func(a, b int) int { return cmp.Compare(s.lines[a], s.lines[b]) })
	ended := slices.Clone(s.report.Tests)
	for i, place := range places {
		s.report.Tests[place] = ended[written[i]]
	}
}

// panicsInAssertion looks at the line that panicked, since an assertion with a message of its own does not say what it is.
func (s *stream) panicsInAssertion(message string) bool {
	m := panicPlace.FindStringSubmatch(message)
	if m == nil {
		return false
	}
	// The path is from the workspace's root.
	for dir := s.site.Dir; ; dir = path.Dir(dir) {
		if file := path.Join(dir, m[1]); s.files[file] {
			text, _ := s.site.Read(file) // one that is gone shows nothing
			onLine := func(t syntax.Token) bool {
				return strconv.Itoa(t.Line) == m[2] && t.Kind == syntax.Word && strings.HasPrefix(t.Text, "assert")
			}
			return slices.ContainsFunc(Language{}.Tokens(file, string(text)), onLine)
		}
		if dir == "." {
			return false
		}
	}
}

func (s *stream) explain(t *testresult.Test) {
	// The list of all failures follows the last failure's output, and the note on backtraces follows only the first.
	output, _, _ := strings.Cut(t.Output, "\nfailures:\n")
	t.Fail(output)
	for _, noise := range []string{"\nnote: run with `RUST_BACKTRACE", "\nstack backtrace:"} {
		t.Message, _, _ = strings.Cut(t.Message, noise)
	}
	t.Message = threadID.ReplaceAllString(t.Message, "' panicked")
	switch {
	case strings.Contains(t.Message, "\nassertion "), strings.Contains(t.Message, "did not panic as expected"), s.panicsInAssertion(t.Message):
		t.Cause = testresult.Assertion
	case strings.Contains(t.Message, "Couldn't compile the test"):
		t.Cause = "a build error"
	case strings.Contains(t.Message, "panicked at"):
		t.Cause = "a panic"
	}
}
