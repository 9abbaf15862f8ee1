package alter

import (
	"fmt"
	"slices"
	"strconv"
	"sync"

	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

// maxLookBack bounds a search backwards along a line, since a minified file is one line.
const maxLookBack = 100

// Source is one file that can be altered.
type Source struct {
	Path, Text string
	// Serial tells the file from the others of an experiment.
	Serial int
	*parsed.File
	*Dialect
	// Owners has an entry for each token.
	Owners []parsed.Owner
	// Comparisons is worked out once, when first asked for.
	Comparisons func() Comparisons

	outermost func() []parsed.Function
}

// Read parses a file. A language with no dialect gives nil.
func (d *Dialect) Read(path, text string, serial int) *Source {
	if d == nil {
		return nil
	}
	file := d.Parse(path, text)
	if file == nil {
		return nil
	}
	s := &Source{Path: path, Text: text, Serial: serial, File: file, Dialect: d, Owners: file.Owners()}
	s.Comparisons, s.outermost = sync.OnceValue(s.indexComparisons), sync.OnceValue(s.outermostFunctions)
	return s
}

// HelperName is the name of the file's helper.
func (s *Source) HelperName() string { return "_proofmill" + strconv.Itoa(s.Serial) }

// TextOf returns a span as it is written.
func (s *Source) TextOf(span parsed.Span) string {
	if span.Empty() {
		return ""
	}
	return s.Text[s.Tokens[span.Start].Offset:s.Tokens[span.End-1].End()]
}

// Line is the line of a token.
func (s *Source) Line(token int) int { return s.Tokens[token].Line }

// CallBeforeInBraces is Dialect.CallBefore for a language with braces and semicolons.
func CallBeforeInBraces(s *Source, statement parsed.Statement, call string) []Splice {
	switch {
	case statement.Kind == parsed.ElseIf:
		return nil
	case statement.Kind == parsed.ExpressionBody:
		return s.Wrap(statement.Span, "("+call+", ", ")")
	case statement.Bare:
		return s.Wrap(statement.Span, "{"+call+"; ", "}")
	}
	return []Splice{s.Insert(statement.Start, call+"; ")}
}

// ProbeID names a statement's probe.
func (s *Source) ProbeID(statement int) string { return fmt.Sprint(s.Serial, ":", statement) }

// Probe makes a statement record that it was reached. It returns nothing where no probe can stand.
func (s *Source) Probe(statement int) []Splice {
	return s.CallBefore(s, s.Statements[statement], fmt.Sprintf(s.nameHelper(s.ProbeCall), s.ProbeID(statement)))
}

// Runs reports whether a token is a word or a value in a statement, and so shows that its line holds code that runs.
func (s *Source) Runs(token int) bool {
	return s.Owners[token].Statement >= 0 && s.Tokens[token].Kind != syntax.Symbol && !s.Tokens.Is(token, s.Joiners...)
}

// DefinedAt returns the function or statement that is defined on a line.
func (s *Source) DefinedAt(line int) parsed.Span {
	var span parsed.Span
	if i := slices.IndexFunc(s.Functions, func(f parsed.Function) bool { return s.Line(f.Start) <= line && line <= s.Line(f.Body) }); i >= 0 {
		span = s.Functions[i].Span
	}
	i, found := slices.BinarySearchFunc(s.Statements, line, func(statement parsed.Statement, line int) int { return s.Line(statement.Start) - line })
	if found && (span.Empty() || s.Statements[i].Start <= span.Start) {
		span = s.Statements[i].Span
	}
	return span
}

// IsInherited reports whether a word names what a type inherits or implements, and so does not declare.
func (s *Source) IsInherited(token int) bool {
	for i := token - 1; i >= max(0, token-maxLookBack) && !s.Tokens.Is(i, "{", "}", ";", "]"); i-- {
		if s.Tokens.Is(i, s.Inheriting...) {
			return true
		}
	}
	return false
}

// NameAround names the function that a token is in, or else the variable that its statement or line assigns.
func (s *Source) NameAround(token int) string {
	if function := s.Owners[token].Function; function >= 0 {
		return s.Functions[function].Name
	}
	if statement := s.Owners[token].Statement; statement >= 0 {
		return s.assignedFrom(s.Statements[statement].Start)
	}
	for line := token + 1; line > max(0, token-maxLookBack); {
		line = s.LineStart(line - 1)
		if name := s.assignedFrom(line); name != "" {
			return name
		}
	}
	return ""
}

// assignedFrom names the variable that a line assigns, which stands before its type if that follows a colon.
func (s *Source) assignedFrom(start int) string {
	name := -1
	for i := s.After(start); i < min(len(s.Tokens), start+maxLookBack) && !s.Tokens.StartsLine(i); i = s.After(i) {
		if name < 0 && s.Tokens.Is(i, ":", "=") {
			name = i - 1
		}
		if s.Tokens.Is(i, "=") && s.Tokens.IsKind(name, syntax.Word) {
			return s.Tokens[name].Text
		}
	}
	return ""
}

// LineStart returns the first token on the line of another.
func (s *Source) LineStart(token int) int {
	first := token
	for first > token-maxLookBack && !s.Tokens.StartsLine(first) {
		first--
	}
	return first
}
