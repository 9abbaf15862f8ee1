package rust

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/shell"
	"proofmill/internal/text/usertext"
)

// The lines of cargo test's output, which has no stable format for machines.
var (
	targetLine  = regexp.MustCompile(`^\s+(?:Running (?:unittests )?(\S+) \(|Doc-tests \S+)`)
	resultLine  = regexp.MustCompile(`^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)`)
	failureLine = regexp.MustCompile(`^---- (.+) stdout ----`)
	startLine   = regexp.MustCompile(`^running \d+ tests?`)
	doctestName = regexp.MustCompile(`^(\S+) - (.*?) ?\(line \d+\)`)
	threadID    = regexp.MustCompile(`' \(\d+\) panicked`)
	statuses    = map[string]lang.Status{"ok": lang.Passed, "FAILED": lang.Failed, "ignored": lang.Skipped}
)

// cargo is cargo test in one package.
type cargo struct{}

func (cargo) Command() string { return "cargo test" }

func (cargo) Prepare(selection lang.Selection, site lang.Site) lang.Job {
	targets := ""
	for _, file := range selection.Files {
		if path.Dir(file) != path.Join(site.Dir, "tests") {
			targets = ""
			break
		}
		targets += " --test " + shell.Quote(strings.TrimSuffix(path.Base(file), ".rs"))
	}
	s := &stream{dir: site.Dir, index: map[string]int{}, failing: -1, files: map[string]bool{}}
	for _, file := range site.Files {
		s.files[file] = true
	}
	return lang.Job{Script: "cargo test --offline --no-fail-fast --color=never" + targets, Watch: s.line, Read: s.finish}
}

// stream follows the text of cargo test.
type stream struct {
	dir    string
	files  map[string]bool
	report lang.Report
	target string
	// index finds this target's tests, and failing is the one whose output is being printed.
	index   map[string]int
	failing int
	// running counts the targets that started and have not ended.
	running int
	// output is what the build, or this target, printed outside any test.
	output string
}

func (s *stream) line(raw []byte) []byte {
	line := string(raw)
	if m := targetLine.FindStringSubmatch(line); m != nil {
		s.target = path.Join(s.dir, m[1])
		s.index, s.failing, s.output = map[string]int{}, -1, ""
	} else if m := resultLine.FindStringSubmatch(line); m != nil && s.failing < 0 {
		s.index[m[1]] = len(s.report.Tests)
		s.report.Tests = append(s.report.Tests, s.test(m[1], statuses[m[2]]))
	} else {
		s.other(line)
	}
	return raw
}

func (s *stream) other(line string) {
	heading := failureLine.FindStringSubmatch(line)
	switch {
	case heading != nil:
		if i, known := s.index[heading[1]]; known {
			s.failing = i
		}
	case strings.HasPrefix(line, "test result:"):
		s.running--
		s.failing = -1
	case s.failing >= 0:
		t := &s.report.Tests[s.failing]
		t.Output = usertext.Clip(t.Output+line, lang.MaxOutput)
	case startLine.MatchString(line):
		s.running++
	case strings.HasPrefix(line, "error: test failed, to rerun"):
		s.targetFailed()
	case s.target != "" || s.output != "" || strings.HasPrefix(line, "error"):
		s.output = usertext.Clip(s.output+line, lang.MaxOutput)
	}
}

// targetFailed notes a test program that failed with no failed test, as one with a harness of its own does.
func (s *stream) targetFailed() {
	explained := slices.ContainsFunc(s.report.Tests, func(t lang.Test) bool { return t.Suite == s.target && t.Status == lang.Failed })
	if !explained {
		s.report.Tests = append(s.report.Tests, lang.FailureOutside(s.target, s.target, s.output))
	}
}

func (s *stream) test(name string, status lang.Status) lang.Test {
	if m := doctestName.FindStringSubmatch(name); m != nil {
		file := m[1]
		if !s.files[file] {
			file = path.Join(s.dir, file)
		}
		return lang.Test{Suite: file, File: file, Path: []string{strings.TrimSpace("doctest " + m[2])}, Example: true, Status: status}
	}
	t := lang.Test{Suite: s.target, File: s.target, Path: strings.Split(name, "::"), Status: status}
	// The deepest module that has a file of its own holds the test.
	for depth := 1; depth < len(t.Path); depth++ {
		module := path.Join(path.Dir(s.target), path.Join(t.Path[:depth]...))
		for _, file := range []string{module + ".rs", module + "/mod.rs"} {
			if s.files[file] {
				t.File = file
			}
		}
	}
	return t
}

func (s *stream) finish(exitCode int) lang.Report {
	for i, t := range s.report.Tests {
		if t.Real() && t.Status == lang.Failed {
			explain(&s.report.Tests[i])
		}
	}
	switch {
	case s.target == "" && exitCode != 0:
		s.report.Tests = append(s.report.Tests, lang.BrokenIn(s.dir, "", s.output))
	case s.running != 0:
		s.report.Incomplete = "a test program exited before its tests had ended"
	}
	return s.report
}

func explain(t *lang.Test) {
	// The list of all failures follows the last one's output, and the note on backtraces only the first's.
	output, _, _ := strings.Cut(t.Output, "\nfailures:\n")
	t.Fail(output)
	for _, noise := range []string{"\nnote: run with `RUST_BACKTRACE", "\nstack backtrace:"} {
		t.Message, _, _ = strings.Cut(t.Message, noise)
	}
	t.Message = threadID.ReplaceAllString(t.Message, "' panicked")
	switch {
	case strings.Contains(t.Message, "\nassertion "):
		t.Cause = lang.Assertion
	case strings.Contains(t.Message, "panicked at"):
		t.Cause = "a panic"
	}
}
