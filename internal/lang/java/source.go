package java

import (
	"proofmill/internal/lang"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

var (
	testMarks = syntax.Compile("@ Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|Theory", "extends TestCase")
	openClass = syntax.Compile("abstract class", "interface _")
)

// Outline implements lang.Sources.
func (Language) Outline(file, text string) lang.Outline {
	source := parseFile(file, text)
	tokens := source.Tokens
	outline := lang.Outline{Text: text, HoldsTests: testMarks.In(tokens) && !isInherited(tokens)}
	for _, method := range source.Functions {
		if !method.NameAt.Empty() {
			outline.AddLines(method.Name, tokens[method.NameAt.Start].Line, tokens[memberStart(source, method.Start):method.End])
		}
	}
	return outline
}

// memberStart goes back over a method's annotations, to the end of what comes before them.
func memberStart(source *parsed.File, start int) int {
	for start > 0 && !source.Tokens.Is(start-1, ";", "{", "}") {
		start = source.Opener(start - 1)
	}
	return start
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
	Loading:    syntax.Compile("getResource*|File|FileReader|FileInputStream (", "Path|Paths . of|get ("),
	Meddling:   syntax.Compile("org . junit|opentest4j|testng", "~surefire", "~org.junit"),
}

// Idioms implements lang.Sources.
func (Language) Idioms() *lang.Idioms { return &idioms }
