package lang

import (
	"cmp"
	"slices"
	"strings"

	"proofmill/internal/lang/normal"
	"proofmill/internal/lang/syntax"
	"proofmill/internal/lang/testresult"
)

// Outline is where a file's tests and functions are written.
type Outline struct {
	Text string
	// Definitions are by name or title. There are several after a redefinition.
	Definitions map[string][]Definition
	// HoldsTests tells a file of tests from a helper or a fixture.
	HoldsTests bool
	// ByFunction is set when only a test's outermost name is ever defined.
	ByFunction bool
	// ComputesNames is set when some names are not written out.
	ComputesNames bool
	// Examples is the text of the tests that are written in comments or doc strings.
	Examples string

	// lineEnds has the offset after each line, by its number.
	lineEnds []int
}

// Definition is the text of one test or function, in whole lines.
type Definition struct {
	Text string
	// Code is Text without whatever else shares its first and last lines.
	Code string
	Line int
	// Name is the one under which Define found it.
	Name string
	// end is the offset after the text, or zero if no other definition can share the text.
	end int
}

// Add notes a definition.
func (o *Outline) Add(name string, definition Definition) {
	if o.Definitions == nil {
		o.Definitions = map[string][]Definition{}
	}
	o.Definitions[name] = append(o.Definitions[name], definition)
}

// AddLines notes a definition that takes up the lines of some tokens, and is named on a line.
func (o *Outline) AddLines(name string, line int, tokens syntax.Tokens) {
	if o.lineEnds == nil {
		o.lineEnds = []int{0}
		for text := range strings.Lines(o.Text) {
			o.lineEnds = append(o.lineEnds, o.lineEnds[len(o.lineEnds)-1]+len(text))
		}
	}
	last, _ := slices.BinarySearch(o.lineEnds, tokens[len(tokens)-1].End())
	start, end := o.lineEnds[tokens[0].Line-1], o.lineEnds[last]
	code := o.Text[start:tokens[len(tokens)-1].End()]
	// Its indentation stays, which is part of the code in some languages.
	if len(code)-len(strings.TrimLeft(code, " \t")) < tokens[0].Offset-start {
		code = code[tokens[0].Offset-start:]
	}
	o.Add(name, Definition{Text: o.Text[start:end], Code: code, Line: line, end: end})
}

// Define returns the text of a test and its first line, or nothing if it is not
// found by name. A subtest with no text of its own has its parent's. Where
// several have one name, the text holds them all.
func (o Outline) Define(path []string) Definition {
	if o.ByFunction {
		path = path[:1]
	}
	for _, name := range slices.Backward(path) {
		found := o.Definitions[name]
		if len(found) == 0 {
			name = testresult.WithoutParameters(name)
			found = o.Definitions[name]
		}
		if len(found) == 0 {
			continue
		}
		var text strings.Builder
		written := 0
		for _, definition := range found {
			// Definitions on one line, or inside one another, share their text.
			if definition.end == 0 || definition.end > written {
				text.WriteString(definition.Text)
				written = definition.end
			}
		}
		code := text.String()
		if len(found) == 1 {
			code = cmp.Or(found[0].Code, code)
		}
		return Definition{Text: text.String(), Code: code, Line: found[0].Line, Name: name}
	}
	return Definition{}
}

// DefineNamed is Define for a name as people and agents write it.
func (o Outline) DefineNamed(name string) Definition {
	if function := o.functionIn(name); function != "" {
		return o.Define([]string{function})
	}
	return o.Define(testresult.SplitName(name))
}

// Names reports whether a test's own name is written out, and not computed.
func (o Outline) Names(t testresult.Test) bool { return len(o.Definitions[t.Path[len(t.Path)-1]]) > 0 }

func (o Outline) functionIn(name string) string {
	if !o.ByFunction {
		return ""
	}
	for word := range strings.FieldsFuncSeq(name, syntax.IsNotWordPart) {
		if len(o.Definitions[word]) > 0 {
			return word
		}
	}
	return ""
}

// Mentions reports whether the file holds the name of a test, or of its function.
func (o Outline) Mentions(name string) bool {
	if o.functionIn(name) != "" {
		return true
	}
	parts := testresult.SplitName(testresult.WithoutParameters(name))
	own := parts[len(parts)-1]
	if dot := strings.LastIndexAny(own, ".#"); dot >= 0 && !strings.Contains(own, " ") {
		own = own[dot+1:]
	}
	return strings.Contains(testresult.Canonical(o.Text), testresult.Canonical(own))
}

// MayDefine is Mentions, but gives the benefit of the doubt to a file that
// computes its names, and to a name that is run together with its suite's.
func (o Outline) MayDefine(name string) bool {
	words := strings.Fields(name)
	joined := len(words) > 1 && strings.Contains(o.Text, words[0]) && strings.Contains(o.Text, words[len(words)-1])
	return joined || o.ComputesNames || o.Mentions(name)
}

// Form returns a file's code, or some of it, as no formatter changes it.
func (s Set) Form(file, text string) syntax.Tokens {
	language := s.Of(file)
	return normal.Source{Rules: language.Idioms().Format, File: file, Text: text}.Form(language.Tokens(file, text).Code())
}

// Nameless returns a definition's form without its name or title.
func Nameless(form syntax.Tokens, name string) syntax.Tokens {
	at := slices.IndexFunc(form, func(token syntax.Token) bool { return token.Value() == name })
	if at < 0 || name == "" {
		return form
	}
	return slices.Concat(form[:at], form[at+1:])
}
