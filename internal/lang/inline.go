package lang

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/lang/syntax"
)

// Inliner is a language whose tests may stand in its source files.
type Inliner interface {
	// Inline returns the parts of a file that only tests are built from, in order.
	Inline(text string) []InlineTest
	// Graft returns one version of a file with the inline tests of another in place of its own.
	Graft(code, tests string) string
}

// InlineTest is a part of a source file that holds tests, or what only they use. It runs between two byte offsets.
type InlineTest struct {
	Start, End          int
	FirstLine, LastLine int
	// Example marks a comment with examples that are run.
	Example bool
	// Gist is what it says, whatever its layout and its prose.
	Gist string
}

// InlineAt reports whether a line is in one of a file's inline tests, which must be in order.
func InlineAt(tests []InlineTest, line int) bool {
	i, _ := slices.BinarySearchFunc(tests, line, func(t InlineTest, line int) int { return t.LastLine - line })
	return i < len(tests) && tests[i].FirstLine <= line
}

// Digest identifies the part without holding it.
func (t InlineTest) Digest() string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(t.Gist))) }

// InlineTests returns the parts of a source file that are tests. Most languages have none.
func (p Paths) InlineTests(file, text string) []InlineTest {
	if !p.MayInline(file) {
		return nil
	}
	return p.Of(file).(Inliner).Inline(text)
}

// MayInline reports whether a path is source that could hold tests too.
func (p Paths) MayInline(file string) bool {
	_, inlines := p.Of(file).(Inliner)
	layout := p.Of(file).Layout()
	return inlines && (layout.IsBuildScript == nil || layout.builds(file)) && p.IsSource(file)
}

// Graft returns the code of one version of a file with the tests of another. All of a file that cannot hold both is tests.
func (p Paths) Graft(file, code, tests string) string {
	if !p.MayInline(file) {
		return tests
	}
	return p.Of(file).(Inliner).Graft(code, tests)
}

// ChangesInline reports whether an edit changes tests inside a source file.
func (p Paths) ChangesInline(edit Edit) bool {
	same := func(a, b InlineTest) bool { return a.Gist == b.Gist }
	return !slices.EqualFunc(p.InlineTests(edit.File, edit.Before), p.InlineTests(edit.File, edit.After), same)
}

// KeepsCode reports whether an edit to a source file changes no more than its inline tests, its comments and its layout.
func (p Paths) KeepsCode(edit Edit) bool {
	if !p.MayInline(edit.File) || edit.Before == "" || edit.After == "" {
		return false
	}
	code := func(text string) string {
		tests := p.InlineTests(edit.File, text)
		return GistOf(slices.DeleteFunc(p.Of(edit.File).Tokens(edit.File, text), func(token syntax.Token) bool {
			for len(tests) > 0 && tests[0].End <= token.Offset {
				tests = tests[1:]
			}
			return len(tests) > 0 && tests[0].Start <= token.Offset
		}))
	}
	return code(edit.Before) == code(edit.After)
}

// gistWord cuts code into the words of a gist. Runs store digests of gists, so it must not follow changes to the lexers.
var gistWord = regexp.MustCompile(`\d[\pL\p{Nd}_$.]*|[\pL\p{Nd}_$]+|[=!]==|\.\.\.|<<=?|>>=?|[-+*/=!<>:]=|&&|\|\||[-=]>|::|\+\+|--|\*\*|\?[.?]|\S`)

// GistOf joins tokens without their comments, or the commas that a formatter puts before a closing bracket.
func GistOf(tokens syntax.Tokens) string {
	code := tokens.Code()
	var gist, pending strings.Builder
	flush := func() {
		for _, word := range gistWord.FindAllString(pending.String(), -1) {
			gist.WriteString(word + " ")
		}
		pending.Reset()
	}
	for i, token := range code {
		if i > 0 && code[i-1].End() < token.Offset {
			pending.WriteByte(' ')
		}
		switch {
		case token.Kind == syntax.String:
			flush()
			gist.WriteString(strings.ReplaceAll(token.Text, "\r\n", "\n") + " ")
		case !code.Is(i, ",") || code.Nesting(i+1) >= 0:
			pending.WriteString(token.Text)
		}
	}
	flush()
	return gist.String()
}
