package lab

import (
	"context"
	"maps"
	"slices"
	"strings"

	"proofmill/internal/judge"
	"proofmill/internal/lang"
	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

// Changes is the source that a change touches, line by line.
type Changes struct {
	Files []*File
	// TooLarge are the files that were not read.
	TooLarge []string
}

// File is one changed source file.
type File struct {
	lang.Edit
	// Source is nil for a file that is gone, and for one that cannot be altered.
	Source *alter.Source
	// TooComplex is set if the file cannot be altered because it is past the parser's limits.
	TooComplex bool
	// Hunks leave out the hunks of only comments, blank lines and inline tests.
	Hunks []Hunk
	// lines are the changed lines that hold code.
	lines lineSet
}

// Changed is a pass's changes.
var Changed = judge.NewFact(readChanges)

func readChanges(ctx context.Context, pass *judge.Pass) (*Changes, error) {
	diff, err := DiffOf(ctx, pass, pass.Changed(pass.Paths.IsSource))
	if err != nil {
		return nil, err
	}
	changes := &Changes{TooLarge: diff.TooLarge}
	for _, path := range diff.Paths {
		edit := lang.Edit{File: path, Before: pass.Text(pass.Before[path]), After: pass.Text(pass.After[path]), Added: pass.Before[path].Blob == ""}
		if file := readFile(pass.Paths, edit, diff.Hunks[path], len(changes.Files)); len(file.Hunks) > 0 {
			changes.Files = append(changes.Files, file)
		}
	}
	return changes, nil
}

func readFile(paths lang.Paths, edit lang.Edit, hunks []Hunk, serial int) *File {
	file := &File{Edit: edit, lines: noLinesOf(edit.After)}
	before, after := linesOfCode(paths, edit.File, edit.Before), linesOfCode(paths, edit.File, edit.After)
	for _, h := range hunks {
		if !before.any(h.OldLine, len(h.Removed)) && !after.any(h.Line, h.Added) {
			continue
		}
		file.Hunks = append(file.Hunks, h)
		for line := h.Line; h.Holds(line); line++ {
			if after.has(line) {
				file.lines[line] = true
			}
		}
	}
	if len(file.Hunks) > 0 && edit.After != "" {
		file.Source = paths.Of(edit.File).Dialect().Read(edit.File, edit.After, serial)
	}
	if file.Source != nil && file.Source.TooComplex {
		file.Source, file.TooComplex = nil, true
	}
	return file
}

// lineSet is indexed by a file's line numbers.
type lineSet []bool

func noLinesOf(text string) lineSet { return make(lineSet, strings.Count(text, "\n")+2) }

func (l lineSet) has(line int) bool { return 0 <= line && line < len(l) && l[line] }

// maxUnknown is the size above which a file of no known language is data, and not worth the memory of its tokens.
const maxUnknown = 128 << 10

func linesOfCode(paths lang.Paths, name, text string) lineSet {
	code := noLinesOf(text)
	if len(text) > maxUnknown && paths.Of(name).Dialect() == nil {
		return slices.Repeat(lineSet{true}, len(code))
	}
	for _, token := range paths.Of(name).Tokens(name, text).Code() {
		code.mark(token.Line, token.Line+strings.Count(token.Text, "\n"), true)
	}
	for _, test := range paths.InlineTests(name, text) {
		code.mark(test.FirstLine, test.LastLine, false)
	}
	return code
}

func (l lineSet) mark(first, last int, held bool) {
	for line := first; line <= last && line < len(l); line++ {
		l[line] = held
	}
}

func (l lineSet) any(first, count int) bool {
	for line := range count {
		if l.has(first + line) {
			return true
		}
	}
	return false
}

// Changes reports whether a line is changed, and holds code.
func (f *File) Changes(line int) bool { return f.lines.has(line) }

// Removes reports whether a hunk only takes code away.
func (f *File) Removes(h Hunk) bool { return !f.lines.any(h.Line, h.Added) }

// Alterable lists the files that can be altered.
func (c *Changes) Alterable() []*File {
	return slices.DeleteFunc(slices.Clone(c.Files), func(f *File) bool { return f.Source == nil })
}

// FirstTooComplex returns the first file that is past the parser's limits, or nil.
func (c *Changes) FirstTooComplex() *File {
	for _, file := range c.Files {
		if file.TooComplex {
			return file
		}
	}
	return nil
}

// Line is a changed line that runs, with the statements that must run for all of it to have.
type Line struct {
	Number     int
	Statements []int
}

// Lines lists a file's changed lines, less declarations, lone brackets and logging.
func (f *File) Lines() []Line {
	var lines []Line
	s := f.Source
	// noted has the last line that each statement was considered for.
	noted := map[int]int{}
	for i, token := range s.Tokens {
		statement := s.Owners[i].Statement
		if !f.lines.has(token.Line) || !s.Runs(i) || noted[statement] == token.Line {
			continue
		}
		noted[statement] = token.Line
		if s.IsLogging(i) || s.Probe(statement) == nil {
			continue
		}
		if len(lines) == 0 || lines[len(lines)-1].Number != token.Line {
			lines = append(lines, Line{Number: token.Line})
		}
		line := &lines[len(lines)-1]
		line.Statements = append(line.Statements, statement)
	}
	return lines
}

// Functions lists by index the innermost functions in which code was changed or removed, and says whether any such code is outside them all.
func (f *File) Functions() (functions []int, outside bool) {
	s := f.Source
	found := map[int]bool{}
	for i, token := range s.Tokens {
		if f.lines.has(token.Line) && token.Kind != syntax.Symbol {
			found[s.Owners[i].Function] = true
		}
	}
	for _, h := range f.Hunks {
		if !f.Removes(h) || len(s.Tokens) == 0 {
			continue
		}
		// Where indentation ends a function, only the token before the gap is in it.
		next, _ := slices.BinarySearchFunc(s.Tokens, h.Line, func(t syntax.Token, line int) int { return t.Line - line })
		found[s.Owners[max(next-1, 0)].Function] = true
	}
	outside = found[-1]
	delete(found, -1)
	return slices.Sorted(maps.Keys(found)), outside
}

// Entry is the statement whose running shows that a function was called, or -1.
func (f *File) Entry(function int) int {
	return f.Source.Owners[f.Source.Functions[function].Start].Statement
}

// probes notes each changed statement, and each call of a changed function.
func (f *File) probes() []alter.Splice {
	wanted := map[int]bool{}
	for i, token := range f.Source.Tokens {
		if f.lines.has(token.Line) {
			wanted[f.Source.Owners[i].Statement] = true
		}
	}
	functions, _ := f.Functions()
	for _, function := range functions {
		wanted[f.Entry(function)] = true
	}
	delete(wanted, -1)
	var splices []alter.Splice
	for _, statement := range slices.Sorted(maps.Keys(wanted)) {
		splices = append(splices, f.Source.Probe(statement)...)
	}
	return splices
}

// Declared is the set of words that are new to the file and stand outside its functions, other than the functions' own names.
func (f *File) Declared() map[string]bool {
	s, declared := f.Source, map[string]bool{}
	for i, token := range s.Tokens {
		if token.Kind == syntax.Word && f.lines.has(token.Line) && s.Owners[i].Function < 0 {
			declared[token.Text] = true
		}
	}
	for _, function := range s.Functions {
		for _, token := range s.Of(parsed.Span{Start: s.LineStart(function.Start), End: function.Start}) {
			delete(declared, token.Text)
		}
		delete(declared, function.Name)
	}
	for _, token := range s.Read(f.File, f.Before, 0).Tokens {
		delete(declared, token.Text)
	}
	return declared
}
