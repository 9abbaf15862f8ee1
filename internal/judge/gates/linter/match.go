package linter

import (
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/lang/lint"
)

// figures are the parts of a message that move with the code around it: places, counts and scores, as in "has 154 occurrences".
var figures = regexp.MustCompile(`\b\d+(?:[:.-]\d+)*\b`)

// newIn returns the change's findings that match none of the base's. Each finding of the base matches one at most:
// first a finding on a line of the same text, and otherwise a finding anywhere in the same file.
func newIn(pass *judge.Pass, before, now []lint.Finding) []lint.Finding {
	was, is := keysOf(pass, pass.Before, before), keysOf(pass, pass.After, now)
	matched := make([]bool, len(now))
	for range 2 {
		left := map[key]int{}
		for _, k := range was {
			left[k]++
		}
		for i, k := range is {
			if !matched[i] && left[k] > 0 {
				matched[i] = true
				left[k]--
			}
			is[i].code = ""
		}
		was = nil
		for k, count := range left {
			was = append(was, slices.Repeat([]key{{file: k.file, message: k.message}}, count)...)
		}
	}
	var fresh []lint.Finding
	for i, f := range now {
		if !matched[i] {
			fresh = append(fresh, f)
		}
	}
	return fresh
}

// key is a finding without its line's number.
type key struct{ file, message, code string }

func keysOf(pass *judge.Pass, files map[string]git.Entry, findings []lint.Finding) []key {
	keys := make([]key, len(findings))
	lines := map[string][]string{}
	for i, f := range findings {
		keys[i] = key{file: f.Path, message: figures.ReplaceAllString(f.Message, "")}
		if !pass.Touches(f.Path) {
			continue
		}
		// A file that only one side has may have been renamed.
		if pass.Before[f.Path].Blob == "" || pass.After[f.Path].Blob == "" {
			keys[i].file = ""
		}
		if lines[f.Path] == nil {
			lines[f.Path] = strings.Split("\n"+pass.Text(files[f.Path]), "\n")
		}
		if f.Line < len(lines[f.Path]) {
			keys[i].code = strings.TrimSpace(lines[f.Path][f.Line])
		}
	}
	return keys
}
