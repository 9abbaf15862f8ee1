// Package alter rewrites source for experiments: probes that note what runs,
// faults, false expectations and disguises.
//
// It only makes text. Whether that builds, and what the tests make of it, is found by running it.
package alter

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"proofmill/internal/lang/shape"
	"proofmill/internal/lang/syntax"
)

// TraceMark stands in altered text for the path of the file to which probes append.
// Each line there is a probe's id, and then, after tabs, the place and the name of the running test as far as they are known.
const TraceMark = "@proofmill-trace@"

// Dialect is how one language writes alterations. In its code, KIT stands for the file's own helper.
type Dialect struct {
	// Parse returns nil for a file that only describes code.
	Parse func(file, text string) *shape.Shape
	// Comment starts one that runs to the end of the line.
	Comment string
	// Kit defines the helper. Hit, with %q for an id, is the call that notes a probe.
	Kit func(*Source) []Splice
	Hit string
	// Before makes a call as a statement is reached. It returns nothing where none can stand.
	Before func(s *Source, statement shape.Statement, call string) []Splice

	// Values lists what a routine could be made to return, where types are declared. An empty one is a bare return.
	Values func(*Source, shape.Routine) []string
	// Wrong, where they are not, has calls that take a value and give a wrong one, the subtlest first. Nothing is the value for none.
	Wrong   []string
	Nothing string
	// Leave returns %s at once, and may stand before any statement.
	Leave string
	// Never and Not take a condition, and Skip takes a statement.
	Never, Not, Skip string
	// Opposites are of the language's own words.
	Opposites map[string]string
	// Quiet starts statements that nobody would test, and Wording those whose strings are for people.
	Quiet, Wording syntax.Patterns
	// Adopting are the words after which a type names what it takes up from elsewhere, such as a trait.
	Adopting []string

	Testing
	Surroundings
}

// Splice replaces the bytes from Start to End.
type Splice struct {
	Start, End int
	With       string
	// Closes is set on the second half of a pair, so that pairs nest.
	Closes bool
}

// Source is one file that can be altered.
type Source struct {
	File, Text string
	// Serial tells it from the other files of an experiment.
	Serial int
	*shape.Shape
	*Dialect
	Owners []shape.Owner
}

// Read parses a file. A language with no dialect gives nil.
func (d *Dialect) Read(file, text string, serial int) *Source {
	if d == nil {
		return nil
	}
	parsed := d.Parse(file, text)
	if parsed == nil {
		return nil
	}
	return &Source{File: file, Text: text, Serial: serial, Shape: parsed, Dialect: d, Owners: parsed.Owners()}
}

// KitName is the name of the file's helper.
func (s *Source) KitName() string { return "_proofmill" + strconv.Itoa(s.Serial) }

// kitMark is KIT once it is known to be ours, and no word of the source.
const kitMark = "\x00"

func ours(code string) string { return strings.ReplaceAll(code, "KIT", kitMark) }

// Apply returns the altered file. It gets its helper only if that is used.
func (s *Source) Apply(splices []Splice) string {
	if slices.ContainsFunc(splices, func(splice Splice) bool { return strings.Contains(splice.With, kitMark) }) {
		splices = slices.Concat(s.Kit(s), splices)
	}
	var opening, closing []Splice
	for _, splice := range splices {
		if splice.Closes {
			closing = append(closing, splice)
		} else {
			opening = append(opening, splice)
		}
	}
	slices.Reverse(closing)
	splices = slices.Concat(closing, opening)
	slices.SortStableFunc(splices, func(a, b Splice) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	var text strings.Builder
	done := 0
	for _, splice := range splices {
		if splice.Start >= done {
			text.WriteString(s.Text[done:splice.Start] + strings.ReplaceAll(splice.With, kitMark, s.KitName()))
			done = splice.End
		}
	}
	return text.String() + s.Text[done:]
}

// Quoted writes a text as comments for the end of a file, so that whatever searches the file finds it.
func (d *Dialect) Quoted(text string) string {
	var quoted strings.Builder
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("\r\n\u2028\u2029\uFEFF", r) }) {
		// The bar keeps a line from being read as a directive.
		quoted.WriteString("\n" + d.Comment + " | " + line)
	}
	return quoted.String() + "\n"
}

