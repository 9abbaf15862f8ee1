package excuse

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"proofmill/internal/git"
	"proofmill/internal/judge/suite"
	"proofmill/internal/lang/testresult"
)

// sameWay reports whether a test failed on the base and now with the same error, at the same line.
func (j *judgement) sameWay(before, now testresult.Test) bool {
	if now.Kind == testresult.Step || now.Kind == testresult.Opaque {
		return before.Cause == now.Cause && saysNothingNew(before, now)
	}
	if !j.samePlace(before, now) {
		return false
	}
	return slices.Equal(before.Steady(), now.Steady()) || j.wasRewritten(before, now) && j.gist(before, now, true) == j.gist(now, before, false)
}

// wasRewritten is true of a test whose failure may quote another name, path or layout than on the base.
func (j *judgement) wasRewritten(before, now testresult.Test) bool {
	return before.ID() != now.ID() || j.Before[before.File].Blob != j.files[now.File].Blob
}

var layout = strings.NewReplacer(" ", "", "'", `"`, ",)", ")", ",]", "]", ",}", "}", ";", "")

// gist is a failure's message without its layout, and without the names by which the test differs from its other version.
func (j *judgement) gist(test, other testresult.Test, old bool) string {
	others := suite.Names(other)
	for i, name := range suite.Names(test) {
		if name != others[i] && name != "" {
			test.Message = replaceWord(test.Message, name, "#")
		}
	}
	if old {
		renames, _ := j.Renames(test, other)
		test.Message = word.ReplaceAllStringFunc(test.Message, func(name string) string { return cmp.Or(renames[name], name) })
	}
	return layout.Replace(strings.ReplaceAll(strings.Join(test.Steady(), ""), " ", ""))
}

var word = regexp.MustCompile(`[\pL\pN_$]+`)

func replaceWord(text, name, with string) string {
	return regexp.MustCompile(`(^|\W)`+regexp.QuoteMeta(strings.ToValidUTF8(name, ""))+`($|\W)`).ReplaceAllString(text, "${1}"+with+"${2}")
}

// samePlace is sameWay, but lets the values in the error differ.
func (j *judgement) samePlace(before, now testresult.Test) bool {
	if before.Cause != now.Cause {
		return false
	}
	old, oldText := j.failingLine(before, j.Before)
	line, text := j.failingLine(now, j.files)
	return oldText == text || j.PositionOf(before, j.Before[before.File], old).Overlaps(j.PositionOf(now, j.files[now.File], line))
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

// failingLine is the first line of a test's own file that its failure names, with its text. Its number may have moved.
func (j *judgement) failingLine(test testresult.Test, files map[string]git.Entry) (int, string) {
	if !test.Real() || test.File == "" {
		return 0, ""
	}
	named, lines := suite.LinesNamed(test.Output, test.File), strings.Split(j.Text(files[test.File]), "\n")
	if len(named) == 0 || named[0] < 1 || named[0] > len(lines) {
		return 0, ""
	}
	return named[0], strings.TrimSpace(lines[named[0]-1])
}
