package proof

import (
	"slices"
	"strings"

	"proofmill/internal/judge/suite"
)

// DocsNeedNoTest is why a change of docs alone has no red test.
const DocsNeedNoTest = "A change of docs alone needs no red test."

// NothingToSeeYet says why no test is expected before the change is built. The real diff decides later whether that was right.
func NothingToSeeYet(s *suite.Suite) string {
	docs := func(pattern string) bool { return s.Paths.IsDoc(pattern) || s.Paths.IsDoc(pattern+".md") }
	plainlySource := func(pattern string) bool {
		folder := strings.HasSuffix(pattern, "*") || strings.HasSuffix(pattern, "/") || pattern == "docs"
		return !folder && s.Paths.IsSource(pattern)
	}
	switch {
	case s.NamesNoTests():
		return suite.ExitStatusOnly
	case len(s.Files) == 0 && slices.ContainsFunc(s.Expect.Writes, docs) && !slices.ContainsFunc(s.Expect.Writes, plainlySource):
		return DocsNeedNoTest
	}
	return ""
}
