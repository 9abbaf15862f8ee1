// Package withhold takes single tests out of a file of tests, and leaves the rest working.
//
// A test that cannot be cut out cleanly stays where it is, and does not count as withheld.
package withhold

import (
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/lang"
)

// Tidier is a language in which a file may not load once some of its tests are cut out.
type Tidier interface {
	// Tidy takes out of what is left of a file whatever only the missing tests gave a use.
	Tidy(whole, left string) string
}

// File is a file of tests.
type File struct {
	Language   lang.Language
	Path, Text string
}

// Choose returns the file's own names for those of some tests that can be withheld. An earlier version of the file must not have them.
func (f File) Choose(tests []string, earlier string) (names []string) {
	outline, old := f.Language.Outline(f.Path, f.Text), f.Language.Outline(f.Path, earlier)
	lines := slices.Collect(strings.Lines(f.Text))
	for _, test := range tests {
		name := outline.DefineNamed(test).Name
		shares := func(definition lang.Definition) bool { return !extentOf(definition, lines).alone }
		if name != "" && len(old.Definitions[name]) == 0 && !slices.ContainsFunc(outline.Definitions[name], shares) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Without returns the file less the tests that Choose named, with their comments and any group that held only them.
func (f File) Without(names []string) string {
	outline, lines := f.Language.Outline(f.Path, f.Text), slices.Collect(strings.Lines(f.Text))
	var gone, others []extent
	for name, definitions := range outline.Definitions {
		for _, definition := range definitions {
			if e := extentOf(definition, lines); slices.Contains(names, name) {
				gone = append(gone, e)
			} else {
				others = append(others, e)
			}
		}
	}
	cut := make([]bool, len(lines))
	for _, e := range withEmptied(gone, others) {
		e = e.withMargin(lines)
		for i := e.start; i < e.end; i++ {
			cut[i] = true
		}
	}
	var left strings.Builder
	for i, line := range lines {
		if !cut[i] {
			left.WriteString(line)
		}
	}
	if tidier, tidies := f.Language.(Tidier); tidies {
		return tidier.Tidy(f.Text, left.String())
	}
	return left.String()
}

// extent is a range of lines, counted from 0.
type extent struct {
	start, end int
	// alone is set when no other code shares those lines.
	alone bool
}

func extentOf(definition lang.Definition, lines []string) extent {
	text, code := strings.TrimSpace(definition.Text), strings.TrimSpace(definition.Code)
	count := strings.Count(text, "\n") + 1
	for start := max(0, definition.Line-count); start < definition.Line && start+count <= len(lines); start++ {
		if strings.TrimSpace(strings.Join(lines[start:start+count], "")) == text {
			rest, first := strings.CutPrefix(strings.TrimPrefix(text, "await "), code)
			return extent{start, start + count, code == "" || first && lineEnd.MatchString(rest)}
		}
	}
	return extent{}
}

var (
	lineEnd = regexp.MustCompile(`^;?\s*(?:(?://|#).*)?$`)
	comment = regexp.MustCompile(`^\s*(?://|#(?:\s|$)|/\*.*\*/\s*$)`)
)

func (e extent) holds(inner extent) bool {
	return e != inner && e.start <= inner.start && inner.end <= e.end && inner.start < inner.end
}

// withEmptied adds the groups that would be left with nothing, which some runners refuse.
func withEmptied(gone, others []extent) []extent {
	slices.SortFunc(others, func(a, b extent) int { return (a.end - a.start) - (b.end - b.start) })
	for _, group := range others {
		stays := func(inner extent) bool {
			return group.holds(inner) && !slices.ContainsFunc(gone, func(e extent) bool { return e == inner || e.holds(inner) })
		}
		if group.alone && slices.ContainsFunc(gone, group.holds) && !slices.ContainsFunc(others, stays) {
			gone = append(gone, group)
		}
	}
	return gone
}

// withMargin adds the comment above a definition, and the blank lines on one side of it.
func (e extent) withMargin(lines []string) extent {
	blank := func(i int) bool { return i >= 0 && i < len(lines) && strings.TrimSpace(lines[i]) == "" }
	if e.start == e.end {
		return e
	}
	for e.start > 0 && comment.MatchString(lines[e.start-1]) {
		e.start--
	}
	if !blank(e.start - 1) {
		for blank(e.end) {
			e.end++
		}
	}
	for blank(e.start - 1) {
		e.start--
	}
	return e
}
