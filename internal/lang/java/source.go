package java

import (
	"proofmill/internal/lang"
	"proofmill/internal/lang/syntax"
)

// Tokens implements lang.Sources.
func (Language) Tokens(_, text string) syntax.Tokens { return syntax.Lex("java", text) }

var (
	testMarks = syntax.Compile("@ Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|Theory", "extends TestCase")
	openClass = syntax.Compile("abstract class", "interface _")
)

// Outline implements lang.Sources.
func (l Language) Outline(file, text string) lang.Outline {
	tokens := l.Tokens(file, text).Code()
	outline := lang.Outline{Text: text, HoldsTests: testMarks.In(tokens) && !isInherited(tokens)}
	blocks := syntax.NewBlocks(text, tokens)
	for i, token := range tokens {
		if declaresMethod(tokens, i) {
			outline.Add(token.Text, lang.Definition{Text: blocks.At(i).Text, Line: token.Line})
		}
	}
	return outline
}

// declaresMethod reports whether a token is the name of a method that has a body.
func declaresMethod(tokens syntax.Tokens, i int) bool {
	typed := tokens.IsKind(i-1, syntax.Word) && !tokens.Is(i-1, "new", "else", "record") || tokens.Is(i-1, ">", ">>", "]")
	if !typed || !tokens.IsKind(i, syntax.Word) || !tokens.Is(i+1, "(") || tokens.Is(i, "if", "for", "while", "switch", "try", "synchronized") {
		return false
	}
	closing := tokens.Next(i+2, ")")
	return closing > 0 && tokens.Is(closing+1, "{", "throws")
}

// isInherited reports whether a file's tests run only as those of its subclasses.
func isInherited(tokens syntax.Tokens) bool { return openClass.In(tokens[:tokens.Next(0, "{")+1]) }

// Reach implements lang.Sources. A new class among the tests comes before one of the same name in the source.
func (l Language) Reach(edit lang.Edit) lang.Reach {
	tokens := l.Tokens(edit.File, edit.After).Code()
	first := tokens.Next(0, "class", "interface", "enum", "record")
	alone := first >= 0 && tokens.Next(first+1, "class", "interface", "enum", "record") < 0
	if edit.After != "" && (!alone || edit.Added && !layout.Tests.Has(edit.File)) {
		return lang.AllTests
	}
	return lang.UsualReach(edit)
}

var idioms = lang.Idioms{
	Assertions: syntax.Compile("assert*|verify*|fail (", "assert _"),
	Snapshots:  syntax.Compile("Approvals . verify* ("),
	Meddling:   syntax.Compile("org . junit|opentest4j|testng", "~surefire", "~org.junit"),
}

// Idioms implements lang.Sources.
func (Language) Idioms() *lang.Idioms { return &idioms }
