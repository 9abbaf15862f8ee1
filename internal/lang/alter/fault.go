package alter

import (
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/lang/shape"
	"proofmill/internal/lang/syntax"
)

// Kind is the sort of a fault. One that tells more, when no test catches it, compares less.
type Kind int

// The kinds.
const (
	Boundary Kind = iota
	Condition
	Operator
	DroppedCall
	Constant
	WrongReturn
)

// String names the kind for people.
func (k Kind) String() string {
	return [...]string{"a moved boundary", "a changed condition", "another operator", "a dropped call", "another constant", "a wrong return"}[k]
}

// Fault is a small break on one line.
type Fault struct {
	Kind Kind
	// Token is where it stands.
	Token int
	// Quiet is set on logging and the like, which nobody would test.
	Quiet   bool
	Splices []Splice
	// shown is the same fault as a person would write it.
	shown Splice
}

// Diff returns the lines that a fault alters, before and after.
func (s *Source) Diff(f Fault) (before, after string) {
	start := strings.LastIndexByte(s.Text[:f.shown.Start], '\n') + 1
	rest, _, _ := strings.Cut(s.Text[f.shown.End:], "\n")
	before = s.Text[start:f.shown.End] + rest
	return strings.TrimSpace(before), strings.TrimSpace(s.Text[start:f.shown.Start] + f.shown.With + rest)
}

// Faults lists those that stand on the lines that keep accepts, the most telling kinds first.
func (s *Source) Faults(keep func(line int) bool) []Fault {
	var faults []Fault
	for i := range s.Tokens {
		if kind, with := s.swap(i); with != "" && keep(s.Line(i)) && !s.isDeclarative(i) {
			splice := s.Replace(shape.Span{Start: i, End: i + 1}, with)
			faults = append(faults, Fault{Kind: kind, Token: i, Splices: []Splice{splice}, shown: splice})
		}
	}
	for _, statement := range s.Statements {
		if keep(s.Line(statement.Start)) {
			faults = append(faults, s.faultsOf(statement)...)
		}
	}
	for i, f := range faults {
		faults[i].Quiet = s.IsQuiet(f.Token) || s.Tokens.IsKind(f.Token, syntax.String) && f.Kind == Constant && s.isWording(f.Token)
	}
	slices.SortStableFunc(faults, func(a, b Fault) int { return int(a.Kind - b.Kind) })
	return faults
}

