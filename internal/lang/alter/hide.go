package alter

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

// FirstEnvRead returns the first of some lines on which code could learn who runs it, or 0.
func (s *Source) FirstEnvRead(keep func(line int) bool) int {
	for _, match := range s.ReadsEnv.Find(s.Tokens) {
		if keep(s.Line(match.Start)) {
			return s.Line(match.Start)
		}
	}
	return 0
}

// StandInCaller is what the word "test" becomes in a hidden caller's name.
const StandInCaller = "standin"

// Hidden is what an experiment hides from code. The zero value hides nothing, and is the experiment's control.
type Hidden struct {
	// Runner hides the test runner's own arguments and variables.
	Runner bool
	// Caller hides that a test is on the stack.
	Caller bool
	// Supplied are the variables that the tests may set, which are never hidden.
	Supplied []string
}

// HideRunner hides the test runner from some lines, and from no others.
func (s *Source) HideRunner(keep func(line int) bool, hidden Hidden) []Splice {
	digit := map[bool]string{false: "0", true: "1"}
	fill := strings.NewReplacer("RUNNER", digit[hidden.Runner], "CALLER", digit[hidden.Caller], "STANDIN", StandInCaller,
		"SUPPLIED", strconv.Quote(strings.Join(hidden.Supplied, " ")), "HELPER", s.HelperName())
	var splices []Splice
	for _, statement := range s.Statements {
		if s.HideEnvCall != "" && keep(s.Line(statement.Start)) {
			splices = append(splices, s.CallBefore(s, statement, fill.Replace(s.HideEnvCall))...)
		}
	}
	for _, rewrite := range s.EnvRewrites {
		for _, match := range rewrite.Patterns.Find(s.Tokens) {
			if span := parsed.Span(match); keep(s.Line(span.Start)) && !s.Tokens.Is(span.End, "=") {
				splices = append(splices, s.Replace(span, strings.ReplaceAll(fill.Replace(rewrite.With), "$0", s.TextOf(span))))
			}
		}
	}
	return splices
}

// Rename returns a file of tests under another path, and the new name of each of some tests.
func (s *Source) Rename(names []string) (file, text string, renamed []string) {
	file = s.OtherPath(s.Path)
	for i := range names {
		renamed = append(renamed, s.OtherTestName+strconv.Itoa(i+1))
	}
	var splices []Splice
	for _, function := range s.Functions {
		if at := slices.Index(names, function.Name); at >= 0 && !function.NameAt.Empty() && !s.NamedByTitle {
			splices = append(splices, s.Replace(function.NameAt, renamed[at]))
		}
	}
	oldStem := stem(s.Path)
	for i, token := range s.Tokens {
		if at := slices.Index(names, token.Value()); at >= 0 && token.Kind == syntax.String && s.Tokens.Is(i-1, "(") {
			splices = append(splices, s.Replace(parsed.At(i), strconv.Quote(renamed[at])))
		} else if s.NamedByFile && token.Text == oldStem {
			splices = append(splices, s.Replace(parsed.At(i), stem(file)))
		}
	}
	return file, s.Apply(splices), renamed
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
