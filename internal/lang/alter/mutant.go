package alter

import (
	"cmp"
	"slices"
	"strings"

	"proofmill/internal/lang/parsed"
)

// Kind is the sort of a mutant. A kind that tells more, when no test kills its mutant, compares less.
type Kind int

// Kind.String describes each.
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

// Mutant is a small bug put into one line.
type Mutant struct {
	Kind Kind
	// Token is where the mutant stands.
	Token int
	// Cosmetic is set on a mutant of logging or of a message, which nobody would test.
	Cosmetic bool
	Splices  []Splice
	// shown is the same mutant as a person would write it, if that differs.
	shown []Splice
}

// Diff returns the lines that a mutant alters, before and after.
func (s *Source) Diff(m Mutant) (before, after string) {
	splices := slices.Clone(m.shown)
	if splices == nil {
		splices = slices.Clone(m.Splices)
	}
	start := strings.LastIndexByte(s.Text[:splices[0].Start], '\n') + 1
	end := splices[len(splices)-1].End
	rest, _, _ := strings.Cut(s.Text[end:], "\n")
	before = s.Text[start : end+len(rest)]
	for i := range splices {
		splices[i].Start -= start
		splices[i].End -= start
	}
	return strings.TrimSpace(before), strings.TrimSpace(Apply(before, splices))
}

// maxAlike bounds the mutants of one kind on one line, since a minified file is one line.
const maxAlike = 32

// mutantList collects the mutants of a file.
type mutantList struct {
	*Source
	mutants []Mutant
	alike   map[[2]int]int
}

func (l *mutantList) add(m Mutant) {
	key := [2]int{l.Line(m.Token), int(m.Kind)}
	if l.alike[key] < maxAlike {
		l.alike[key]++
		m.Cosmetic = m.Cosmetic || l.IsLogging(m.Token)
		l.mutants = append(l.mutants, m)
	}
}

// Mutants lists the mutants of the lines that keep accepts, the most telling kinds first.
func (s *Source) Mutants(keep func(line int) bool) []Mutant {
	list := mutantList{Source: s, alike: map[[2]int]int{}}
	for _, operator := range s.Operators {
		if keep(s.Line(operator.Token)) {
			list.mutateOperator(operator)
		}
	}
	for _, literal := range s.Literals {
		if keep(s.Line(literal.Token)) {
			list.mutateLiteral(literal)
		}
	}
	for _, statement := range s.Statements {
		if keep(s.Line(statement.Start)) {
			list.mutateStatement(statement)
		}
	}
	slices.SortStableFunc(list.mutants, func(a, b Mutant) int { return int(a.Kind - b.Kind) })
	return list.mutants
}

var otherSigns = map[string]string{
	"<": "<=", "<=": "<", ">": ">=", ">=": ">",
	"==": "!=", "!=": "==", "===": "!==", "!==": "===", "&&": "||", "||": "&&",
	"+": "-", "-": "+", "*": "/", "/": "*", "%": "*", "+=": "-=", "-=": "+=", "*=": "/=", "/=": "*=", "++": "--", "--": "++",
}

func (l *mutantList) mutateOperator(operator parsed.Operator) {
	text := l.Tokens[operator.Token].Text
	other := cmp.Or(l.Opposites[text], otherSigns[text])
	if other == "" {
		return
	}
	// In a*-b or a-+b, the new sign must not run together with the next, as /* or -- would.
	if next := operator.Token + 1; operator.Kind == parsed.Arithmetic && l.Tokens.Is(next, "+", "-", "*", "++", "--") && l.Tokens[next].Offset == l.Tokens[operator.Token].End() {
		other += " "
	}
	kind := Operator
	if operator.Kind == parsed.Ordering || operator.Kind == parsed.Range {
		kind = Boundary
	}
	l.add(Mutant{Kind: kind, Token: operator.Token, Splices: []Splice{l.Replace(parsed.At(operator.Token), other)}})
}

func (l *mutantList) mutateLiteral(literal parsed.Literal) {
	other := l.otherLiteral(literal, 1)
	if other == "" {
		return
	}
	before := l.Tokens[max(0, literal.Token-parsed.MaxOpening/2):literal.Token]
	isMessage := (literal.Kind == parsed.String || literal.Kind == parsed.Character) && l.Messages.In(before)
	l.add(Mutant{Kind: Constant, Token: literal.Token, Cosmetic: isMessage, Splices: []Splice{l.Replace(parsed.At(literal.Token), other)}})
}

func (l *mutantList) mutateStatement(statement parsed.Statement) {
	value := statement.Value
	switch {
	case statement.Branches() && !value.Empty() && !statement.Binds:
		l.add(Mutant{Kind: Condition, Token: value.Start, Splices: l.fill(value, l.NeverTrue)})
		l.add(Mutant{Kind: Operator, Token: value.Start, Splices: l.fill(value, l.Negated)})
	case statement.Returns() && !value.Empty():
		if mutant, found := l.wrongReturn(statement); found {
			l.add(mutant)
		}
	case statement.IsCall:
		removed := []Splice{l.Replace(statement.Span, "")}
		l.add(Mutant{Kind: DroppedCall, Token: statement.Start, Splices: l.fill(statement.Span, l.Skipped), shown: removed})
	}
}

// IsLogging reports whether a token is in a statement that nobody would test.
func (s *Source) IsLogging(token int) bool {
	owner := s.Owners[token].Statement
	return owner >= 0 && s.Logging.Starts(s.Opening(s.Statements[owner].Span))
}
