package inferred

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/lab"
	"proofmill/internal/judge/suite"
	"proofmill/internal/lang"
	"proofmill/internal/lang/syntax"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/text/usertext"
)

// Rework is what a change does to an existing file of tests, other than add to it.
// It has no stretches if the file's diff cannot be shown.
type Rework struct {
	Path      string
	Stretches []Stretch
	// kept is nil for a file that is not code.
	kept *keptLines
}

// Stretch is some old lines, and the new ones that stand in their place.
type Stretch struct {
	OldLine, Line  int
	Removed, Added []string
}

// Reworks lists the change's reworked test files, by path. What is only moved, renamed or reformatted is no rework.
// It is given the base's tests, since only what ran as a test may change its name.
func Reworks(ctx context.Context, pass *judge.Pass, tests []testresult.Test) ([]Rework, error) {
	arrived := map[string]bool{}
	for _, change := range pass.Files {
		arrived[change.New.Blob] = arrived[change.New.Blob] || change.Old.Blob == "" && pass.Paths.IsTest(change.Path)
	}
	changes := slices.DeleteFunc(slices.Clone(pass.Files), func(c git.Change) bool {
		moved := c.New.Blob == "" && arrived[c.Old.Blob]
		return c.Old.Blob == "" || c.Old.Blob == c.New.Blob || moved || !suite.ChangesTests(pass, c)
	})
	diff, err := lab.DiffOf(ctx, pass, changes)
	if err != nil {
		return nil, err
	}
	pass.Read(slices.Concat(judge.EntriesOf(pass.Before, diff.Paths...), judge.EntriesOf(pass.After, diff.Paths...))...)
	kept := keptIn(pass, diff.TooLarge, tests)
	var reworks []Rework
	for _, change := range changes {
		rework := Rework{Path: change.Path, kept: kept[change.Path]}
		if len(diff.Hunks[change.Path]) > 0 {
			rework.Stretches = read(pass.Paths, pass.EditOf(change)).reworked(diff.Hunks[change.Path])
			rework.Stretches = slices.DeleteFunc(rework.Stretches, rework.kept.covers)
		}
		if len(rework.Stretches) > 0 || len(diff.Hunks[change.Path]) == 0 {
			reworks = append(reworks, rework)
		}
	}
	return reworks, nil
}

// IsNot reports whether a change is to another file.
func (r Rework) IsNot(change git.Change) bool { return change.Path != r.Path }

// Keeps reports whether an old line belongs to a test or a helper that the change still has.
func (r Rework) Keeps(line int) bool {
	return r.kept.covers(Stretch{OldLine: line, Removed: []string{""}})
}

// Split parts the stretches that touch some of the old lines from the others.
func (r Rework) Split(first, last int) (inside, outside Rework) {
	inside, outside = Rework{Path: r.Path, kept: r.kept}, Rework{Path: r.Path, kept: r.kept}
	for _, s := range r.Stretches {
		from, to := max(first-s.OldLine, 0), min(last+1-s.OldLine, len(s.Removed))
		switch {
		case first == 0 || s.OldLine > last || s.OldLine+max(len(s.Removed), 1) <= first:
			outside.Stretches = append(outside.Stretches, s)
		case len(s.Added) > 0:
			inside.Stretches = append(inside.Stretches, s)
		default: // one deletion may hold many tests
			inside.Stretches = append(inside.Stretches, Stretch{OldLine: s.OldLine + from, Line: s.Line, Removed: s.Removed[from:to]})
			for _, rest := range []Stretch{{s.OldLine, s.Line, s.Removed[:from], nil}, {s.OldLine + to, s.Line, s.Removed[to:], nil}} {
				if strings.TrimSpace(strings.Join(rest.Removed, "")) != "" && !r.kept.covers(rest) {
					outside.Stretches = append(outside.Stretches, rest)
				}
			}
		}
	}
	return inside, outside
}

// Place is where the rework starts in the head.
func (r Rework) Place() judge.Place {
	if len(r.Stretches) == 0 {
		return judge.Place{Path: r.Path}
	}
	return judge.Place{Path: r.Path, Line: r.Stretches[0].Line}
}

// Diff shows the rework in the manner of a patch.
func (r Rework) Diff() string {
	var parts []string
	for _, s := range r.Stretches {
		parts = append(parts, Diff(strings.Join(s.Removed, ""), strings.Join(s.Added, "")))
	}
	return usertext.Clip(strings.Join(parts, "\n"), judge.MaxMessage/2)
}

// Diff shows what differs between two short texts.
func Diff(before, after string) string {
	old, now := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	for len(old) > 0 && len(now) > 0 && old[0] == now[0] {
		old, now = old[1:], now[1:]
	}
	for len(old) > 0 && len(now) > 0 && old[len(old)-1] == now[len(now)-1] {
		old, now = old[:len(old)-1], now[:len(now)-1]
	}
	return usertext.Clip(judge.Diff(strings.Join(old, ""), strings.Join(now, "")), judge.MaxMessage/2)
}

// testFile is both versions of a file of tests.
type testFile struct {
	lang.Edit
	paths lang.Paths
	lines []string
	// old and now have each line's code.
	old, now map[int]syntax.Tokens
}

func read(paths lang.Paths, edit lang.Edit) testFile {
	return testFile{
		Edit: edit, paths: paths, lines: slices.Collect(strings.Lines(edit.After)),
		old: testCode(paths, edit.File, edit.Before), now: testCode(paths, edit.File, edit.After),
	}
}