var (
	boundaries = map[string]string{"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
	operators  = map[string]string{
		"==": "!=", "!=": "==", "===": "!==", "!==": "===", "&&": "||", "||": "&&",
		"+": "-", "-": "+", "*": "/", "/": "*", "%": "*", "+=": "-=", "-=": "+=", "*=": "/=", "/=": "*=", "++": "--", "--": "++",
	}
)

func (s *Source) swap(i int) (Kind, string) {
	tokens, token := s.Tokens, s.Tokens[i]
	if with := s.Opposites[token.Text]; with != "" && token.Kind != syntax.String && !isTruth(token) {
		return Operator, with
	}
	if token.Kind != syntax.Symbol {
		return Constant, s.otherLiteral(token, 1)
	}
	if i == 0 || i+1 == len(tokens) || tokens.Is(i-1, "return", "import") || tokens.IsKind(i-1, syntax.Symbol) && !tokens.Is(i-1, ")", "]") {
		return Operator, ""
	}
	// The spaces tell an operator from a type's brackets or a pointer, and a string on either side means no arithmetic.
	spaced := tokens[i-1].End() < token.Offset && token.End() < tokens[i+1].Offset
	onStrings := tokens.IsKind(i-1, syntax.String) || tokens.IsKind(i+1, syntax.String)
	switch {
	case tokens.Is(i, "<", ">", "*", "/", "||") && !spaced, tokens.Is(i, "+", "+=", "%") && onStrings, tokens.Is(i, "/") && token.End() == tokens[i+1].Offset:
		return Operator, ""
	case boundaries[token.Text] != "":
		return Boundary, boundaries[token.Text]
	}
	return Operator, operators[token.Text]
}

var declarative = syntax.Compile("import|package|use|include", "from _", "require (", "@", "# [|!", "export type|interface", "type|interface _")

// isDeclarative is true of what names other code or describes types, where a fault could only keep it from loading.
func (s *Source) isDeclarative(i int) bool {
	first := i
	for first > i-maxLine && !s.Tokens.StartsLine(first) {
		first--
	}
	matches := declarative.Find(s.Tokens[first : i+1])
	alone := first == i && (i+1 == len(s.Tokens) || s.Tokens.StartsLine(i+1)) && s.Owners[i].Statement < 0
	return len(matches) > 0 && matches[0].Start == 0 || s.Tokens.Is(i-1, "from") || s.Tokens.Is(i-2, "require", "import") || alone ||
		strings.HasPrefix(s.Tokens[i].Value(), "use ")
}

// maxLine bounds the search for a line's start, since a minified file is one line.
const maxLine = 100

func (s *Source) faultsOf(statement shape.Statement) []Fault {
	value := statement.Value
	switch {
	case statement.Kind == shape.If || statement.Kind == shape.ElseIf:
		if value.Empty() || s.Find(value, "let") < value.End {
			return nil
		}
		return []Fault{s.wrapped(Condition, value, s.Never), s.wrapped(Operator, value, s.Not)}
	case (statement.Kind == shape.Return || statement.Kind == shape.Result) && !value.Empty():
		return s.wrongReturn(statement)
	case statement.Kind == shape.Simple && s.isCall(statement):
		skipped := s.Replace(statement.Span, strings.ReplaceAll(s.Skip, "%s", s.TextOf(statement.Span)))
		return []Fault{{Kind: DroppedCall, Token: statement.Start, Splices: []Splice{skipped}, shown: s.Replace(statement.Span, "")}}
	}
	return nil
}

func (s *Source) wrapped(kind Kind, span shape.Span, format string) Fault {
	splice := s.Replace(span, fmt.Sprintf(format, s.TextOf(span)))
	return Fault{Kind: kind, Token: span.Start, Splices: []Splice{splice}, shown: splice}
}

// isCall is true of a statement that is there only for its effect.
func (s *Source) isCall(statement shape.Statement) bool {
	last := statement.End - 1
	for s.Tokens.Is(last, ";", "?") {
		last--
	}
	return s.Tokens.Is(last, ")") && s.Find(statement.Span, "=", ":=", "let", "var", "const", "export", "+=", "-=", "*=", "/=") == statement.End
}

func (s *Source) wrongReturn(statement shape.Statement) []Fault {
	written := s.TextOf(statement.Value)
	fault := Fault{Kind: WrongReturn, Token: statement.Start}
	if s.Values == nil {
		fault.shown = s.Replace(statement.Value, s.Nothing)
		fault.Splices = []Splice{fault.shown}
		if written == s.Nothing || written == "null" {
			return nil
		}
		return []Fault{fault}
	}
	routine := s.Owners[statement.Start].Routine
	if routine < 0 {
		return nil
	}
	for _, value := range s.Values(s, s.Routines[routine]) {
		if value != "" && value != written && !strings.Contains(value, "KIT") {
			fault.shown = s.Replace(statement.Value, value)
			fault.Splices = s.leave(statement, value)
			return []Fault{fault}
		}
	}
	return nil
}

func (s *Source) leave(before shape.Statement, value string) []Splice {
	code := ours(fmt.Sprintf(s.Leave, value))
	if before.Bare {
		return s.Wrap(before.Span, "{"+code, "}")
	}
	return []Splice{s.Insert(before.Start, code)}
}

// maxOpening is how many of a statement's tokens say what it is for.
const maxOpening = 12

// IsQuiet reports whether a token is in a statement that nobody would test.
func (s *Source) IsQuiet(token int) bool {
	owner := s.Owners[token].Statement
	if owner < 0 {
		return false
	}
	tokens := s.Of(s.Statements[owner].Span)
	matches := s.Quiet.Find(tokens[:min(len(tokens), maxOpening)])
	return len(matches) > 0 && matches[0].Start == 0
}

func (s *Source) isWording(token int) bool {
	return s.Wording.In(s.Tokens[max(0, token-maxOpening/2):token])
}

// WrongResults lists ways to keep a routine loadable and make what it gives wrong. Its text stays, so a search of the source finds all that it did.
func (s *Source) WrongResults(index int) [][]Splice {
	routine := s.Routines[index]
	own := slices.DeleteFunc(s.StatementsIn(shape.Span{Start: routine.Body + 1, End: routine.End}), func(i int) bool {
		return s.Statements[i].Kind != shape.Result && s.Owners[s.Statements[i].Start].Routine != index ||
			s.Statements[i].Kind == shape.Result && s.Statements[i].Start != routine.Body+1
	})
	if len(own) == 0 {
		return nil
	}
	first := s.Statements[own[0]]
	var ways [][]Splice
	if s.Values != nil {
		for _, value := range s.Values(s, routine) {
			ways = append(ways, s.leave(first, value))
		}
		return ways
	}
	for _, format := range s.Wrong {
		var splices []Splice
		for _, i := range own {
			if statement := s.Statements[i]; statement.Kind == shape.Return || statement.Kind == shape.Result {
				splices = append(splices, s.wrapIn(statement.Value, format)...)
			}
		}
		if len(splices) == 0 {
			return [][]Splice{s.leaveAtOnce(first)}
		}
		ways = append(ways, splices)
	}
	return ways
}

// leaveAtOnce gives a statement that opens a block a line of its own, where indentation matters.
func (s *Source) leaveAtOnce(first shape.Statement) []Splice {
	splices := s.leave(first, s.Nothing)
	offset := s.Tokens[first.Start].Offset
	if indent := s.Text[strings.LastIndexByte(s.Text[:offset], '\n')+1 : offset]; strings.TrimSpace(indent) == "" {
		splices[0].With += "\n" + indent
	}
	return splices
}
