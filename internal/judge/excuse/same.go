package excuse

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"proofmill/internal/git"
	"proofmill/internal/lang/testresult"
)

// sameWay reports whether a test failed on the base and now with the same error, at the same line.
func (j *judgement) sameWay(before, now testresult.Test) bool {
	if now.Kind == testresult.Step || now.Kind == testresult.Opaque {
		return before.Cause == now.Cause && saysNothingNew(before, now)
	}
	return j.samePlace(before, now) && slices.Equal(before.Steady(), now.Steady())
}

// samePlace is sameWay, but lets the values in the error differ.
func (j *judgement) samePlace(before, now testresult.Test) bool {
	return before.Cause == now.Cause && j.failingLine(before, j.Before) == j.failingLine(now, j.files)
}

// sameButForNoise compares only the words on which two failures of the base agree.
func (j *judgement) sameButForNoise(first, second, now testresult.Test) bool {
	a, b, c := words(first), words(second), words(now)
	switch {
	case !j.samePlace(first, now) || !j.samePlace(second, now):
		return false
	case len(a) != len(b):
		return true
	case len(a) != len(c):
		return false
	}
	for i := range a {
		if a[i] == b[i] && a[i] != c[i] {
			return false
		}
	}
	return true
}

func words(test testresult.Test) []string { return strings.Fields(strings.Join(test.Steady(), " ")) }

// saysNothingNew lets a command such as a type check report fewer errors, and count them.
func saysNothingNew(before, now testresult.Test) bool {
	withoutCounts := func(line string) string {
		return strings.Join(strings.FieldsFunc(strings.ReplaceAll(line, "s ", " "), unicode.IsDigit), "#")
	}
	said := map[string]int{}
	for _, line := range before.Steady() {
		said[withoutCounts(line)]++
	}
	for _, line := range now.Steady() {
		said[withoutCounts(line)]--
		if said[withoutCounts(line)] < 0 {
			return false
		}
	}
	return true
}

// failingLine is the text of the first line of a test's own file that its failure names. Its number may have moved.
func (j *judgement) failingLine(test testresult.Test, files map[string]git.Entry) string {
	if !test.Real() || test.File == "" {
		return ""
	}
	_, after, _ := strings.Cut(test.Output, path.Base(test.File)+":")
	digits := len(after) - len(strings.TrimLeftFunc(after, unicode.IsDigit))
	number, err := strconv.Atoi(after[:digits])
	lines := strings.Split(j.Text(files[test.File]), "\n")
	if err != nil || number < 1 || number > len(lines) {
		return ""
	}
	return strings.TrimSpace(lines[number-1])
}
