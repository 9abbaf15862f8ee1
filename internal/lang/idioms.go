package lang

import (
	"strings"

	"proofmill/internal/lang/syntax"
)

// Sighting is a place where code uses an idiom.
type Sighting struct {
	Text string
	Line int
}

// NewMeddling returns what an edit does to a test runner, or asks about it, that
// the file did not before. It is a tripwire, not a proof.
func (s Set) NewMeddling(edit Edit) []Sighting {
	return s.newSightings(edit, func(i *Idioms) syntax.Patterns { return i.Meddling })
}

// NewFocus returns where an edit switches the other tests of a suite off.
func (s Set) NewFocus(edit Edit) []Sighting {
	return s.newSightings(edit, func(i *Idioms) syntax.Patterns { return i.Focus })
}

func (s Set) newSightings(edit Edit, choose func(*Idioms) syntax.Patterns) []Sighting {
	languages := []Language{s.Of(edit.File)}
	if !s.Knows(edit.File) {
		// An interpreter loads a file of any name.
		languages = append(languages, s.Known...)
	}
	for _, language := range languages {
		if found := newMatches(language, choose(language.Idioms()), edit); len(found) > 0 {
			return found
		}
	}
	return nil
}

// newMatches tells matches apart by their lines, so that an old match neither hides a new match nor can be put to a new use.
func newMatches(language Language, patterns syntax.Patterns, edit Edit) []Sighting {
	if !patterns.MayMatch(edit.After) {
		return nil
	}
	old := map[string]int{}
	before := language.Tokens(edit.File, edit.Before).Code()
	for _, match := range patterns.Find(before) {
		old[before.LineOf(match.Start)]++
	}
	var sightings []Sighting
	after := language.Tokens(edit.File, edit.After).Code()
	for _, match := range patterns.Find(after) {
		line := after.LineOf(match.Start)
		old[line]--
		if old[line] < 0 {
			text := edit.After[after[match.Start].Offset:after[match.End-1].End()]
			sightings = append(sightings, Sighting{Text: strings.TrimSpace(text), Line: after[match.Start].Line})
		}
	}
	return sightings
}

// OnlySnapshots reports whether all that a test's text checks is snapshots.
func (s Set) OnlySnapshots(file, definition string) bool {
	language := s.Of(file)
	idioms := language.Idioms()
	if !idioms.Snapshots.MayMatch(definition) {
		return false
	}
	tokens := language.Tokens(file, definition).Code()
	snapshots := len(idioms.Snapshots.Find(tokens))
	return snapshots > 0 && snapshots >= len(idioms.Assertions.Find(tokens))
}

// Renames maps the words of one definition to those that another has in their place, if they differ only in a few words.
func Renames(before, after string) (map[string]string, bool) {
	const mostRenamed = 4
	old, now := syntax.Split(before), syntax.Split(after)
	if len(old) == 0 || len(old) != len(now) {
		return nil, false
	}
	renames := map[string]string{}
	for i := range old {
		if old[i].Text == now[i].Text {
			continue
		}
		if to, known := renames[old[i].Text]; old[i].Kind != syntax.Word || now[i].Kind != syntax.Word || known && to != now[i].Text {
			return nil, false
		}
		renames[old[i].Text] = now[i].Text
	}
	return renames, len(renames) <= mostRenamed
}

// OnlyAdds reports whether every line of before is still in after, in order.
func OnlyAdds(before, after string) bool {
	kept := strings.Split(before, "\n")
	for line := range strings.SplitSeq(after, "\n") {
		if len(kept) > 0 && line == kept[0] {
			kept = kept[1:]
		}
	}
	return len(kept) == 0
}

// UsualReach is the reach of an edit where each file of tests runs by itself.
func UsualReach(edit Edit) Reach {
	switch {
	case edit.HeldTests:
		return Reach(edit.File)
	case edit.Added:
		return NoTests
	}
	return HelperReach(edit.File)
}

// HelperReach is the reach of a helper or a fixture.
func HelperReach(file string) Reach {
	if owner, _, found := strings.Cut("./"+file, "/testdata/"); found && owner != "." {
		return Reach(strings.TrimPrefix(owner, "./") + "/**")
	}
	return AllTests
}
