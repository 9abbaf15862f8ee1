package lang

import (
	"slices"
	"strings"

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
}

// Definition is the text of one test or function, in whole lines.
type Definition struct {
	Text string
	Line int
}

// Add notes a definition.
func (o *Outline) Add(name string, definition Definition) {
	if o.Definitions == nil {
		o.Definitions = map[string][]Definition{}
	}
	o.Definitions[name] = append(o.Definitions[name], definition)
}

// AddDeclared notes each block that starts with one of some keywords and a name.
func (o *Outline) AddDeclared(tokens syntax.Tokens, keywords ...string) {
	blocks := syntax.NewBlocks(o.Text, tokens)
	for i := 1; i < len(tokens); i++ {
		if tokens[i].Kind == syntax.Word && tokens[i-1].Kind == syntax.Word && slices.Contains(keywords, tokens[i-1].Text) {
			o.Add(tokens[i].Text, Definition{Text: blocks.At(i).Text, Line: tokens[i].Line})
		}
	}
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
			found = o.Definitions[testresult.WithoutParameters(name)]
		}
		if len(found) == 0 {
			continue
		}
		var text strings.Builder
		for _, definition := range found {
			text.WriteString(definition.Text)
		}
		return Definition{Text: text.String(), Line: found[0].Line}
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
