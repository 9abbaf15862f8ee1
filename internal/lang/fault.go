package lang

import (
	"strconv"
	"strings"

	"proofmill/internal/lang/syntax"
)

// Fault is a small break in a file. It changes what the code computes and never
// merely makes it throw or fail to load, so only a test that looks at results can notice it.
type Fault struct {
	// Name is the function or constant that is broken, and Line is where.
	Name string
	Line int
	// Hollow is set when the function returns at once, with nothing.
	Hollow bool
	// The bytes from Start to End are replaced by With.
	Start, End int
	With       string
}

// Apply returns the whole broken file.
func (f Fault) Apply(text string) string { return text[:f.Start] + f.With + text[f.End:] }

// HollowAfter makes a function return at once, by putting code after the token that opens its body.
func HollowAfter(name string, opening syntax.Token, code string) Fault {
	return Fault{Name: name, Line: opening.Line, Hollow: true, Start: opening.End(), End: opening.End(), With: code}
}

var opposites = map[string]string{
	"==": "!=", "!=": "==", "===": "!==", "!==": "===", "<": ">=", "<=": ">", ">": "<=", ">=": "<",
	"&&": "||", "||": "&&", "+": "-", "-": "+", "*": "+", "/": "*", "+=": "-=", "-=": "+=",
}

// Swaps changes each operator and constant among a declaration's tokens. Words maps the language's keywords to their opposites.
func Swaps(name string, tokens syntax.Tokens, words map[string]string) []Fault {
	var faults []Fault
	for i, token := range tokens {
		with := ""
		switch token.Kind {
		case syntax.Word:
			with = words[token.Text]
		case syntax.Number:
			with = nextNumber(token.Text)
		case syntax.String:
			with = otherString(token.Text)
		case syntax.Symbol:
			// The spaces tell an operator from a type's brackets, a pointer or a sign.
			if i > 0 && i+1 < len(tokens) && tokens[i-1].End() < token.Offset && token.End() < tokens[i+1].Offset {
				with = opposites[token.Text]
			}
		}
		if with != "" {
			faults = append(faults, Fault{Name: name, Line: token.Line, Start: token.Offset, End: token.End(), With: with})
		}
	}
	return faults
}

func nextNumber(text string) string {
	number, err := strconv.Atoi(text)
	if err != nil {
		return ""
	}
	return strconv.Itoa(number + 1)
}

// otherString leaves a long string alone, since that tends to be documentation.
func otherString(text string) string {
	quote := text[:1]
	if !strings.ContainsAny(quote, `"'`) || strings.HasPrefix(text, strings.Repeat(quote, 3)) {
		return ""
	}
	return quote + "X" + text[1:]
}
