package javascript

import (
	"path"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"proofmill/internal/lang"
	"proofmill/internal/lang/javascript/parser"
)

// maxNesting keeps a parser that recurses from a file that is nothing but brackets.
const maxNesting = 1000

// Check implements lang.Parser.
func (l Language) Check(file, text string) (*lang.SyntaxError, bool) {
	result, read := l.transform(file, text)
	if !read || len(result.Errors) == 0 {
		return nil, read
	}
	problem := &lang.SyntaxError{Message: result.Errors[0].Text}
	if at := result.Errors[0].Location; at != nil {
		problem.Line = at.Line
	}
	return problem, true
}

// Erased implements lang.Eraser.
func (l Language) Erased(file, text string) string {
	result, read := l.transform(file, text)
	if !read || len(result.Errors) > 0 {
		return ""
	}
	return string(result.Code) + "\n"
}

func (l Language) transform(file, text string) (api.TransformResult, bool) {
	tokens, depth := l.Tokens(file, text), 0
	for i := range tokens {
		if depth += tokens.Nesting(i); depth > maxNesting {
			return api.TransformResult{}, false
		}
	}
	if strings.Contains(text, "@flow") {
		return api.TransformResult{}, false
	}
	loader := api.LoaderJSX
	switch {
	case path.Ext(file) == ".tsx":
		loader = api.LoaderTSX
	case parser.IsTyped(file):
		loader = api.LoaderTS
	}
	// A declaration file has rules of its own, and nothing that runs.
	if strings.Contains(path.Base(file), ".d.") {
		return api.TransformResult{}, true
	}
	return api.Transform(text, api.TransformOptions{Loader: loader, MinifyWhitespace: true, JSX: api.JSXPreserve, LogLevel: api.LogLevelSilent}), true
}