// testTokens is the code of a file's tests, with the comments that a compiler obeys.
func testTokens(paths lang.Paths, file, text string) syntax.Tokens {
	tokens := syntax.Split(text)
	if lang.IsCode(file) {
		tokens = slices.DeleteFunc(paths.Of(file).Tokens(file, text), func(t syntax.Token) bool { return t.Kind == syntax.Comment && !directive.MatchString(t.Text) })
	}
	inline, whole := paths.InlineTests(file, text), paths.IsTest(file)
	return slices.DeleteFunc(tokens, func(token syntax.Token) bool { return !whole && !lang.InlineAt(inline, token.Line) })
}

func testCode(paths lang.Paths, file, text string) map[int]syntax.Tokens {
	code := map[int]syntax.Tokens{}
	for _, token := range testTokens(paths, file, text) {
		for line := range strings.Count(token.Text, "\n") + 1 {
			code[token.Line+line] = append(code[token.Line+line], token)
		}
	}
	return code
}

func codeIn(code map[int]syntax.Tokens, first, count int) (tokens syntax.Tokens) {
	for line := first; line < first+count; line++ {
		tokens = append(tokens, code[line]...)
	}
	return tokens
}

func (f testFile) reworked(hunks []lab.Hunk) (stretches []Stretch) {
	exits := f.newExits(hunks)
	for _, h := range hunks {
		s := Stretch{OldLine: h.OldLine, Line: h.Line, Removed: h.Removed, Added: f.lines[min(h.Line-1, len(f.lines)):min(h.Line-1+h.Added, len(f.lines))]}
		if !f.keepsOld(s) || f.wraps(s) || slices.ContainsFunc(exits, h.Holds) {
			stretches = append(stretches, s)
		}
	}
	return stretches
}

// keepsOld allows an old line to gain a comma, a comment or a table's rows, and an import to gain names.
func (f testFile) keepsOld(s Stretch) bool {
	bare := func(line string) string { return strings.TrimRight(line, ", \t\r\n") }
	// A formatter lines a table's old rows up anew when it gains a longer one.
	spaced := func(line string, code syntax.Tokens) string { return fmt.Sprint(indent(line), bare(code.String())) }
	kept := map[string]bool{}
	for i, line := range s.Added {
		kept[bare(line)] = true
		if code := f.now[s.Line+i]; f.paths.Knows(f.File) && len(code) > 0 && code[0].Line == code[len(code)-1].LastLine() {
			kept[spaced(line, code)] = true
		}
	}
	added := codeIn(f.now, s.Line, len(s.Added))
	for i, line := range s.Removed {
		old := f.old[s.OldLine+i]
		inPlace := i < len(s.Added) && indent(line) == indent(s.Added[i]) && gainsItems(old, f.now[s.Line+i])
		if len(old) == 0 || (kept[bare(line)] || kept[spaced(line, old)]) && len(added) > 0 || inPlace {
			continue
		}
		if !isImport(old) || !holdsAll(added, old) {
			return false
		}
	}
	return true
}

// gainsItems reports whether a line is as it was, but for more items in a list. More arguments could loosen a check.
func gainsItems(old, now syntax.Tokens) bool {
	more, start := len(now)-len(old), 0
	var open []string
	for ; start < len(old) && more >= 0 && old[start].Text == now[start].Text; start++ {
		if nesting := old.Nesting(start); nesting > 0 {
			open = append(open, old[start].Text)
		} else if nesting < 0 && len(open) > 0 {
			open = open[:len(open)-1]
		}
	}
	if more <= 0 || old[start:].String() != now[start+more:].String() {
		return more == 0 && start == len(old)
	}
	inList := len(open) > 0 && open[len(open)-1] != "(" || len(open) == 0 && old.Is(len(old)-1, ",")
	return inList && (now.Is(start, ",") || now.Is(start-1, ",") && now.Is(start+more-1, ","))
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

var required = syntax.Compile("= require (")

func isImport(line syntax.Tokens) bool {
	return line.Is(0, "import", "from", "use") || required.In(line)
}

func holdsAll(tokens, wanted syntax.Tokens) bool {
	return !slices.ContainsFunc(wanted, func(want syntax.Token) bool {
		return !slices.ContainsFunc(tokens, func(t syntax.Token) bool { return t.Text == want.Text })
	})
}

// wraps reports whether new lines open a block that old ones then stand in, or turn old ones into a comment or a string.
func (f testFile) wraps(s Stretch) bool {
	if !lang.IsCode(f.File) {
		return false
	}
	depth := func(tokens syntax.Tokens) (open int) {
		for i := range tokens {
			open += tokens.Nesting(i)
		}
		return open
	}
	next, oldNext := s.Line+len(s.Added), s.OldLine+max(len(s.Removed), 1)
	silenced := len(f.old[oldNext]) > 0 && len(f.now[next]) == 0
	return silenced || depth(codeIn(f.now, s.Line, len(s.Added))) != depth(codeIn(f.old, s.OldLine, len(s.Removed)))
}

// newExits lists the lines on which a function that was there before gains a way out.
func (f testFile) newExits(hunks []lab.Hunk) (lines []int) {
	source := f.paths.Of(f.File).Dialect().Read(f.File, f.After, 0)
	if source == nil {
		return nil
	}
	isNew := func(line int) bool {
		return slices.ContainsFunc(hunks, func(h lab.Hunk) bool { return h.Holds(line) })
	}
	for i, token := range source.Tokens {
		if !source.Tokens.Is(i, "return", "continue", "break") || len(f.now[token.Line]) == 0 || !isNew(token.Line) {
			continue
		}
		if function := source.Owners[i].Function; function < 0 || !isNew(source.Line(source.Functions[function].Start)) {
			lines = append(lines, token.Line)
		}
	}
	return lines
}
