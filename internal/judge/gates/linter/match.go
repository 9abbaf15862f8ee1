package linter

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/judge"
	"proofmill/internal/lang/lint"
)

var (
	// figures are the parts of a message that move with the code around it: places, counts and scores, as in "has 154 occurrences".
	figures = regexp.MustCompile(`\b\d+(?:[:.-]\d+)*\b`)
	word    = regexp.MustCompile(`[\pL\pN_$]+`)
	layout  = regexp.MustCompile(`[\s'",;]+`)
)

// sighting is a finding without its line's number. All but its message and file is empty in a file that has not changed.
type sighting struct {
	message, file string
	// code is the text of its line, and around is that with the lines beside it.
	code, around string
	// function is the name of the function that holds it.
	function string
	// transient is set if only one side has the file, which may so have been renamed.
	transient bool
}

type key struct{ message, file, code string }

// likenesses are the ways in which two findings can be the same one, the surest first. Each may decline a finding.
var likenesses = []func(sighting) (key, bool){
	func(s sighting) (key, bool) { return key{s.message, s.file, s.code}, true },
	// Its function has moved, or else the lines around it, or a line outside any function.
	func(s sighting) (key, bool) { return key{s.message, "", s.function}, s.function != "" },
	func(s sighting) (key, bool) { return key{s.message, "", s.around}, s.code != "" },
	func(s sighting) (key, bool) { return key{s.message, "", s.code}, s.code != "" && s.function == "" },
	func(s sighting) (key, bool) { return key{s.message, s.file, ""}, true },
	func(s sighting) (key, bool) { return key{s.message, "", ""}, s.transient },
}

// newIn returns the change's findings that match none of the base's. Each finding of the base matches one at most.
func newIn(pass *judge.Pass, before, now []lint.Finding) []lint.Finding {
	if len(before) == 0 || len(now) == 0 {
		return now
	}
	old, current := newSide(pass, pass.Before), newSide(pass, pass.After)
	was, is := old.sightings(before, renamedFunctions(old, current)), current.sightings(now, nil)
	fresh := slices.Clone(now)
	for _, likeness := range likenesses {
		left := map[key][]int{}
		for i, s := range was {
			if k, applies := likeness(s); applies {
				left[k] = append(left[k], i)
			}
		}
		taken, unmatched := make([]bool, len(was)), 0
		for i, s := range is {
			if k, applies := likeness(s); applies && len(left[k]) > 0 {
				taken[left[k][0]], left[k] = true, left[k][1:]
				continue
			}
			is[unmatched], fresh[unmatched] = s, fresh[i]
			unmatched++
		}
		is, fresh, was = is[:unmatched], fresh[:unmatched], without(was, taken)
	}
	return fresh
}

func without(sightings []sighting, taken []bool) (rest []sighting) {
	for i, s := range sightings {
		if !taken[i] {
			rest = append(rest, s)
		}
	}
	return rest
}

// sightings words findings as they would read after some functions were renamed.
func (s *side) sightings(findings []lint.Finding, renames map[string]string) []sighting {
	renamed := func(text string) string {
		if len(renames) == 0 {
			return text
		}
		return word.ReplaceAllStringFunc(text, func(name string) string { return cmp.Or(renames[name], name) })
	}
	all := make([]sighting, len(findings))
	for i, f := range findings {
		all[i] = sighting{file: f.Path, message: figures.ReplaceAllString(renamed(strings.ReplaceAll(f.Message, f.Path, "")), "")}
		if !s.Touches(f.Path) {
			continue
		}
		source := s.source(f.Path)
		line := func(number int) string { return layout.ReplaceAllString(renamed(source.line(number)), "") }
		all[i].code, all[i].around = line(f.Line), line(f.Line-1)+"\n"+line(f.Line)+"\n"+line(f.Line+1)
		all[i].function = renamed(source.functionAt(f.Line))
		all[i].transient = s.Before[f.Path].Blob == "" || s.After[f.Path].Blob == ""
	}
	return all
}
