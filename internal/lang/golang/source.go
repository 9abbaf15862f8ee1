package golang

import (
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/normal"
	"proofmill/internal/lang/syntax"
)

// syntaxTree is as much of a file as parses. The compiler reports the rest.
type syntaxTree struct {
	*ast.File
	text      string
	positions *token.FileSet
	err       error
	// tooComplex is set if the file is past the limits on parsing, and so has no declarations here.
	tooComplex bool
}

func parse(text string) syntaxTree {
	positions := token.NewFileSet()
	if isTooComplex(text) {
		return syntaxTree{File: &ast.File{}, text: text, positions: positions, tooComplex: true}
	}
	file, err := parser.ParseFile(positions, "", text, parser.SkipObjectResolution|parser.AllErrors)
	return syntaxTree{File: file, text: text, positions: positions, err: err}
}

func (p syntaxTree) offset(pos token.Pos) int {
	return min(p.positions.PositionFor(pos, false).Offset, len(p.text))
}

func (p syntaxTree) line(pos token.Pos) int { return p.positions.PositionFor(pos, false).Line }

func (p syntaxTree) textOf(node ast.Node) string {
	start := p.offset(node.Pos())
	end := p.offset(node.End())
	if end < start {
		end = len(p.text)
	}
	return p.text[start:end]
}

func (p syntaxTree) functions() []*ast.FuncDecl {
	var functions []*ast.FuncDecl
	for _, declaration := range p.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok && function.Body != nil {
			functions = append(functions, function)
		}
	}
	return functions
}

func isTestName(name string) bool {
	return slices.ContainsFunc([]string{"Test", "Example", "Fuzz"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// Tokens implements lang.Sources.
func (Language) Tokens(_, text string) syntax.Tokens {
	file := token.NewFileSet().AddFile("", -1, len(text))
	var lexer scanner.Scanner
	lexer.Init(file, []byte(text), nil, scanner.ScanComments)
	var b syntax.Builder
	// Each string or comment runs up to the token after it, since the scanner's own copy lacks carriage returns.
	taken, open := 0, token.ILLEGAL
	for kind := token.ILLEGAL; kind != token.EOF; {
		var pos token.Pos
		var literal string
		pos, kind, literal = lexer.Scan()
		if kind == token.SEMICOLON && literal == "\n" {
			continue
		}
		offset := max(taken, file.Offset(pos))
		piece := text[taken:offset]
		whole := strings.TrimRight(piece, " \t\r\n")
		switch open {
		case token.COMMENT:
			b.Add(syntax.Comment, whole)
		case token.STRING, token.CHAR:
			b.Add(syntax.String, whole)
		default:
			b.AddCode(whole)
		}
		b.AddCode(piece[len(whole):])
		taken, open = offset, kind
	}
	return b.Tokens
}

// Outline implements lang.Sources.
func (Language) Outline(_, text string) lang.Outline {
	outline := lang.Outline{Text: text, ByFunction: true, ComputesNames: strings.Contains(text, "Sprintf")}
	file := parse(text)
	for _, function := range file.functions() {
		name := function.Name.Name
		if function.Recv != nil || !isTestName(name) {
			continue
		}
		outline.Add(name, lang.Definition{Text: file.textOf(function) + "\n", Line: file.line(function.Pos())})
		outline.HoldsTests = outline.HoldsTests || strings.HasPrefix(name, "Test") && name != "TestMain"
	}
	return outline
}

var idioms = lang.Idioms{
	Format:     normal.Rules{OptionalSemicolons: true},
	Assertions: syntax.Compile(". Error|Errorf|Fatal|Fatalf|Fail|FailNow ( _", "assert|require ."),
	Focus:      syntax.Compile("FIt|FDescribe|FContext|FWhen|FSpecify|FEntry|FDescribeTable ("),
	Loading:    syntax.Compile("ReadFile|ReadDir|Open|ParseFiles|ParseGlob ("),
	Meddling: syntax.Compile(
		"testing . Testing (",
		"~---␣PASS:␣|~test2json|'test.run'|'test.skip'|'test.list'",
		"Lookup ( 'test.v'",
	),
}

// Idioms implements lang.Sources.
func (Language) Idioms() *lang.Idioms { return &idioms }

// Hook implements lang.Settings.
func (l Language) Hook(file, text string) lang.Hook {
	if !isTest(file) || !strings.Contains(text, "TestMain") {
		return lang.Hook{}
	}
	main := l.Outline(file, text).Define([]string{"TestMain"}).Text
	if main == "" {
		return lang.Hook{}
	}
	tokens := l.Tokens(file, main).Code()
	return lang.Hook{Text: main, OwnFolder: true, RunsTests: runsTests.In(tokens) && !exitsWell.In(tokens)}
}

var (
	runsTests = syntax.Compile(". Run ( )")
	exitsWell = syntax.Compile("Exit ( 0 )")
)

// Tidy implements withhold.Tidier. Go refuses a file with an import that it does not use.
func (l Language) Tidy(whole, left string) string {
	before, now := l.qualifiers(whole), l.qualifiers(left)
	file, lines := parse(left), slices.Collect(strings.Lines(left))
	if file.err != nil || file.tooComplex {
		return left
	}
	for _, imported := range file.Imports {
		// A package's name is not always the last part of its path, as in "example.com/go-yaml/v3".
		names := strings.FieldsFunc(imported.Path.Value, syntax.IsNotWordPart)
		if imported.Name != nil {
			names = []string{imported.Name.Name}
		}
		for _, name := range slices.Backward(names) {
			if !before[name] {
				continue
			}
			if line := file.line(imported.Pos()); !now[name] && line <= len(lines) {
				lines[line-1] = ""
			}
			break
		}
	}
	return strings.Join(lines, "")
}

// qualifiers are the words that start a selector, as a package's name does.
func (l Language) qualifiers(text string) map[string]bool {
	found, tokens := map[string]bool{}, l.Tokens("", text).Code()
	for i, token := range tokens {
		if token.Kind == syntax.Word && tokens.Is(i+1, ".") && !tokens.Is(i-1, ".") {
			found[token.Text] = true
		}
	}
	return found
}
