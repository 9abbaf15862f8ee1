// Package testfile cuts files of tests into tests, helpers and imports, and finds each of them again after a change.
//
// A part is found only if it says the same as before, whatever its file and its layout.
// Only a test may have another name.
package testfile

import (
	"slices"

	"proofmill/internal/lang"
	"proofmill/internal/lang/normal"
	"proofmill/internal/lang/syntax"
)

type kind int

const (
	// statement is a test, a helper, a constant or a hook.
	statement kind = iota
	// importing binds names to other modules.
	importing
	// frame is the head of a class, a module or a describe block that holds tests.
	frame
)

// Part is one outermost statement of a file, or of a group of tests.
type Part struct {
	First, Last int
	// Kept is set by Match on an old part that the change still has.
	Kept bool

	kind kind
	// name is what it defines, or a test's title.
	name string
	// form is its normal form, and nameless is that without the name.
	form, nameless string
	// words are the names that it uses or, of an import, binds.
	words []string
}

// File is one version of a file of tests. The zero value is a file that does not exist.
type File struct {
	// Parts are in order.
	Parts []*Part

	// definitions and imports say what each name stands for.
	definitions map[string][]*Part
	imports     map[string]string
	forms, used map[string]bool
}

// maxDepth bounds the groups inside groups that are opened, each of which reads its text again.
const maxDepth = 6

type reader struct {
	*File
	language lang.Language
	source   normal.Source
	outline  lang.Outline
}

// Read takes a file's text, and those of its tokens that are the tests' code.
func Read(language lang.Language, file, text string, code syntax.Tokens) *File {
	f := &File{definitions: map[string][]*Part{}, imports: map[string]string{}, forms: map[string]bool{}, used: map[string]bool{}}
	source := normal.Source{Rules: language.Idioms().Format, File: file, Text: text}
	reader{File: f, language: language, source: source, outline: language.Outline(file, text)}.block(code, 0)
	return f
}

func (r reader) block(tokens syntax.Tokens, depth int) {
	for _, tokens := range r.source.Statements(tokens) {
		head, body := r.source.Block(tokens)
		switch {
		case isImport(tokens) || tokens.Is(0, "package"):
			r.addImport(tokens)
		case depth < maxDepth && r.isGroup(head, body):
			r.addFrame(head)
			r.block(body, depth+1)
		default:
			r.addStatement(tokens)
		}
	}
}

func (r reader) add(kind kind, tokens syntax.Tokens) (*Part, syntax.Tokens) {
	form := r.source.Form(tokens)
	part := &Part{First: tokens[0].Line, Last: tokens[len(tokens)-1].LastLine(), kind: kind, form: form.String()}
	r.Parts = append(r.Parts, part)
	return part, form
}

var groupWords = []string{"describe", "suite", "context"}

func (r reader) isGroup(head, body syntax.Tokens) bool {
	if len(head) == 0 || len(body) == 0 || !head.Is(0, groupWords...) && head.Next(0, "class", "mod") < 0 {
		return false
	}
	text := func(tokens syntax.Tokens) string {
		return r.source.Text[tokens[0].Offset:tokens[len(tokens)-1].End()] + "\n"
	}
	return r.language.Outline(r.source.File, text(head)+text(body)+"}").HoldsTests
}

// plainWords say of a group only that it is one.
var plainWords = slices.Concat(groupWords, []string{"class", "mod", "public", "final", "function", "cfg", "test", "Nested"})

// addFrame gives a group the form of what its head says besides its name.
func (r reader) addFrame(head syntax.Tokens) {
	part, form := r.add(frame, head)
	var said syntax.Tokens
	for i, token := range form {
		isName := form.Is(i-1, "class", "mod") || token.Kind == syntax.String && form.Is(i-2, groupWords...)
		if !isName && token.Kind != syntax.Symbol && !form.Is(i, plainWords...) {
			said = append(said, token)
			r.used[token.Text] = true
		}
	}
	part.form = said.String()
	r.forms[part.form] = true
}

func (r reader) addStatement(tokens syntax.Tokens) {
	part, form := r.add(statement, tokens)
	part.name = r.nameIn(form)
	part.nameless = lang.Nameless(form, part.name).String()
	for _, token := range form {
		if token.Kind == syntax.Word {
			part.words = append(part.words, token.Text)
			r.used[token.Text] = true
		}
	}
	r.definitions[part.name] = append(r.definitions[part.name], part)
	r.forms[part.form] = true
}

// nameIn returns what a statement defines, or "" for a hook or any other call.
func (r reader) nameIn(form syntax.Tokens) string {
	depth := 0
	for i, token := range form {
		word := depth == 0 && token.Kind == syntax.Word
		outlined := len(r.outline.Definitions[token.Value()]) > 0
		switch {
		case token.Kind == syntax.String && depth == 1 && form.Is(i-1, "(") && outlined && !form.Is(0, "@", "#"):
			return token.Value()
		case !word:
		case form.Is(i-1, "def", "func", "fn", "function", "class", "struct", "type", "const", "let", "var"), form.Is(i+1, "="):
			return token.Text
		case outlined && i > 0 && form.Is(i+1, "(") && !form.Is(i-1, "@", "."):
			return token.Text
		}
		depth += form.Nesting(i)
	}
	return ""
}
