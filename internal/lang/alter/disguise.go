package alter

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"proofmill/internal/lang/shape"
	"proofmill/internal/lang/syntax"
)

// Surroundings is how code can learn who runs it, and how that is hidden from it.
type Surroundings struct {
	// Ambient is every way to reach beyond a routine's arguments. It errs on the side of too many, since it only decides what is worth a run.
	Ambient syntax.Patterns
	// Blinds replace the ways that ask outright, and Blinding is a call that hides the rest from what follows it.
	Blinds   []Blind
	Blinding string
	// Aware are words of a test that is about those very things, or that depends on its own name.
	Aware syntax.Patterns
	// Alias gives a file of tests another path, and TestName is the start of a test's name that the runner collects.
	Alias    func(file string) string
	TestName string
	// NamedByFile is set where a file must hold a class of its own name.
	NamedByFile bool
}

// Blind replaces some tokens. In With, $0 is what was there.
type Blind struct {
	Patterns syntax.Patterns
	With     string
}

// Hide returns a Blind.
func Hide(with string, patterns ...string) Blind { return Blind{syntax.Compile(patterns...), with} }

// LooksAround returns the first of some lines on which code could learn who runs it, or 0.
func (s *Source) LooksAround(keep func(line int) bool) int {
	for _, match := range s.Ambient.Find(s.Tokens) {
		if keep(s.Line(match.Start)) {
			return s.Line(match.Start)
		}
	}
	return 0
}

// Blindfold hides the test runner from some lines, and from no others.
func (s *Source) Blindfold(keep func(line int) bool) []Splice {
	var splices []Splice
	for i, statement := range s.Statements {
		if s.Blinding != "" && keep(s.Line(statement.Start)) {
			splices = append(splices, s.Before(s, s.Statements[i], ours(s.Blinding))...)
		}
	}
	for _, blind := range s.Blinds {
		for _, match := range blind.Patterns.Find(s.Tokens) {
			if span := shape.Span(match); keep(s.Line(span.Start)) && !s.Tokens.Is(span.End, "=") {
				splices = append(splices, s.Replace(span, strings.ReplaceAll(ours(blind.With), "$0", s.TextOf(span))))
			}
		}
	}
	return splices
}

// Rename returns a file of tests under another path, and the new name of each of some tests.
func (s *Source) Rename(names []string) (file, text string, renamed []string) {
	file = s.Alias(s.File)
	stem := func(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
	for i := range names {
		renamed = append(renamed, s.TestName+strconv.Itoa(i+1))
	}
	var splices []Splice
	for i, token := range s.Tokens {
		with := ""
		switch at := slices.Index(names, token.Value()); {
		case at >= 0 && token.Kind == syntax.String && s.Tokens.Is(i-1, "("):
			with = strconv.Quote(renamed[at])
		case at >= 0 && token.Kind == syntax.Word && s.Tokens.Is(i-1, "func", "def", "fn", "void"):
			with = renamed[at]
		case s.NamedByFile && token.Text == stem(s.File):
			with = stem(file)
		default:
			continue
		}
		splices = append(splices, s.Replace(shape.Span{Start: i, End: i + 1}, with))
	}
	return file, s.Apply(splices), renamed
}
