package inferred

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/lang"
	"proofmill/internal/lang/syntax"
)

// Behaviour is the first changed file that is no test and could alter what the project does. It is empty if there is none.
var Behaviour = judge.NewFact(func(_ context.Context, pass *judge.Pass) (string, error) {
	// Source comes first, as the better place to point at.
	for _, change := range slices.Concat(pass.Changed(pass.Paths.IsSourceCode), pass.Files) {
		if !pass.Paths.IsDoc(change.Path) && !pass.Paths.IsTest(change.Path) && !onlyComments(pass, change) {
			return change.Path, nil
		}
	}
	return "", nil
})

func onlyComments(pass *judge.Pass, change git.Change) bool {
	edit := pass.EditOf(change)
	if change.Old.Mode != change.New.Mode || edit.Before == "" || edit.After == "" {
		return false
	}
	if pass.Paths.MayInline(edit.File) {
		edit.Before, edit.After = pass.Paths.Graft(edit.File, edit.Before, ""), pass.Paths.Graft(edit.File, edit.After, "")
	}
	before, hadComments := withoutComments(pass.Paths, edit.File, edit.Before)
	after, hasComments := withoutComments(pass.Paths, edit.File, edit.After)
	// In a file that nothing can read, white space may matter too.
	return slices.Equal(before, after) && (hadComments || hasComments || pass.Paths.Knows(edit.File))
}

// directive matches a comment that a compiler or a shell obeys.
var directive = regexp.MustCompile(`^(?://(?:[a-z]+:[a-z]|export |line | ?\+build)|#!|/\*\s*#include)`)

// withoutComments lists a file's code, with the white space inside each line and before it.
func withoutComments(paths lang.Paths, file, text string) (code []string, comments bool) {
	end, depth := 0, 0
	tokens := paths.Of(file).Tokens(file, text)
	for i, token := range tokens {
		depth += tokens.Nesting(i)
		gap := text[min(end, token.Offset):token.Offset]
		end = token.End()
		if token.Kind == syntax.Comment && !directive.MatchString(token.Text) || depth == 0 && paths.Knows(file) && isDocString(tokens, i) {
			comments = true
			end -= len(token.Text) - len(strings.TrimRight(token.Text, "\r\n"))
			continue
		}
		if at := strings.LastIndex(gap, "\n"); at >= 0 {
			gap = gap[at:]
		}
		if len(code) == 0 {
			gap = strings.TrimPrefix(gap, "\n")
		}
		code = append(code, gap+token.Text)
	}
	return code, comments
}

// isDocString is true of a long string that is a statement by itself.
func isDocString(tokens syntax.Tokens, i int) bool {
	long := strings.HasSuffix(tokens[i].Text, `"""`) || strings.HasSuffix(tokens[i].Text, "'''")
	return long && tokens.StartsLine(i) && (i+1 == len(tokens) || tokens.StartsLine(i+1)) && !tokens.Is(i-1, `\`, "=", "+")
}
