package necessity

import (
	"slices"
	"strings"

	"proofmill/internal/judge"
	"proofmill/internal/judge/lab"
	"proofmill/internal/lang/alter"
	"proofmill/internal/text/usertext"
)

const (
	// perLine is the most faults that one line is tried with, each of another kind. Where they are quick to try, it has up to spares more.
	perLine, spares = 3, 5
	// maxShown bounds each side of a fault's diff.
	maxShown = 400
)

// candidate is a fault to try.
type candidate struct {
	judge.Fault
	file *lab.File
	// text is the broken file. It is made when it is needed, since there may be thousands.
	text func() string
	// statement is the one that a test must reach to meet the fault, or -1 if that cannot be seen.
	statement int
	// turn counts the faults before it on its line.
	turn int
}

func (c *candidate) isSpare() bool { return c.turn >= perLine }

// candidatesOf gives every line its first fault before any gets a second, so that a short budget still sees them all.
func candidatesOf(changes *lab.Changes) []*candidate {
	var all []*candidate
	for _, file := range changes.Files {
		if file.Source != nil {
			all = append(all, smallFaults(file)...)
		}
		for _, hunk := range file.Hunks {
			if file.After != "" && !file.Added && (file.Source == nil || file.Removes(hunk)) {
				all = append(all, takenBack(file, hunk))
			}
		}
	}
	slices.SortStableFunc(all, func(a, b *candidate) int { return a.turn - b.turn })
	return all
}

func smallFaults(file *lab.File) []*candidate {
	source := file.Source
	var found []*candidate
	kinds, spare := map[int][]alter.Kind{}, map[int]int{}
	for _, fault := range source.Mutants(file.Changes) {
		line := source.Line(fault.Token)
		turn := len(kinds[line])
		switch {
		case fault.Cosmetic:
			continue
		case turn < perLine && !slices.Contains(kinds[line], fault.Kind):
			kinds[line] = append(kinds[line], fault.Kind)
		case spare[line] < spares:
			turn = perLine + spare[line]
			spare[line]++
		default:
			continue
		}
		before, after := source.Diff(fault)
		found = append(found, &candidate{
			Fault: shown(judge.Line{Path: file.File, Number: line}, fault.Kind.String(), before, after),
			file:  file, statement: source.Owners[fault.Token].Statement, turn: turn,
			text: func() string { return lab.Altered(source, fault.Splices)[file.File] },
		})
	}
	slices.SortStableFunc(found, func(a, b *candidate) int { return a.Number - b.Number })
	return found
}

// takenBack is the one fault that there is for removed code, and for a file that cannot be altered.
func takenBack(file *lab.File, hunk lab.Hunk) *candidate {
	lines := slices.Collect(strings.Lines(file.After))
	start := min(hunk.Line-1, len(lines))
	before := strings.Join(lines[start:min(start+hunk.Added, len(lines))], "")
	return &candidate{
		Fault: shown(judge.Line{Path: file.File, Number: min(hunk.Line, len(lines))}, "the change taken back", before, strings.Join(hunk.Removed, "")),
		file:  file, statement: -1, text: func() string { return file.Without(hunk) },
	}
}

func shown(at judge.Line, kind, before, after string) judge.Fault {
	return judge.Fault{Line: at, Kind: kind, Before: usertext.Clip(before, maxShown), After: usertext.Clip(after, maxShown), Outcome: judge.Untried}
}
