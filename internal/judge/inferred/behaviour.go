package inferred

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/lang"
	"proofmill/internal/lang/manifest"
	"proofmill/internal/lang/syntax"
)

// FirstBehaviour is the first changed file that is no test and could alter what the project does. It is empty if there is none.
func FirstBehaviour(pass *judge.Pass) string {
	// Source comes first, as the better place to point at.
	for _, change := range slices.Concat(pass.Changed(pass.Paths.IsSourceCode), pass.Files) {
		if !pass.Paths.IsTest(change.Path) && !IsInert(pass, change) {
			return change.Path
		}
	}
	return ""
}

// IsInert reports whether a change to a file is only for people to read.
func IsInert(pass *judge.Pass, change git.Change) bool {
	file := change.Path
	if extension := path.Ext(file); pass.Paths.IsManifest(file) && pass.Paths.OfManifest(file) != nil && (extension == ".json" || extension == ".toml") {
		return manifest.SameBut(file, pass.Text(change.Old), pass.Text(change.New), func(string) bool { return false })
	}
	return pass.Paths.IsDoc(file) || lang.IsHousekeeping(file) || onlyComments(pass, change)
}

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

var (
	// directive matches a comment that a compiler, a bundler, a linter or a shell obeys.
	directive = regexp.MustCompile(`^(?://(?:[a-z]+:[a-z]|export |line |nolint|/ <|# source)|#!|#.*coding[:=]|` +
		`(?://|#|/\*+)\s*(?:\+\w|@(?:ts-|jsx|flow|vite|license|preserve|\w+-environment)|[#@]__|webpack[A-Z]|` +
		`(?:type|pragma|noqa|nosec|fmt|pylint|mypy|pyright|ruff|cython|distutils|isort)(?::|$)|` +
		`(?:eslint|prettier|biome|oxlint)-(?:dis|en|ig)|(?:istanbul|c8|v8) ignore))`)
	// prose matches a comment that reads as a sentence. In a format that has no parser here, any other may be a marker.
	prose = regexp.MustCompile(`^(?:--|#+|//+|/\*+|;+|<!--)\s*(?:$|(?:TODO|FIXME|NOTE)\b|\pL[\pL'’,]* +\S+ +\S)`)
	// readsDocStrings matches the ways in which code gets at doc strings, and the parser generator that takes its grammar from them.
	readsDocStrings = syntax.Compile("__doc__|getdoc", "import|from ply")
)

// isRemark reports whether a comment is only for people.
func isRemark(known bool, comment string) bool {
	text := strings.TrimSpace(comment)
	if !known {
		return prose.MatchString(text) && !directive.MatchString(text) && !strings.HasPrefix(strings.Trim(text, "- "), "changeset ")
	}
	return !directive.MatchString(text)
}

// preamble returns the range of the comments that cgo compiles.
func preamble(tokens syntax.Tokens) (start, end int) {
	end = slices.IndexFunc(tokens, func(t syntax.Token) bool { return t.Text == `"C"` })
	if tokens.Is(end-1, "import") {
		end--
	}
	for start = end; tokens.IsKind(start-1, syntax.Comment); {
		start--
	}
	return start, end
}

// withoutComments lists a file's code, with the white space inside each line and before it.
func withoutComments(paths lang.Paths, file, text string) (code []string, comments bool) {
	end, depth := 0, 0
	tokens := paths.Of(file).Tokens(file, text)
	known := paths.Knows(file)
	docStringsAreData := readsDocStrings.In(tokens)
	cStart, cEnd := preamble(tokens)
	for i, token := range tokens {
		depth += tokens.Nesting(i)
		gap := text[min(end, token.Offset):token.Offset]
		end = token.End()
		remark := token.Kind == syntax.Comment && isRemark(known, token.Text) && (i < cStart || i >= cEnd)
		if remark || depth == 0 && known && !docStringsAreData && isDocString(tokens, i) {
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

// ChangesDirective reports whether a change adds, alters or removes a comment that a tool obeys.
func ChangesDirective(pass *judge.Pass, change git.Change) bool {
	directives := func(entry git.Entry) (texts []string) {
		for _, token := range pass.Paths.Of(change.Path).Tokens(change.Path, pass.Text(entry)) {
			if token.Kind == syntax.Comment && !isRemark(true, token.Text) {
				texts = append(texts, token.Text)
			}
		}
		return texts
	}
	return !slices.Equal(directives(change.Old), directives(change.New))
}
