package alter

import (
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/lang/parsed"
)

// maxTypeLength bounds the return type whose text may be copied into each mutant.
const maxTypeLength = 1000

func (s *Source) returnValues(function parsed.Function) []string {
	if len(s.TextOf(function.Results)) > maxTypeLength {
		return nil
	}
	return s.ReturnValues(s, function)
}

// wrongReturn makes one statement return something else.
func (s *Source) wrongReturn(statement parsed.Statement) (Mutant, bool) {
	written := s.TextOf(statement.Value)
	mutant := Mutant{Kind: WrongReturn, Token: statement.Start}
	if s.ReturnValues == nil {
		mutant.Splices = []Splice{s.Replace(statement.Value, s.NullLiterals[0])}
		return mutant, !slices.Contains(s.NullLiterals, written)
	}
	function := s.Owners[statement.Start].Function
	if function < 0 {
		return Mutant{}, false
	}
	for _, value := range s.returnValues(s.Functions[function]) {
		if value != "" && value != written && !strings.Contains(value, "HELPER") {
			mutant.shown = []Splice{s.Replace(statement.Value, value)}
			mutant.Splices = s.returnBefore(statement, value)
			return mutant, true
		}
	}
	return Mutant{}, false
}

func (s *Source) returnBefore(statement parsed.Statement, value string) []Splice {
	code := s.nameHelper(fmt.Sprintf(s.EarlyReturn, value))
	if statement.Bare {
		return s.Wrap(statement.Span, "{"+code, "}")
	}
	return []Splice{s.Insert(statement.Start, code)}
}

// WrongResults lists ways to keep a function loadable and make its results wrong. Its text stays, so a search of the source finds all that it did.
func (s *Source) WrongResults(function int) [][]Splice {
	own := s.ownStatements(function)
	if len(own) == 0 {
		return nil
	}
	var ways [][]Splice
	if s.ReturnValues != nil {
		for _, value := range s.returnValues(s.Functions[function]) {
			ways = append(ways, s.returnBefore(own[0], value))
		}
		return ways
	}
	for _, call := range s.WrongValueCalls {
		var splices []Splice
		for _, statement := range own {
			if statement.Returns() {
				splices = append(splices, s.fill(statement.Value, call)...)
			}
		}
		if len(splices) == 0 {
			return [][]Splice{s.returnAtOnce(own[0])}
		}
		ways = append(ways, splices)
	}
	return ways
}

// WrongStores lists ways to make the values wrong that a function's statements, of those that keep accepts, assign to members.
// A typed language needs none, since its wrong results return before anything is stored.
func (s *Source) WrongStores(function int, keep func(parsed.Statement) bool) [][]Splice {
	var ways [][]Splice
	for _, call := range s.WrongValueCalls {
		var splices []Splice
		for _, statement := range s.ownStatements(function) {
			if !statement.Stored.Empty() && keep(statement) {
				splices = append(splices, s.fill(statement.Stored, call)...)
			}
		}
		if len(splices) > 0 {
			ways = append(ways, splices)
		}
	}
	return ways
}

// ownStatements leaves out the statements of the functions that are written inside a function.
func (s *Source) ownStatements(index int) []parsed.Statement {
	function := s.Functions[index]
	var own []parsed.Statement
	for _, statement := range s.StatementsIn(parsed.Span{Start: function.Body + 1, End: function.End}) {
		isOwn := s.Owners[statement.Start].Function == index
		if statement.Kind == parsed.ExpressionBody {
			isOwn = statement.Start == function.Body+1
		}
		if isOwn {
			own = append(own, statement)
		}
	}
	return own
}

// returnAtOnce gives a function's first statement a line of its own, where indentation matters.
func (s *Source) returnAtOnce(first parsed.Statement) []Splice {
	splices := s.returnBefore(first, s.NullLiterals[0])
	before := s.Text[:s.Tokens[first.Start].Offset]
	if margin := strings.TrimRight(before, " \t"); strings.HasSuffix(margin, "\n") {
		splices[0].With += "\n" + before[len(margin):]
	}
	return splices
}
