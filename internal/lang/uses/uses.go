// Package uses reads whether shipped source loads or imports another file.
//
// It finds only what the source writes out. A path that is computed from outside values is beyond it.
package uses

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"proofmill/internal/lang"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/syntax"
)

var (
	// tooling is source that serves the repository, and is no part of the program.
	tooling = pathset.Named(`(?:^|/)(?:scripts?|tools?|docs?|hack|xtask)/`, `\.config\.\w+$`, `(?:^|/)(?:noxfile|tasks|conf|gulpfile|Gruntfile)\.\w+$`, `^setup\.py$`)
	// wellKnown docs are named by many programs that deal with other people's projects.
	wellKnown = pathset.Named(`(?i:(?:^|/)(?:readme|licen[sc]e|copying|notice|authors|changelog|changes|contributing|agents|claude)(?:\.\w+)?$)`)
)

// Source is a file of the program.
type Source struct {
	Path, Text string
	language   lang.Language
	tokens     syntax.Tokens
	// loaded has the indexes of the tokens that come just after a call which loads a file.
	loaded map[int]bool
	// findsItself is set if it asks for its own folder.
	findsItself bool
}

// Ships reports whether a file is source of the program itself.
func Ships(paths lang.Paths, file string) bool {
	return paths.Knows(file) && paths.IsSource(file) && !tooling.Has(file) && !lang.IsAuxiliary(path.Dir(file)) && !paths.IsForeign(file)
}

// Read lexes a file.
func Read(paths lang.Paths, file, text string) Source {
	s := Source{Path: file, Text: text, language: paths.Of(file), loaded: map[int]bool{}}
	s.tokens = s.language.Tokens(file, text)
	idioms := s.language.Idioms()
	for _, match := range idioms.Loading.Find(s.tokens) {
		s.loaded[match.End] = true
	}
	s.findsItself = idioms.OwnFolder.In(s.tokens)
	return s
}

// Loads reports whether the source embeds a file, or names it or its folder as a path.
func (s Source) Loads(file string) bool {
	namesKind, namesFolder := false, path.Dir(file) == path.Dir(s.Path) && s.findsItself
	for i, token := range s.tokens {
		if s.embeds(token, file) {
			return true
		}
		if !s.mayBePath(i) {
			continue
		}
		name := relative(token)
		if strings.HasSuffix("/"+file, "/"+name) && (s.loaded[i] || s.findsItself || !wellKnown.Has(file)) {
			return true
		}
		if leadsTo(name, file) {
			namesFolder, namesKind = true, namesKind || s.loaded[i]
		}
		namesKind = namesKind || path.Ext(file) != "" && strings.HasSuffix(name, path.Ext(file)) && !isPlainName(strings.TrimSuffix(name, path.Ext(file)))
	}
	return namesKind && namesFolder && !wellKnown.Has(file)
}

// mayBePath is false too of a file that becomes the code's own documentation, as in #![doc = include_str!("README.md")].
func (s Source) mayBePath(i int) bool {
	token := s.tokens[i]
	return token.Kind == syntax.String && !s.tokens.Is(i-5, "doc") && !strings.ContainsAny(token.Text, " \n") && !strings.Contains(token.Text, "://")
}

// relative is a string's text as a path, less its quotes and whatever leads to the folder that it starts in.
func relative(token syntax.Token) string {
	name := strings.TrimSuffix(token.Text[strings.IndexAny(token.Text, "\"'`}")+1:], "${")
	name, _, _ = strings.Cut(strings.TrimRight(name, "\"'`"), "?")
	for _, lead := range []string{"./", "../", "/"} {
		for strings.HasPrefix(name, lead) {
			name = name[len(lead):]
		}
	}
	return name
}

// placeholders start the part of a path that is a pattern, or is filled in.
const placeholders = "*{%$"

func isPlainName(name string) bool { return name != "" && !strings.ContainsAny(name, placeholders) }

// leadsTo reports whether the fixed start of a path is one of the folders around a file.
func leadsTo(name, file string) bool {
	if at := strings.IndexAny(name, placeholders); at >= 0 {
		name = path.Dir(name[:at] + "x")
	}
	name = strings.TrimSuffix(name, "/")
	return name != "" && strings.Contains("/"+path.Dir(file)+"/", "/"+name+"/")
}

func (s Source) embeds(token syntax.Token, file string) bool {
	patterns, isDirective := strings.CutPrefix(token.Text, "//go:embed ")
	if !isDirective {
		return false
	}
	for pattern := range strings.FieldsSeq(patterns) {
		pattern = path.Join(path.Dir(s.Path), strings.TrimPrefix(strings.Trim(pattern, "\"`"), "all:"))
		if doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern+"/**", file) {
			return true
		}
	}
	return false
}

// ImportsOf returns the lines on which the source imports a file. The tree has every path, and the content of manifests.
func (s Source) ImportsOf(file string, tree map[string][]byte) (lines []int) {
	before := tree[s.Path]
	tree[s.Path] = []byte(s.Text)
	defer func() { tree[s.Path] = before }()
	for _, imported := range s.language.Imports(s.Path, tree) {
		if imported.Target == file || s.language.Layout().ByFolder && imported.Target == path.Dir(file) {
			lines = append(lines, imported.Line)
		}
	}
	return lines
}

// Takes returns the line on which the source takes a name from a file that it imports, or 0.
func (s Source) Takes(name, file string, tree map[string][]byte) int {
	lines := s.ImportsOf(file, tree)
	code := parsed.Pair(s.tokens.Code())
	tokens := code.Tokens
	// listEnd is the token after the brackets of the import that is being read.
	listEnd := 0
	for i, token := range tokens {
		if tokens.Nesting(i) > 0 && (slices.Contains(lines, token.Line) || slices.Contains(lines, tokens[code.After(i)-1].Line)) {
			listEnd = max(listEnd, code.After(i))
		}
		listed := (i < listEnd || slices.Contains(lines, token.Line)) && !tokens.Is(i-1, "as", ":")
		member := len(lines) > 0 && tokens.Is(i-1, ".") && tokens.Is(i-2, ModuleName(file))
		if tokens.Is(i, name) && (listed || member) {
			return token.Line
		}
	}
	return 0
}

// ModuleName is the word by which other files import a file.
func ModuleName(file string) string {
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if slices.Contains([]string{"index", "__init__"}, name) || path.Ext(file) == ".go" {
		return path.Base(path.Dir(file))
	}
	return name
}
