package alter

import (
	"slices"
	"strings"

	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

// Test is the definition of one test in a file.
type Test struct {
	source *Source
	span   parsed.Span
}

// Test returns the test that a span defines.
func (s *Source) Test(span parsed.Span) Test { return Test{s, span} }

// QuotesItself reports whether a string in a test holds the name of the test's file or function.
func (t Test) QuotesItself() bool {
	s := t.source
	names := []string{stem(s.Path)}
	if i := slices.IndexFunc(s.Functions, func(f parsed.Function) bool { return f.Span == t.span && f.Name != "" }); i >= 0 {
		names = append(names, s.Functions[i].Name)
	}
	return slices.ContainsFunc(s.Of(t.span), func(token syntax.Token) bool {
		text := strings.ReplaceAll(token.Text, `\`, "")
		return token.Kind == syntax.String && slices.ContainsFunc(names, func(name string) bool { return strings.Contains(text, name) })
	})
}
