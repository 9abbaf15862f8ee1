package parsed

import (
	"slices"
	"strings"

	"proofmill/internal/lang/syntax"
)

// Grammar is what Complete must know of a language that has no syntax tree here.
type Grammar struct {
	// Prefixes are the keywords after which an operand starts, so that a sign after one is unary.
	Prefixes []string
	// Postfixes are the symbols besides closing brackets that end an operand.
	Postfixes []string
	// Operators are those that the language has besides Signs.
	Operators map[string]OperatorKind
	// Booleans are the words for true and false.
	Booleans []string
	// HasCharacters is set if single quotes make a character, and not a string.
	HasCharacters bool
	// Declarations are the keywords with which a statement declares a name.
	Declarations []string
	Assertions   AssertionStyle
}

// Signs are the operators that all the languages write alike.
var Signs = map[string]OperatorKind{
	"<": Ordering, "<=": Ordering, ">": Ordering, ">=": Ordering,
	"==": Equality, "!=": Equality, "===": Equality, "!==": Equality,
	"&&": Logical, "||": Logical,
	"+": Arithmetic, "-": Arithmetic, "*": Arithmetic, "/": Arithmetic, "%": Arithmetic,
	"+=": Arithmetic, "-=": Arithmetic, "*=": Arithmetic, "/=": Arithmetic,
}

// Complete finds the operators, literals, calls and assertions, once a parser has found the statements and excluded the types.
func (r *Reader) Complete(grammar *Grammar) {
	r.Sort()
	startsStatement := make([]bool, len(r.Tokens))
	for i, statement := range r.Statements {
		startsStatement[statement.Start] = true
		if statement.Kind == Simple {
			r.Statements[i].IsCall = r.isCall(statement.Span, grammar)
			r.Statements[i].Stored = r.storedValue(statement.Span, grammar)
		}
	}
	for i := range r.Tokens {
		if r.excluded[i] {
			continue
		}
		if kind := grammar.literalKind(r.Tokens[i]); kind != 0 {
			r.Literals = append(r.Literals, Literal{Token: i, Kind: kind})
		} else if kind := grammar.operatorKind(r.Tokens, i); kind != 0 && (!startsStatement[i] || r.Tokens.Is(i, "++", "--")) {
			r.Operators = append(r.Operators, Operator{Token: i, Kind: kind})
		}
	}
	r.findAssertions(&grammar.Assertions)
}

func (r *Reader) isCall(statement Span, grammar *Grammar) bool {
	last := statement.End - 1
	for r.Tokens.Is(last, ";", "?") {
		last--
	}
	return r.Tokens.Is(last, ")") && !r.Has(statement, "=", ":=", "+=", "-=", "*=", "/=") && !r.Has(statement, grammar.Declarations...)
}

func (r *Reader) storedValue(statement Span, grammar *Grammar) Span {
	if !r.Tokens.Is(statement.Start+1, ".", "[") || r.Tokens.Is(statement.Start, grammar.Declarations...) {
		return Span{}
	}
	value := Span{Start: r.Find(statement, "=") + 1, End: r.Find(statement, ";")}
	if value.Start >= value.End || r.Has(value, "=") {
		return Span{}
	}
	return value
}

func (g *Grammar) literalKind(token syntax.Token) LiteralKind {
	switch {
	case token.Kind == syntax.Number:
		return Number
	case token.Kind == syntax.Word && slices.Contains(g.Booleans, token.Text):
		return Boolean
	case token.Kind != syntax.String || token.Interrupted || token.Resumes || token.Text[0] == '/':
		return 0
	case g.HasCharacters && strings.HasSuffix(token.Text, "'"):
		return Character
	}
	return String
}

// operatorKind goes by what stands before a sign: only after an operand is it binary.
func (g *Grammar) operatorKind(tokens syntax.Tokens, i int) OperatorKind {
	kind := max(Signs[tokens[i].Text], g.Operators[tokens[i].Text])
	switch {
	case kind == 0 || tokens[i].Kind == syntax.String:
		return 0
	case tokens.Is(i, "++", "--"):
		return kind
	case !g.EndsOperand(tokens, i-1) && (kind != Range || !tokens.Is(i-1, "[")):
		return 0
	case i+1 == len(tokens) || tokens.Nesting(i+1) < 0 || tokens.Is(i+1, ",", ";"):
		return 0
	case JoinsStrings(tokens, i):
		return 0
	}
	return kind
}

// EndsOperand reports whether a value can end with a token.
func (g *Grammar) EndsOperand(tokens syntax.Tokens, i int) bool {
	switch {
	case i < 0:
		return false
	case tokens[i].Kind == syntax.Symbol:
		return tokens.Is(i, ")", "]") || tokens.Is(i, g.Postfixes...)
	case tokens[i].Kind == syntax.Word:
		return !tokens.Is(i, g.Prefixes...) || tokens.Is(i-1, ".")
	}
	return !tokens[i].Interrupted
}

// JoinsStrings reports whether a sign joins or formats strings, so that no other arithmetic could take its place.
func JoinsStrings(tokens syntax.Tokens, i int) bool {
	before := tokens.IsKind(i-1, syntax.String)
	after := tokens.IsKind(i+1, syntax.String)
	return (before || after) && tokens.Is(i, "+", "+=", "%")
}

// MaxTypeTokens bounds the search for the end of a list of types.
const MaxTypeTokens = 200

// TypeArgumentsEnd returns the token after the list of types that an angle bracket opens.
// It returns the bracket itself if one of the stops comes first, since the bracket is then a comparison.
func (r *Reader) TypeArgumentsEnd(open int, stops ...string) int {
	depth := 0
	for i := open; i < min(len(r.Tokens), open+MaxTypeTokens); i = r.After(i) {
		if r.Tokens.Nesting(i) < 0 || r.Tokens.Is(i, stops...) {
			break
		}
		if depth += AngleNesting(r.Tokens, i); depth <= 0 {
			return i + 1
		}
	}
	return open
}
