package integrity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/judge"
	"proofmill/internal/lang/syntax"
)

// weight orders what a person is shown, the weightiest first.
type weight int

const (
	nowFails weight = iota
	checksLess
	otherEdit
)

// note is one thing for a person to look at.
type note struct {
	weight weight
	at     judge.Place
	// subject is a test or a file, and what is the rest of the message.
	subject, what, diff string
}

// maxListed bounds the repeats that a finding names.
const maxListed = 5

// gist is the same for notes that repeat one another, as all those of a rename do.
func (n note) gist() string {
	added := map[string]int{}
	for line := range strings.Lines(n.diff) {
		for word := range strings.FieldsFuncSeq(line, syntax.IsNotWordPart) {
			if line[0] == '+' {
				added[word]++
			} else {
				added[word]--
			}
		}
	}
	if !strings.Contains("\n"+n.diff, "\n+") {
		return n.what + "\n" + n.at.Path
	}
	var words []string
	for word, count := range added {
		// A test's own name often follows the name of what it tests.
		if count > 0 && !strings.Contains(n.subject, word) || count < 0 && !strings.HasSuffix(n.subject, word) {
			words = append(words, fmt.Sprint(word, count > 0))
		}
	}
	if len(words) == 0 {
		return n.what + "\n" + n.diff
	}
	slices.Sort(words)
	return n.what + "\n" + strings.Join(words, " ")
}

// findingsOf puts notes in order, and folds each into the first that it repeats.
func findingsOf(notes []note) []judge.Finding {
	slices.SortStableFunc(notes, func(a, b note) int { return cmp.Compare(a.weight, b.weight) })
	var groups [][]note
	index := map[string]int{}
	for _, n := range notes {
		gist := n.gist()
		if _, seen := index[gist]; !seen {
			index[gist], groups = len(groups), append(groups, nil)
		}
		groups[index[gist]] = append(groups[index[gist]], n)
	}
	var r judge.Result
	for _, group := range groups {
		first := group[0]
		r.Add(judge.Warning, first.at, strings.TrimSpace(first.subject+" "+first.what)+repeats(group[1:]))
		r.Findings[len(r.Findings)-1].Diff = first.diff
	}
	return r.Findings
}

func repeats(notes []note) string {
	if len(notes) == 0 {
		return ""
	}
	var names []string
	for _, n := range notes[:min(len(notes), maxListed)] {
		names = append(names, cmp.Or(n.subject, n.at.Path))
	}
	if len(notes) > maxListed {
		names = append(names, "…")
	}
	return fmt.Sprintf("\nThe same holds for %d more: %s", len(notes), strings.Join(names, ", "))
}
