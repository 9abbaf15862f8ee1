// Package yamlfile reads the YAML that people write.
//
// Every complaint is a Problem, which names the file, the line, the cause and
// the remedy. Unknown keys are refused, and size and nesting are bounded.
package yamlfile

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"proofmill/internal/text/usertext"
)

// MaxSize is the largest file that is read, in bytes.
const MaxSize = 256 << 10

const (
	maxDepth   = 32
	maxAliases = 16
)

// Problem is one thing wrong with a file.
type Problem struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Cause  string `json:"cause"`
	Remedy string `json:"remedy"`
}

func (p Problem) Error() string {
	return fmt.Sprintf("%s:%d: %s; %s", p.File, max(p.Line, 1), p.Cause, p.Remedy)
}

// Problems lists every Problem inside err, which may be joined or wrapped.
func Problems(err error) []Problem {
	var joined interface{ Unwrap() []error }
	if errors.As(err, &joined) {
		var all []Problem
		for _, inner := range joined.Unwrap() {
			all = append(all, Problems(inner)...)
		}
		return all
	}
	if problem, ok := errors.AsType[Problem](err); ok {
		return []Problem{problem}
	}
	return nil
}

// File remembers where a decoded file's keys stand.
type File struct {
	Name string
	root ast.Node
}

// Decode fills the struct that into points at. An empty file leaves it as it is.
func Decode(name string, data []byte, into any) (*File, error) {
	file, err := Parse(name, data)
	if err != nil {
		return nil, err
	}
	return file, file.Into(into)
}

// Parse reads a file's syntax.
func Parse(name string, data []byte) (*File, error) {
	if len(data) > MaxSize {
		return nil, Problem{name, 1, fmt.Sprintf("the file is larger than %d KiB", MaxSize>>10), "shorten it"}
	}
	text, err := usertext.Decode(data)
	if err != nil {
		return nil, Problem{name, 1, "the file is not UTF-8 text", "save it as UTF-8"}
	}
	tokens := lexer.Tokenize(strings.TrimSuffix(text, "\n") + "\n") // without a last newline, it drops a tag that ends the file
	if err := cmp.Or(checkBounds(name, tokens), refuseTags(name, tokens)); err != nil {
		return nil, err
	}
	parsed, err := parser.Parse(tokens, 0)
	if err != nil {
		syntax := explain(name, err, "fix the YAML syntax: indent with spaces, and quote values that hold : or start with * or {")
		return nil, errors.Join(syntax, findNoBreakSpace(name, text))
	}
	file := &File{Name: name}
	for _, doc := range parsed.Docs {
		if doc.Body == nil {
			continue
		}
		if file.root != nil {
			return nil, Problem{name, doc.Body.GetToken().Position.Line, "a second YAML document starts here", "remove the --- line above it"}
		}
		file.root = doc.Body
	}
	return file, nil
}

// Into decodes the file into the struct that into points at.
func (f *File) Into(into any) error {
	if f.root == nil {
		return nil
	}
	if problems := f.checkShape(f.root, reflect.TypeOf(into), "the file"); len(problems) > 0 {
		return errors.Join(problems...)
	}
	if err := yaml.NodeToValue(f.root, into, yaml.Strict()); err != nil {
		return explain(f.Name, err, "correct the value")
	}
	return nil
}

// checkBounds runs on tokens, because the parser's time grows faster than
// nesting, and aliases of aliases multiply.
func checkBounds(name string, tokens token.Tokens) error {
	flow, aliases := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			flow++
		case token.SequenceEndType, token.MappingEndType:
			flow--
		case token.AliasType:
			aliases++
		}
		deepEntry := t.Type == token.SequenceEntryType && t.Position.Column > 8*maxDepth
		if flow+t.Position.IndentLevel > maxDepth || deepEntry {
			return Problem{name, t.Position.Line, fmt.Sprintf("nesting is deeper than %d levels", maxDepth), "flatten it"}
		}
		if aliases > maxAliases {
			return Problem{name, t.Position.Line, fmt.Sprintf("the file has more than %d aliases", maxAliases), "write the values out"}
		}
	}
	return nil
}

// refuseTags catches text that starts with !, such as a negated glob or command.
// The decoder would drop that word, or panic where it expects a list.
func refuseTags(name string, tokens token.Tokens) error {
	for _, t := range tokens {
		if t.Type == token.TagType {
			return Problem{name, t.Position.Line, fmt.Sprintf("YAML reads %.40q as a tag, not as text", t.Value), "put quotes around the value"}
		}
	}
	return nil
}

// findNoBreakSpace names a cause that no editor shows. It comes with text copied from a web page.
func findNoBreakSpace(name, text string) error {
	before, _, found := strings.Cut(text, "\u00a0")
	if !found {
		return nil
	}
	return Problem{name, 1 + strings.Count(before, "\n"), "this line has a no-break space", "type a plain space in its place"}
}

func explain(name string, err error, remedy string) error {
	var located yaml.Error
	if errors.As(err, &located) && located.GetToken() != nil {
		return Problem{name, located.GetToken().Position.Line, located.GetMessage(), remedy}
	}
	cause, _, _ := strings.Cut(err.Error(), "\n")
	return Problem{name, 1, cause, remedy}
}

// Place is a line of a file.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// Problem reports something wrong at this place.
func (p Place) Problem(cause, remedy string) error { return Problem{p.File, p.Line, cause, remedy} }

// At finds a value by its keys and list indexes, or else its nearest parent.
func (f *File) At(path ...any) Place {
	place, _ := f.find(path)
	return place
}

// Has reports whether the file spells out the value at path.
func (f *File) Has(path ...any) bool {
	_, found := f.find(path)
	return found
}

// Decimal returns a number with a point as the file spells it. Decoding would make 3.1 of the version 3.10.
func (f *File) Decimal(path ...any) (text string, found bool) {
	node := f.root
	for _, step := range path {
		_, node = child(node, step)
	}
	if number, ok := unanchored(node).(*ast.FloatNode); ok {
		return number.GetToken().Value, true
	}
	return "", false
}

func (f *File) find(path []any) (Place, bool) {
	place, node := Place{File: f.Name, Line: 1}, f.root
	for _, step := range path {
		var named ast.Node
		named, node = child(node, step)
		if named == nil {
			return place, false
		}
		place.Line = named.GetToken().Position.Line
	}
	return place, true
}

func child(node ast.Node, step any) (named, value ast.Node) {
	switch parent := unanchored(node).(type) {
	case *ast.MappingNode:
		for _, entry := range parent.Values {
			if entry.Key.GetToken().Value == step {
				return entry.Key, entry.Value
			}
		}
	case *ast.SequenceNode:
		if i, ok := step.(int); ok && i < len(parent.Values) {
			return parent.Values[i], parent.Values[i]
		}
	}
	return nil, nil
}

func unanchored(node ast.Node) ast.Node {
	if anchor, ok := node.(*ast.AnchorNode); ok {
		return anchor.Value
	}
	return node
}
