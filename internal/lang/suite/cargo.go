package suite

import (
	"path"
	"regexp"
	"strings"

	"proofmill/internal/text/usertext"
)

var (
	cargoTarget  = regexp.MustCompile(`^\s+(?:Running (?:unittests )?(\S+) \(|Doc-tests \S+)`)
	cargoResult  = regexp.MustCompile(`^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)`)
	cargoFailure = regexp.MustCompile(`^---- (.+) stdout ----`)
	cargoStart   = regexp.MustCompile(`^running \d+ tests?`)
	cargoDoctest = regexp.MustCompile(`^(\S+) - (.*?) ?\(line \d+\)`)
	cargoStatus  = map[string]Status{"ok": Passed, "FAILED": Failed, "ignored": Skipped}
)

func cargoJob(u Unit, selection Selection, site Site) Job {
	targets := ""
	for _, file := range selection.Files {
		if path.Dir(file) != path.Join(u.Dir, "tests") {
			targets = ""
			break
		}
		targets += " --test " + Quote(strings.TrimSuffix(path.Base(file), ".rs"))
	}
	stream := &cargoStream{unit: u, index: map[string]int{}, failing: -1, files: map[string]bool{}}
	for _, file := range site.Files {
		stream.files[file] = true
	}
	return Job{Script: "cargo test --offline --no-fail-fast" + targets, Watch: stream.line, report: stream.finish}
}

// cargoStream follows the text of cargo test, which has no stable format for machines.
type cargoStream struct {
	unit    Unit
	files   map[string]bool
	report  Report
	target  string
	index   map[string]int // this target's tests
	failing int            // the test whose output is being printed
	running int            // the targets that started and have not ended
	errors  string
}

func (s *cargoStream) line(raw []byte) []byte {
	line := string(raw)
	if m := cargoTarget.FindStringSubmatch(line); m != nil {
		s.target, s.index, s.failing = path.Join(s.unit.Dir, m[1]), map[string]int{}, -1
	} else if m := cargoResult.FindStringSubmatch(line); m != nil && s.failing < 0 {
		s.index[m[1]] = len(s.report.Tests)
		s.report.Tests = append(s.report.Tests, s.test(m[1], cargoStatus[m[2]]))
	} else {
		s.other(line)
	}
	return raw
}

func (s *cargoStream) other(line string) {
	switch m := cargoFailure.FindStringSubmatch(line); {
	case m != nil:
		if i, known := s.index[m[1]]; known {
			s.failing = i
		}
	case strings.HasPrefix(line, "test result:"):
		s.running, s.failing = s.running-1, -1
	case s.failing >= 0:
		s.report.Tests[s.failing].Output = usertext.Clip(s.report.Tests[s.failing].Output+line, maxOutput)
	case cargoStart.MatchString(line):
		s.running++
	case s.target == "" && (s.errors != "" || strings.HasPrefix(line, "error")):
		s.errors = usertext.Clip(s.errors+line, maxOutput)
	}
}

func (s *cargoStream) test(name string, status Status) Test {
	t := Test{Suite: s.target, File: s.target, Package: s.unit.Dir, Path: strings.Split(name, "::"), Status: status}
	if m := cargoDoctest.FindStringSubmatch(name); m != nil {
		if t.File = m[1]; !s.files[t.File] {
			t.File = path.Join(s.unit.Dir, m[1])
		}
		t.Suite, t.Path = t.File, []string{strings.TrimSpace(Doctest + " " + m[2])}
		return t
	}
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

// Doctest starts the name of a test that is written in a Rust comment.
const Doctest = "doctest"

func (s *cargoStream) finish(exitCode int) Report {
	switch {
	case s.target == "" && exitCode != 0:
		t := broken(s.unit.Dir, "", s.errors)
		t.Package = s.unit.Dir
		s.report.Tests = append(s.report.Tests, t)
	case s.running != 0:
		s.report.Incomplete = "a test program exited before its tests had ended"
	}
	return s.report
}
