package convention

import (
	"regexp"
	"slices"
	"strings"
)

// Facts are what code has checked of a change.
type Facts struct {
	// Passed names the gates that passed.
	Passed                               []string
	TestsPass, TestsAdded                bool
	SignedOff, Conventional, HasFragment bool
}

var (
	// box takes in the lines that continue its item, as they are part of the claim.
	box  = regexp.MustCompile(`(?m)^([ \t>]*(?:[-*+]|\d+[.)]) +)\[[ xX]\]((?: .*)?(?:\n[ \t]*[^\s\d*+>-].*)*)`)
	link = regexp.MustCompile(`\]\([^)]*\)`)
	word = regexp.MustCompile(`[\p{L}\p{N}]+`)

	// A box is ticked only if each of its words is known, so that a box which claims anything more stays empty.
	fillers = strings.Fields(`i ve have has my the a an all and is are was were been this these it its of to for in with that
		change changes code pr pull request commit commits message messages title check checks unit existing locally
		entry fragment file specification format prove fix or feature works effective`)
	adding = strings.Fields("add adds added new include includes included written")
	verbs  = slices.Concat(adding, strings.Fields("pass passes passed passing run ran clean signed follow follows use uses updated"))
)

// HasBoxes reports whether the section is a checklist.
func (s Section) HasBoxes() bool { return box.MatchString(s.Body) }

func (f Facts) tick(text string) string {
	return box.ReplaceAllStringFunc(text, func(item string) string {
		parts := box.FindStringSubmatch(item)
		if f.bearOut(parts[2]) {
			return parts[1] + "[x]" + parts[2]
		}
		return parts[1] + "[ ]" + parts[2]
	})
}

func (f Facts) bearOut(claim string) bool {
	words := word.FindAllString(strings.ToLower(link.ReplaceAllString(claim, "")), -1)
	says := func(some []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(some, word) })
	}
	holds := f.subjects(says(adding) || says([]string{"updated", "prove"}))
	named := false
	for _, word := range words {
		known, isSubject := holds[word]
		if !known && (isSubject || !slices.Contains(fillers, word) && !slices.Contains(verbs, word)) {
			return false
		}
		named = named || known
	}
	return named && says(verbs)
}

// subjects says, for each word that names something checkable, whether it holds.
func (f Facts) subjects(ofNewTests bool) map[string]bool {
	tests := f.TestsPass && (f.TestsAdded || !ofNewTests)
	holds := map[string]bool{}
	for _, gate := range f.Passed {
		for _, part := range word.FindAllString(strings.ToLower(gate), -1) {
			holds[part] = !ofNewTests // that a check passes does not show that anything was added to it
		}
	}
	for _, subject := range []struct {
		words string
		holds bool
	}{
		{"test tests", tests}, {"signed off dco", f.SignedOff}, {"conventional", f.Conventional}, {"changelog news changeset", f.HasFragment},
	} {
		for name := range strings.FieldsSeq(subject.words) {
			holds[name] = subject.holds
		}
	}
	return holds
}
