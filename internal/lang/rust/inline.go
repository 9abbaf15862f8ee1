package rust

import (
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/alter"
)

var _ lang.Inliner = Language{}

// Inline implements lang.Inliner.
func (Language) Inline(text string) []lang.InlineTest {
	var tests []lang.InlineTest
	line, counted := 1, 0
	for _, p := range readItems(text).parts {
		if p.gist == "" || p.start < counted {
			continue
		}
		line, counted = line+strings.Count(text[counted:p.start], "\n"), p.start
		last := line + strings.Count(text[p.start:p.end], "\n")
		tests = append(tests, lang.InlineTest{Start: p.start, End: p.end, FirstLine: line, LastLine: last, Example: p.doc, Gist: p.gist})
	}
	return tests
}

// Graft implements lang.Inliner. The examples of an item that only one version has stay with that item.
func (Language) Graft(code, tests string) string {
	onto, from := readItems(code), readItems(tests)
	theirs := map[string]part{}
	for _, p := range from.parts {
		theirs[p.key] = p
	}
	var edits []alter.Splice
	for _, own := range onto.parts {
		other, shared := theirs[own.key]
		delete(theirs, own.key)
		if own.gist == other.gist || own.doc && !shared {
			continue
		}
		text := tests[other.start:other.end]
		if own.start == own.end {
			text += "\n"
		}
		edits = append(edits, alter.Splice{Start: own.start, End: own.end, With: text})
	}
	for _, p := range from.parts {
		end, placed := onto.ends[p.within]
		if _, unused := theirs[p.key]; unused && placed && !p.doc {
			edits = append(edits, alter.Splice{Start: end, End: end, With: "\n" + tests[p.start:p.end] + "\n"})
		}
	}
	return alter.Apply(code, edits)
}
