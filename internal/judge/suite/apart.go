package suite

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/syntax"
	"proofmill/internal/lang/testresult"
)

// maxApart bounds the runs that look for tests which fail only after another has.
const maxApart = 3

// setApart finds the tests that are red only because an earlier failure left state behind.
// Each run leaves out the first failure of the run before it. The last one keeps only old tests, which are the likeliest victims.
func (s *Suite) setApart(ctx context.Context, tree string, red Named, names []string) (Named, error) {
	if red.apart == nil {
		red.apart = map[string]Seen{}
	}
	failing := s.failingInOrder(red.Run, names)
	for round := 1; round <= maxApart && len(failing) > 1 && s.Selects(); round++ {
		rest := failing[1:]
		if round == maxApart {
			rest = slices.DeleteFunc(rest, func(name string) bool { return s.OutcomeOf(s.OnBase, name) != DidPass })
		}
		if len(rest) == 0 || s.Select(rest).All() {
			break
		}
		seen, err := s.See(ctx, tree, s.Select(rest))
		if err != nil {
			return red, err
		}
		for _, name := range rest {
			if s.OutcomeOf(seen.Run, name) == DidPass {
				red.apart[name] = seen
			}
		}
		failing = s.failingInOrder(seen.Run, rest)
	}
	return red, nil
}

// failingInOrder lists the names whose tests failed in a run, as they ran.
func (s *Suite) failingInOrder(run *testrun.Run, names []string) (failing []string) {
	nameOf := map[string]string{}
	for _, name := range names {
		for _, test := range s.Resolve(run, name) {
			nameOf[test.ID()] = name
		}
	}
	for _, test := range run.Failures() {
		if name, named := nameOf[test.ID()]; named && !slices.Contains(failing, name) {
			failing = append(failing, name)
		}
	}
	return failing
}

// brokeBuild reports whether a build's errors point at an edited test: at one of its lines, or at a name that it did not use before.
func (s *Suite) brokeBuild(run *testrun.Run, test testresult.Test) bool {
	said := map[string]bool{}
	definition := s.Outline(s.After[test.File]).Define(test.Path)
	for _, failure := range testresult.Filter(run.Tests, func(t testresult.Test) bool { return t.Kind == testresult.Broken }) {
		for word := range strings.FieldsFuncSeq(failure.Output, syntax.IsNotWordPart) {
			said[word] = true
		}
		within := func(line int) bool {
			return definition.Line <= line && line < definition.Line+strings.Count(definition.Text, "\n")
		}
		if slices.ContainsFunc(LinesNamed(failure.Output, test.File), within) {
			return true
		}
	}
	for _, token := range s.Paths.Form(test.File, s.Was(test)) {
		delete(said, token.Text)
	}
	usesNew := func(token syntax.Token) bool { return token.Kind == syntax.Word && said[token.Text] }
	return definition.Text == "" || slices.ContainsFunc(s.Paths.Form(test.File, definition.Text), usesNew)
}

// LinesNamed lists the lines of a file that some output points at.
func LinesNamed(output, file string) (lines []int) {
	for _, after := range strings.Split(output, path.Base(file))[1:] {
		if place := lineNumber.FindStringSubmatch(after); place != nil {
			line, _ := strconv.Atoi(place[1]) // the pattern takes only a few digits
			lines = append(lines, line)
		}
	}
	return lines
}

// lineNumber matches what follows a file's name in a.go:7, A.java:[7,1], a.ts(7,1) and "a.py", line 7.
var lineNumber = regexp.MustCompile(`^(?::\[?|\(|", line )(\d{1,9})`)