// TextOf returns a span as it is written.
func (s *Source) TextOf(span shape.Span) string {
	if span.Empty() {
		return ""
	}
	return s.Text[s.Tokens[span.Start].Offset:s.Tokens[span.End-1].End()]
}

// Insert puts code before a token.
func (s *Source) Insert(token int, code string) Splice {
	return Splice{Start: s.Tokens[token].Offset, End: s.Tokens[token].Offset, With: code}
}

// Append puts code at the end of the file.
func (s *Source) Append(code string) Splice {
	return Splice{Start: len(s.Text), End: len(s.Text), With: "\n" + code + "\n"}
}

// Replace puts code in place of a span.
func (s *Source) Replace(span shape.Span, code string) Splice {
	return Splice{Start: s.Tokens[span.Start].Offset, End: s.Tokens[span.End-1].End(), With: code}
}

// Wrap puts code around a span.
func (s *Source) Wrap(span shape.Span, before, after string) []Splice {
	if span.Empty() {
		return nil
	}
	end := s.Tokens[span.End-1].End()
	return []Splice{s.Insert(span.Start, before), {Start: end, End: end, With: after, Closes: true}}
}

// wrapIn is Wrap for a dialect's format.
func (s *Source) wrapIn(span shape.Span, format string) []Splice {
	before, after, _ := strings.Cut(ours(format), "%s")
	return s.Wrap(span, before, after)
}

// BeforeInBraces is Dialect.Before for a language with braces and semicolons.
func BeforeInBraces(s *Source, statement shape.Statement, call string) []Splice {
	switch {
	case statement.Kind == shape.ElseIf:
		return nil
	case statement.Kind == shape.Result:
		return s.Wrap(statement.Span, "("+call+", ", ")")
	case statement.Bare:
		return s.Wrap(statement.Span, "{"+call+"; ", "}")
	}
	return []Splice{s.Insert(statement.Start, call+"; ")}
}

// ProbeID names a statement's probe.
func (s *Source) ProbeID(statement int) string { return fmt.Sprint(s.Serial, ":", statement) }

// Probe makes a statement say when it is reached. It returns nothing where it cannot.
func (s *Source) Probe(statement int) []Splice {
	return s.Before(s, s.Statements[statement], fmt.Sprintf(ours(s.Hit), s.ProbeID(statement)))
}

// Line is the line of a token.
func (s *Source) Line(token int) int { return s.Tokens[token].Line }

// StatementsIn lists by index the statements that start in a span.
func (s *Source) StatementsIn(span shape.Span) []int {
	first, _ := slices.BinarySearchFunc(s.Statements, span.Start, func(statement shape.Statement, start int) int { return statement.Start - start })
	var found []int
	for i := first; i < len(s.Statements) && s.Statements[i].Start < span.End; i++ {
		found = append(found, i)
	}
	return found
}

// DefinedAt returns the routine or statement that is defined on a line.
func (s *Source) DefinedAt(line int) shape.Span {
	var span shape.Span
	if i := slices.IndexFunc(s.Routines, func(r shape.Routine) bool { return s.Line(r.Start) <= line && line <= s.Line(r.Body) }); i >= 0 {
		span = s.Routines[i].Span
	}
	i := slices.IndexFunc(s.Statements, func(statement shape.Statement) bool { return s.Line(statement.Start) == line })
	if i >= 0 && (span.Empty() || s.Statements[i].Start <= span.Start) {
		span = s.Statements[i].Span
	}
	return span
}

// Adopts reports whether a word is one that a type takes up, and so does not declare.
func (s *Source) Adopts(token int) bool {
	for i := token - 1; i >= max(0, token-maxLine) && !s.Tokens.Is(i, "{", "}", ";", "]"); i-- {
		if s.Tokens.Is(i, s.Adopting...) {
			return true
		}
	}
	return false
}

// NameAround names the routine that a token is in, or else what its line assigns.
func (s *Source) NameAround(token int) string {
	if routine := s.Owners[token].Routine; routine >= 0 {
		return s.Routines[routine].Name
	}
	for i := token; i > max(0, token-maxLine); i-- {
		if s.Tokens.Is(i, "=") && s.Tokens.IsKind(i-1, syntax.Word) {
			return s.Tokens[i-1].Text
		}
	}
	return ""
}
