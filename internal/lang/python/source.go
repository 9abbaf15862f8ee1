package python

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/normal"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

var definesTest = syntax.Compile("def test*")

// Outline implements lang.Sources.
func (l Language) Outline(file, text string) lang.Outline {
	tokens := l.Tokens(file, text)
	code := tokens.Code()
	outline := lang.Outline{Text: text, HoldsTests: definesTest.In(code), Examples: examples(tokens)}
	source := readTokens(text, code)
	decorated := decoratedFrom(source.Brackets, text)
	for _, function := range source.Functions {
		start, isDecorated := decorated[function.Start]
		if !isDecorated {
			start = function.Start
		}
		outline.AddLines(function.Name, code[function.NameAt.Start].Line, code[start:function.End])
	}
	return outline
}

// decoratedFrom maps the first token of each decorated definition to that of its first decorator.
func decoratedFrom(source *parsed.Brackets, text string) map[int]int {
	decorated := map[int]int{}
	first := -1
	for line := range logicalLines(source, text) {
		switch isDecorator := source.Tokens.Is(line.Start, "@"); {
		case isDecorator && first < 0:
			first = line.Start
		case !isDecorator && first >= 0:
			decorated[line.Start], first = first, -1
		}
	}
	return decorated
}

// examples returns the sessions in a file's doc strings, each up to the blank line that ends it.
func examples(tokens syntax.Tokens) string {
	var text strings.Builder
	for _, token := range tokens {
		inside := false
		for line := range strings.Lines(token.Text) {
			line = strings.TrimSpace(line)
			inside = inside && line != "" || strings.Contains(line, ">>> ")
			if inside {
				text.WriteString(line + "\n")
			}
		}
	}
	return text.String()
}

var idioms = lang.Idioms{
	Format:     normal.Rules{EitherQuote: true, Indents: true},
	Assertions: syntax.Compile("assert*"),
	Snapshots:  syntax.Compile("== snapshot", "snapshot . assert_match"),
	Loading:    syntax.Compile("open|Path ("),
	OwnFolder:  syntax.Compile("__file__", "resources . files|read_text|open_text"),
	Meddling: syntax.Compile(
		"TestCase . assert*|fail* =",
		"import|from _pytest",
		"~--junitxml|~PYTEST_CURRENT_TEST",
		"'pytest' in sys . modules",
	),
}

// Idioms implements lang.Sources.
func (Language) Idioms() *lang.Idioms { return &idioms }

// Reach implements lang.Sources. All tests share one process.
func (l Language) Reach(edit lang.Edit) lang.Reach {
	switch name := path.Base(edit.File); {
	case name == conftest:
		return lang.Reach(path.Dir(edit.File) + "/**")
	case name == "__init__.py" && edit.After == "":
		return lang.UsualReach(edit)
	case !discovered.Has(edit.File) || l.spills(edit):
		return lang.AllTests
	}
	return lang.UsualReach(edit)
}

var sharedState = syntax.Compile("sys . modules|path", "autouse")

// spills reports whether the lines that an edit adds reach beyond their own module when pytest imports or runs it.
func (l Language) spills(edit lang.Edit) bool {
	old := map[string]bool{}
	for line := range strings.Lines(edit.Before) {
		old[line] = true
	}
	lines := slices.Collect(strings.Lines(edit.After))
	tokens := l.Tokens(edit.File, edit.After).Code()
	isNew := func(i int) bool { return !old[lines[tokens[i].Line-1]] }
	if slices.ContainsFunc(sharedState.Find(tokens), func(m syntax.Match) bool { return isNew(m.Start) }) {
		return true
	}
	source := parsed.Pair(tokens)
	for i := range tokens {
		patches := tokens.Is(i, "setattr") && !tokens.Is(i-1, ".")
		if isNew(i) && (patches || tokens.StartsLine(i) && hasEffect(source, i, indentOf(edit.After, tokens[i]) == 0)) {
			return true
		}
	}
	return false
}

// hasEffect reports whether a statement sets another object's attribute, or runs as its module is imported.
func hasEffect(source *parsed.Brackets, start int, atMargin bool) bool {
	tokens := source.Tokens
	if !tokens.IsKind(start, syntax.Word) {
		return false
	}
	end := start + 1
	for tokens.Is(end, ".") && tokens.IsKind(end+1, syntax.Word) {
		end += 2
	}
	if atMargin && (tokens.Is(start, "for", "with", "try", "while") || tokens.Is(end, "(")) {
		return true
	}
	dotted := end > start+1
	if tokens.Is(end, "[") {
		end = source.After(end)
	}
	return dotted && !tokens.Is(start, "self") && tokens.Is(end, "=")
}

// emptyClass matches a class with no body at the left margin, with the blank lines, comments and decorators above it.
var emptyClass = regexp.MustCompile(`(?m)(?:^(?:[@#].*)?\r?\n)*^class .*:[ \t]*\r?\n((?:\r?\n)*(?:\z|\S))`)

// Tidy implements withhold.Tidier. A class needs a body.
func (Language) Tidy(_, left string) string {
	for emptyClass.MatchString(left) {
		left = emptyClass.ReplaceAllString(left, "$1")
	}
	return left
}
