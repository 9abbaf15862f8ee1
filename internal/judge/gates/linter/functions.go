package linter

import (
	"strings"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/lang/normal"
	"proofmill/internal/lang/syntax"
)

// maxParsed is the size above which nobody writes a file by hand.
const maxParsed = 1 << 20

// side is the changed files as the base has them, or as the head does.
type side struct {
	*judge.Pass
	files   map[string]git.Entry
	sources map[string]source
}

type source struct {
	lines     []string
	functions []function
	// owners has the name of the outermost function on each line.
	owners map[int]string
}

// function has its code in normal form. Its head is what stands before its statements.
type function struct {
	name, file string
	head, code syntax.Tokens
}

func newSide(pass *judge.Pass, files map[string]git.Entry) *side {
	return &side{Pass: pass, files: files, sources: map[string]source{}}
}

func (s source) line(number int) string {
	if number < 1 || number > len(s.lines) {
		return ""
	}
	return s.lines[number-1]
}

func (s source) functionAt(line int) string { return s.owners[line] }

func (s *side) source(file string) source {
	if known, read := s.sources[file]; read {
		return known
	}
	text, language := s.Text(s.files[file]), s.Paths.Of(file)
	read := source{lines: strings.Split(text, "\n"), owners: map[int]string{}}
	if len(text) <= maxParsed {
		if parsed := language.Dialect().Read(file, text, 0); parsed != nil {
			form, end := normal.Source{Rules: language.Idioms().Format, File: file, Text: text}.Form, 0
			for _, f := range parsed.Functions {
				if f.Name == "" || f.Start < end || f.Empty() {
					continue
				}
				tokens := parsed.Tokens[f.Start:f.End]
				head := tokens[:min(max(f.Body-f.Start, 0), len(tokens))]
				read.functions, end = append(read.functions, function{f.Name, file, form(head), form(tokens)}), f.End
				for line := tokens[0].Line; line <= tokens[len(tokens)-1].LastLine(); line++ {
					read.owners[line] = f.Name
				}
			}
		}
	}
	s.sources[file] = read
	return read
}

// functions lists those of the changed files, and gives the set of their names.
func (s *side) functions() (all []function, names map[string]bool) {
	names = map[string]bool{}
	for _, change := range s.Changed(s.Paths.Knows) {
		for _, f := range s.source(change.Path).functions {
			all, names[f.name] = append(all, f), true
		}
	}
	return all, names
}

// renamedFunctions maps the name of each function that is gone to that of a new one:
// one with the same code, or else one with the same head in the same file.
func renamedFunctions(old, now *side) map[string]string {
	was, oldNames := old.functions()
	is, names := now.functions()
	// The functions that it calls may be renamed too.
	masked := func(code syntax.Tokens) string {
		var text strings.Builder
		for _, token := range code {
			if oldNames[token.Text] == names[token.Text] {
				text.WriteString(token.Text)
			}
			text.WriteByte(' ')
		}
		return text.String()
	}
	renames, taken := map[string]string{}, map[string]bool{}
	for _, likeness := range []func(function) string{
		func(f function) string { return masked(f.code) },
		func(f function) string { return f.file + "\n" + masked(f.head) },
	} {
		arrived := map[string][]string{}
		for _, f := range is {
			if !oldNames[f.name] && !taken[f.name] {
				arrived[likeness(f)] = append(arrived[likeness(f)], f.name)
			}
		}
		for _, f := range was {
			if found := arrived[likeness(f)]; !names[f.name] && renames[f.name] == "" && len(found) > 0 {
				renames[f.name], taken[found[0]], arrived[likeness(f)] = found[0], true, found[1:]
			}
		}
	}
	return renames
}
