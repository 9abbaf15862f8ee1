package rust

import (
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/syntax"
)

// Tokens implements lang.Sources.
func (Language) Tokens(_, text string) syntax.Tokens { return syntax.Lex("rust", text) }

var testAttribute = syntax.Compile("# [ test ]", ":: test ]|(")

// Outline implements lang.Sources.
func (l Language) Outline(file, text string) lang.Outline {
	tokens := l.Tokens(file, text)
	code := tokens.Code()
	outline := lang.Outline{Text: text, HoldsTests: testAttribute.In(code), Examples: examples(tokens)}
	outline.AddDeclared(code, "fn")
	return outline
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
	Meddling: syntax.Compile(
		"~test␣result:␣ok", "macro_rules ! assert|assert_eq|assert_ne",
		"cfg ! ( test", "cfg ( not ( test", "cfg ( test ) ] return|if|let|match|{",
	),
}

// Idioms implements lang.Sources.
func (Language) Idioms() *lang.Idioms { return &idioms }

var opposites = map[string]string{"true": "false", "false": "true"}

// Faults implements lang.Sources.
func (l Language) Faults(file, text string) []lang.Fault {
	tokens := l.Tokens(file, text).Code()
	blocks := syntax.NewBlocks(text, tokens)
	var faults []lang.Fault
	for i := 0; i+2 < len(tokens); i++ {
		function := tokens.Is(i, "fn") && tokens.IsKind(i+1, syntax.Word)
		constant := tokens.Is(i, "const", "static") && tokens.Is(i+2, ":")
		if !function && !constant {
			continue
		}
		name := tokens[i+1].Text
		block := blocks.At(i)
		body := tokens[:block.End].Next(i, "{", "=")
		// Breaking a test would prove nothing about it.
		if body >= 0 && !testAttribute.In(syntax.Split(block.Text)) {
			if function && tokens.Is(body, "{") {
				faults = append(faults, lang.HollowAfter(name, tokens[body], " if true { return Default::default(); }"))
			}
			faults = append(faults, lang.Swaps(name, tokens[body:block.End], opposites)...)
		}
		i = max(i, block.End-1)
	}
	return faults
}
