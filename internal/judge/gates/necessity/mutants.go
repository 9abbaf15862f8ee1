package necessity

import (
	"slices"
	"strings"

	"proofmill/internal/judge/lab"
	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/text/usertext"
)

const (
	// perLine is the most mutants that one line is tried with, each of another kind.
	perLine = 3
	// extraPerLine is how many more are tried where a runner's process waits for them.
	extraPerLine = 5
	// maxShown bounds each side of a mutant's diff.
	maxShown = 400
	// maxCompared is the size of the replaced lines above which a hunk is a rewrite, and all its strings are new.
	maxCompared = 1000
)

// mutant is a small bug in a changed line, with what has become of it.
type mutant struct {
	Mutant
	file *lab.File
	// text is the mutated file. It is made when it is needed, since there may be thousands.
	text func() string
	// change is nil unless the mutant is a small bug.
	change *alter.Mutant
	// variant is the mutant's number in the schema, or zero.
	variant int
	// statement is the index of the statement that a test must reach to meet the mutant, or -1 if that cannot be seen.
	statement int
	// function is the text of the function around it, if there is one.
	function string
	// rank counts the earlier mutants of its line.
	rank int
}

func (m *mutant) isExtra() bool { return m.rank >= perLine }

// mutantsOf gives every line its first mutant before any gets a second, so that a short budget still sees them all.
func mutantsOf(changes *lab.Changes) []*mutant {
	var all []*mutant
	for _, file := range changes.Files {
		if file.Source != nil {
			all = append(all, smallMutants(file, movedLines(file, changes))...)
		}
		for _, hunk := range file.Hunks {
			if file.After != "" && !file.Added && (file.Source == nil || file.Removes(hunk)) {
				all = append(all, revertedHunk(file, hunk))
			}
		}
	}
	slices.SortStableFunc(all, func(a, b *mutant) int { return a.rank - b.rank })
	return all
}

// movedLines has, by number, the lines that a new file took over from a deleted one, if that is where most of it comes from.
func movedLines(file *lab.File, changes *lab.Changes) map[int]bool {
	for _, origin := range changes.Files {
		if !file.Added || origin.After != "" {
			continue
		}
		old := map[string]bool{}
		for line := range strings.Lines(origin.Before) {
			old[strings.TrimSpace(line)] = true
		}
		moved, lines := map[int]bool{}, strings.Split(file.After, "\n")
		for i, line := range lines {
			if old[strings.TrimSpace(line)] {
				moved[i+1] = true
			}
		}
		if 2*len(moved) > len(lines) {
			return moved
		}
	}
	return nil
}

func smallMutants(file *lab.File, moved map[int]bool) []*mutant {
	source := file.Source
	var found []*mutant
	kinds, extras := map[int][]alter.Kind{}, map[int]int{}
	changes := source.Mutants(func(line int) bool { return file.Changes(line) && !moved[line] })
	old := oldStrings(file)
	isOld := func(change alter.Mutant) bool { return change.Kind == alter.Constant && old[change.Token] }
	// A line has room for one constant, which should be one that the change brings.
	for _, change := range slices.Concat(slices.DeleteFunc(slices.Clone(changes), isOld), slices.DeleteFunc(changes, func(c alter.Mutant) bool { return !isOld(c) })) {
		line := source.Line(change.Token)
		rank := len(kinds[line])
		switch {
		case change.Cosmetic:
			continue
		case rank < perLine && !slices.Contains(kinds[line], change.Kind):
			kinds[line] = append(kinds[line], change.Kind)
		case extras[line] < extraPerLine:
			rank = perLine + extras[line]
			extras[line]++
		default:
			continue
		}
		before, after := source.Diff(change)
		function := ""
		if owner := source.Owners[change.Token].Function; owner >= 0 {
			function = source.TextOf(source.Functions[owner].Span)
		}
		told := shown(Line{Path: file.File, Number: line}, change.Kind.String(), before, after)
		told.Old = isOld(change)
		found = append(found, &mutant{
			Mutant: told, file: file, statement: source.Owners[change.Token].Statement, rank: rank, function: function, change: &change,
			text: func() string { return lab.Altered(source, change.Splices)[file.File] },
		})
	}
	slices.SortStableFunc(found, func(a, b *mutant) int { return a.Number - b.Number })
	return found
}

// oldStrings has, by token, the strings of changed lines that stood in the lines which they replace.
func oldStrings(file *lab.File) map[int]bool {
	old, source := map[int]bool{}, file.Source
	removed := map[int]string{}
	for _, hunk := range file.Hunks {
		if text := strings.Join(hunk.Removed, ""); len(text) <= maxCompared {
			for line := hunk.Line; hunk.Holds(line); line++ {
				removed[line] = text
			}
		}
	}
	for _, literal := range source.Literals {
		if literal.Kind == parsed.String && strings.Contains(removed[source.Line(literal.Token)], source.Tokens[literal.Token].Text) {
			old[literal.Token] = true
		}
	}
	return old
}

// revertedHunk is the only mutant for removed code, and for a file that cannot be altered.
func revertedHunk(file *lab.File, hunk lab.Hunk) *mutant {
	lines := slices.Collect(strings.Lines(file.After))
	start := min(hunk.Line-1, len(lines))
	before := strings.Join(lines[start:min(start+hunk.Added, len(lines))], "")
	return &mutant{
		Mutant: shown(Line{Path: file.File, Number: min(hunk.Line, len(lines))}, "the change taken back", before, strings.Join(hunk.Removed, "")),
		file:   file, statement: -1, text: func() string { return file.Without(hunk) },
	}
}

func shown(at Line, kind, before, after string) Mutant {
	return Mutant{Line: at, Kind: kind, Before: clip(before), After: clip(after), Outcome: Untried}
}

// clip copies, so that a mutant does not keep a whole statement's text alive.
func clip(text string) string { return strings.Clone(usertext.Clip(text, maxShown)) }
