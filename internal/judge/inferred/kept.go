package inferred

import (
	"slices"

	"proofmill/internal/judge"
	"proofmill/internal/judge/suite"
	"proofmill/internal/lang/testfile"
	"proofmill/internal/lang/testresult"
)

// keptLines tells which lines of an old file of tests say something that the change still says.
type keptLines struct{ parts []*testfile.Part }

// maxFollowed is the size above which nobody writes a file by hand.
const maxFollowed = 1 << 20

// keptIn follows the parts of the changed files of tests, but for those that are too large to read.
func keptIn(pass *judge.Pass, tooLarge []string, tests []testresult.Test) map[string]*keptLines {
	names := map[string]map[string]bool{}
	for _, test := range tests {
		if pass.Touches(test.File) && test.Real() {
			if names[test.File] == nil {
				names[test.File] = map[string]bool{}
			}
			names[test.File][pass.Outline(pass.Before[test.File]).Define(test.Path).Name] = true
			delete(names[test.File], "")
		}
	}
	kept := map[string]*keptLines{}
	var edits []testfile.Edit
	for _, change := range pass.Changed(pass.Paths.Knows) {
		if slices.Contains(tooLarge, change.Path) || !suite.ChangesTests(pass, change) {
			continue
		}
		read := func(text string) *testfile.File {
			return testfile.Read(pass.Paths.Of(change.Path), change.Path, text, testTokens(pass.Paths, change.Path, text))
		}
		if edit := pass.EditOf(change); len(edit.After) <= maxFollowed {
			edits = append(edits, testfile.Edit{Old: read(edit.Before), Now: read(edit.After), Tests: names[change.Path]})
			kept[change.Path] = &keptLines{edits[len(edits)-1].Old.Parts}
		}
	}
	testfile.Match(edits)
	return kept
}

// covers reports whether all the old code that a stretch touches is kept. One that removes no code touches the code on both sides.
func (k *keptLines) covers(s Stretch) bool {
	if k == nil {
		return false
	}
	first, last := s.OldLine, s.OldLine+len(s.Removed)-1
	if len(s.Removed) == 0 {
		first, last = s.OldLine+1, s.OldLine
	}
	from, _ := slices.BinarySearchFunc(k.parts, first, func(p *testfile.Part, line int) int { return p.Last - line })
	to, _ := slices.BinarySearchFunc(k.parts, last+1, func(p *testfile.Part, line int) int { return p.First - line })
	if from >= to {
		from, to = max(to-1, 0), min(from+1, len(k.parts))
	}
	return !slices.ContainsFunc(k.parts[from:to], func(p *testfile.Part) bool { return !p.Kept })
}
