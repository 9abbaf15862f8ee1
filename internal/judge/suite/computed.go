package suite

import (
	"regexp"

	"proofmill/internal/lang/testresult"
)

// numbered matches a word with a digit in it: a row's number, a time, an address or a random id.
// A hash code after an at sign may happen to have no digit, and a repeated name is numbered only from its second use on.
var numbered = regexp.MustCompile(`@[0-9a-f]+\b|[\pL\pN]*\pN[\pL\pN]*`)

var repeated = regexp.MustCompile(` ?#\d+$`)

// Shape is a test's file and its name without its numbers.
type Shape struct{ file, name string }

// ShapeOf is the same for a test before and after it is renumbered.
func ShapeOf(test testresult.Test) Shape {
	return Shape{test.File, numbered.ReplaceAllString(repeated.ReplaceAllString(test.Name(), ""), "#")}
}

// IsComputed reports whether the base's file does not write a test's name out.
func (s *Suite) IsComputed(test testresult.Test) bool {
	return !s.Outline(s.Before[test.File]).Names(test)
}

// MayBeRenumbered reports whether a test of the base has a computed name, which can differ though its code is as it was.
func (s *Suite) MayBeRenumbered(test testresult.Test) bool {
	return s.IsComputed(test) && s.Unchanged(test)
}
