package javascript

import (
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/javascript/parser"
	"proofmill/internal/lang/normal"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

var (
	testWords     = []string{"test", "it", "describe", "suite", "specify", "context", "tape"}
	computedNames = syntax.Compile(". each|for", "~${", "~ +")
)

// Tokens implements lang.Sources.
func (Language) Tokens(_, text string) syntax.Tokens { return parser.Tokens(text) }

// Outline implements lang.Sources.
func (l Language) Outline(file, text string) lang.Outline {
	tokens := l.Tokens(file, text).Code()
	source := parser.ParseTokens(file, tokens)
	outline := lang.Outline{Text: text, ComputesNames: computedNames.In(tokens)}
	for _, function := range source.Functions {
		if name := function.NameAt; !name.Empty() && tokens.Is(name.Start-1, "function") {
			outline.AddLines(function.Name, tokens[name.Start].Line, tokens[name.Start:function.End])
		}
	}
	for i, title := range tokens {
		if title.Kind != syntax.String || !tokens.Is(i-1, "(") || title.Interrupted {
			continue
		}
		// After a bracket it follows a table of cases, or require('node:test').
		if start, isTest := calledAs(tokens, i-2); isTest || tokens.Is(i-2, ")") {
			outline.AddLines(title.Value(), tokens[start].Line, tokens[start:chainEnd(source, i-1)])
		}
	}
	for i := range tokens {
		starts := tokens.StartsLine(i) || tokens.Is(i-1, "await")
		outline.HoldsTests = outline.HoldsTests || starts && startsTest(tokens, i)
	}
	return outline
}

// maxChain bounds the calls that are taken to belong to a test.
const maxChain = 8

// chainEnd returns the token after a call's arguments, and after the calls such as .timeout(5) that follow them.
func chainEnd(source *parsed.File, open int) int {
	end := source.After(open)
	for calls := 0; calls < maxChain && source.Tokens.Is(end, ".") && source.Tokens.Is(end+2, "("); calls++ {
		end = source.After(end + 2)
	}
	return end
}

func startsTest(tokens syntax.Tokens, i int) bool {
	return tokens.Is(i, "test", "it", "specify", "tape") && tokens.Is(i+1, "(", ".") || tokens.Is(i, "t", "tap") && tokens.Is(i+1, ".") && tokens.Is(i+2, "test")
}

// calledAs walks back over a chain such as test.skip, and reports whether it defines a test.
func calledAs(tokens syntax.Tokens, end int) (start int, isTest bool) {
	for start = end; tokens.IsKind(start, syntax.Word); start -= 2 {
		if tokens.Is(start, testWords...) {
			return start, true
		}
		if !tokens.Is(start-1, ".") {
			break
		}
	}
	return max(end, 0), false
}

var exports = syntax.Compile("export", "module . exports", "exports .")

// Reach implements lang.Sources. Each file has a process or a context of its own, unless others import it.
func (l Language) Reach(edit lang.Edit) lang.Reach {
	lends := edit.HeldTests && exports.MayMatch(edit.Before) && exports.In(l.Tokens(edit.File, edit.Before).Code())
	if lends || strings.Contains(edit.File, "__mocks__/") {
		return lang.HelperReach(edit.File)
	}
	return lang.UsualReach(edit)
}

var idioms = lang.Idioms{
	Format: normal.Rules{EitherQuote: true, OptionalSemicolons: true, BareKeys: true},
	Assertions: syntax.Compile("expect (|.", "assert*", "should .",
		"t|st . is|not|true|false|truthy|falsy|ok|notOk|equal*|strict*|same|deepEqual|like|match*|regex|throws*|rejects|snapshot ("),
	Snapshots: syntax.Compile(
		"toMatchSnapshot|toMatchInlineSnapshot|toMatchFileSnapshot|toThrowErrorMatchingSnapshot|toThrowErrorMatchingInlineSnapshot (",
		"assert . snapshot|fileSnapshot (",
		"t . snapshot|matchSnapshot (",
	),
	Focus: syntax.Compile(
		"test|it|describe|suite|specify|context|t|tap|tape|serial|concurrent . only",
		"test|it|describe|suite|specify|context [ 'only' ]",
		"fit|fdescribe ( ~",
		"~ , { only : true",
	),
	Loading:   syntax.Compile("readFile*|readdir*|createReadStream|require|import|glob* (", "from|import"),
	OwnFolder: syntax.Compile("__dirname", "import . meta"),
	Meddling: syntax.Compile(
		"assert . _ =",
		"assert [ _ ] =",
		"'assert'|'node:assert'|'assert/strict'|'node:assert/strict' ) . _ =",
		"global|globalThis . expect =",
		"expect . extend (",
		"NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST_WORKER_ID|~NODE_TEST_CONTEXT|~JEST_WORKER_ID|~VITEST_WORKER_ID",
	),
}

// Idioms implements lang.Sources.
func (Language) Idioms() *lang.Idioms { return &idioms }
