package rust

import (
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

var testAttribute = syntax.Compile("# [ test ]", ":: test ]|(")

// Outline implements lang.Sources.
func (l Language) Outline(file, text string) lang.Outline {
	tokens := l.Tokens(file, text)
	code := tokens.Code()
	outline := lang.Outline{Text: text, HoldsTests: testAttribute.In(code), Examples: examples(tokens)}
	// Tests may stand in a macro's call, where the parser finds no function.
	source := parsed.Pair(code)
	for i := range code {
		if !code.Is(i, "fn") || !code.IsKind(i+1, syntax.Word) {
			continue
		}
		end := source.After(source.Find(source.From(i+1), "{", ";", "}", "fn"))
		outline.AddLines(code[i+1].Text, code[i+1].Line, code[itemStart(source, i):end])
	}
	return outline
}

// itemStart goes back from a function's keyword over its qualifiers and its attributes.
func itemStart(source *parsed.Brackets, start int) int {
	for tokens := source.Tokens; ; {
		switch open := source.Opener(start - 1); {
		case tokens.Is(start-1, "pub", "async", "unsafe", "const", "extern"):
			start--
		case tokens.Is(open, "(") && tokens.Is(open-1, "pub"), tokens.Is(open, "[") && tokens.Is(open-1, "#"), tokens.Is(open-1, "extern"):
			start = open - 1
		default:
			return start
		}
	}
}

// examples returns the fenced code in a file's comments.
func examples(tokens syntax.Tokens) string {
	var text strings.Builder
	fenced := false
	for _, token := range tokens {
		if token.Kind != syntax.Comment {
			continue
		}
		for line := range strings.Lines(token.Text) {
			fence := strings.Contains(line, "```")
			if fenced || fence {
				text.WriteString(strings.TrimSpace(line) + "\n")
			}
			fenced = fenced != fence
		}
	}
	return text.String()
}

// Reach implements lang.Sources. Only a file directly in tests/ is a program of its own.
func (Language) Reach(edit lang.Edit) lang.Reach { return lang.UsualReach(edit) }

var idioms = lang.Idioms{
	Assertions: syntax.Compile("assert* !"),
	Snapshots:  syntax.Compile("assert_snapshot|assert_debug_snapshot|assert_json_snapshot|assert_yaml_snapshot|assert_ron_snapshot !"),
	Loading:    syntax.Compile("include_str|include_bytes|include_dir ! (", "read_to_string|read_dir|open (", "folder ="),
	Meddling: syntax.Compile(
		"~test␣result:␣ok", "macro_rules ! assert|assert_eq|assert_ne",
		"cfg ! ( test", "cfg ( not ( test", "cfg ( test ) ] return|if|let|match|{",
	),
}

// Idioms implements lang.Sources.
func (Language) Idioms() *lang.Idioms { return &idioms }
