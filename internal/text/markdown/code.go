package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"
)

// Snippet is a code block or a code span.
type Snippet struct {
	Language, Text string
	Inline         bool
}

// CodeIn lists a body's code, in order.
func CodeIn(body string) (snippets []Snippet) {
	source := []byte(body)
	_ = ast.Walk(parse(source), func(node ast.Node, entering bool) (ast.WalkStatus, error) { // it returns no error
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.FencedCodeBlock:
			snippets = append(snippets, Snippet{Language: strings.ToLower(string(node.Language(source))), Text: string(node.Lines().Value(source))})
		case *ast.CodeBlock:
			snippets = append(snippets, Snippet{Text: string(node.Lines().Value(source))})
		case *ast.CodeSpan:
			span := Snippet{Inline: true}
			for child := node.FirstChild(); child != nil; child = child.NextSibling() {
				if words, isText := child.(*ast.Text); isText {
					span.Text += strings.ReplaceAll(string(words.Value(source)), "\n", " ")
				}
			}
			snippets = append(snippets, span)
		}
		return ast.WalkContinue, nil
	})
	return snippets
}
