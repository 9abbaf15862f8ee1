// Package junit stands in for every language that proofmill does not know.
//
// Their tests run by the config's own command, and give a JUnit or TAP report, or only an exit status.
package junit

import (
	"cmp"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/measure"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/syntax"
	"proofmill/internal/lang/testcmd"
)

// Language implements lang.Language.
type Language struct{}

// Name implements lang.Language.
func (Language) Name() string { return "another language" }

var layout = lang.Layout{
	Tests: pathset.Named(`_(?:spec|test)\.(?:rb|sh|exs|c|cc|cpp|php)$`, `\.bats$`, `(?:^|/)t/.*\.t$`, `(?:^|/)test_[^/]*\.sh$`),
}

// Layout implements lang.Language.
func (Language) Layout() *lang.Layout { return &layout }

// Toolchain implements lang.Projects.
func (Language) Toolchain() lang.Toolchain { return lang.Toolchain{} }

// Find implements lang.Projects.
func (Language) Find(tree *lang.Tree) lang.Found {
	test := tree.Config.Test
	if test.Run == "" {
		return lang.Found{}
	}
	runner := Runner{Run: test.Run, Select: test.Select, Reports: cmp.Or(test.JUnit, test.TAP), TAP: test.TAP != ""}
	return lang.Found{Units: []testcmd.Unit{{Runner: runner, Dir: ".", Opaque: true}}}
}

// Dependencies implements lang.Projects.
func (Language) Dependencies(string, []byte) map[string]string { return nil }

// Tokens implements lang.Sources.
func (Language) Tokens(file, text string) syntax.Tokens { return syntax.LexFile(file, text) }

var titled = syntax.Compile("test|it|describe|suite|specify ( ~", "test|it|describe|specify ~")

// Outline implements lang.Sources. It finds what most languages write alike, which only ever points at a test.
func (l Language) Outline(file, text string) lang.Outline {
	outline := lang.Outline{Text: text}
	if !lang.IsCode(file) {
		return outline
	}
	tokens := l.Tokens(file, text).Code()
	blocks := newBlocks(text, tokens)
	for i, token := range tokens {
		if token.Kind == syntax.Word && tokens.Is(i-1, "func", "fun", "def", "fn", "void", "function") {
			outline.AddLines(token.Text, token.Line, blocks.at(i))
		}
	}
	for _, match := range titled.Find(tokens) {
		title := tokens[match.End-1]
		outline.AddLines(title.Value(), title.Line, blocks.at(match.Start))
		outline.HoldsTests = true
	}
	for name := range outline.Definitions {
		outline.HoldsTests = outline.HoldsTests || strings.HasPrefix(name, "test")
	}
	outline.ComputesNames = strings.Contains(text, "${") || strings.Contains(text, "#{")
	return outline
}

// Reach implements lang.Sources.
func (Language) Reach(edit lang.Edit) lang.Reach { return lang.UsualReach(edit) }

// Dialect implements lang.Sources.
func (Language) Dialect() *alter.Dialect { return nil }

var idioms = lang.Idioms{Focus: syntax.Compile("fit|fdescribe|fcontext ~", "fit|fdescribe|fcontext ( ~")}

// Idioms implements lang.Sources.
func (Language) Idioms() *lang.Idioms { return &idioms }

// Hook implements lang.Settings.
func (Language) Hook(_, _ string) lang.Hook { return lang.Hook{} }

// KeepSettings implements lang.Settings.
func (Language) KeepSettings(edit lang.Edit) lang.Kept { return lang.Kept{Content: edit.After} }

// Measured implements lang.Quality.
func (Language) Measured() bool { return false }

// Functions implements lang.Quality.
func (Language) Functions(_, _ string) []measure.Function { return nil }

// Imports implements lang.Quality.
func (Language) Imports(string, map[string][]byte) []measure.Import { return nil }

// Analysers implements lang.Quality.
func (Language) Analysers() []measure.Analyser { return nil }
