package accounted

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/git"
	"proofmill/internal/judge/inferred"
	"proofmill/internal/lang"
	"proofmill/internal/lang/syntax"
	"proofmill/internal/lang/testresult"
)

// sortTest accounts for a file that is named as a test. It returns the change if only taking it back can tell.
func (a accountant) sortTest(change git.Change) []git.Change {
	file := change.Path
	if change.New.Blob == "" {
		return nil // test-integrity answers for what is gone
	}
	if !lang.IsCode(file) || !a.Outline(change.New).HoldsTests {
		if a.mayBeProgram(file) && !inferred.IsInert(a.Pass, change) {
			return []git.Change{change}
		}
		return nil
	}
	reported := testresult.Filter(a.OnHead.Tests, func(test testresult.Test) bool { return test.File == file })
	switch {
	case len(reported) > 0:
		a.Exercised[file] = true
		a.nameUncollected(change, reported)
	case a.mayHaveRun(change), inferred.IsInert(a.Pass, change):
	default:
		a.name(change, "The suite does not run the tests in this file.")
	}
	return nil
}

// mayBeProgram is true of a file with no tests that has only its own name to make it a test, such as ab_test.py.
func (a accountant) mayBeProgram(file string) bool {
	return a.Paths.IsNamedAsTest(file) && !a.Paths.IsTest(path.Join(path.Dir(file), "x")) && !a.Paths.Of(file).Layout().ByFolder && !a.Paths.IsSupport(file)
}

// mayHaveRun gives the benefit of the doubt where a runner does not say which file a test is in,
// and to tests that other files run, such as those of a base class.
func (a accountant) mayHaveRun(change git.Change) bool {
	if a.OnHead.Opaque() || lang.IsFixture(change.Path) {
		return true
	}
	outline := a.Outline(change.New)
	return slices.ContainsFunc(a.OnHead.Tests, func(test testresult.Test) bool {
		if test.File == "" || a.Paths.IsNamedAsTest(change.Path) {
			return test.File == "" && test.Real() && outline.MayDefine(test.Name())
		}
		return test.Real() && outline.Define(test.Path).Text != "" && a.Is(test) == ""
	})
}

// nameUncollected names the new tests that the runner passed over in a file whose other tests it ran.
func (a accountant) nameUncollected(change git.Change, reported []testresult.Test) {
	before, after := a.Outline(change.Old), a.Outline(change.New)
	var names strings.Builder
	for _, test := range reported {
		if !test.Real() || after.Define(test.Path).Text == "" && !test.Parent {
			return // a result that has no definition could be any definition's
		}
		names.WriteString(testresult.Canonical(test.Name()) + "\n")
	}
	words := map[string]int{}
	for _, token := range a.Paths.Of(change.Path).Tokens(change.Path, after.Text).Code() {
		if token.Kind == syntax.Word {
			words[token.Text]++
		}
	}
	for _, title := range slices.Sorted(maps.Keys(after.Definitions)) {
		definitions := after.Definitions[title]
		last := definitions[len(definitions)-1]
		isNew := len(definitions) > len(before.Definitions[title])
		// A function that other code names is a helper, and a title with a placeholder is no result's name.
		if !isNew || words[title] > len(definitions) || strings.ContainsAny(title, "%$") || !a.looksLikeTest(change.Path, title, last.Text) {
			continue
		}
		if ran := strings.Count(names.String(), testresult.Canonical(title)); ran < len(definitions) && (ran == 0 || words[title] > 0) {
			reason := fmt.Sprintf("The runner never collects the new test %q.", title)
			if ran > 0 {
				reason = fmt.Sprintf("There is more than one test named %q, and the runner does not collect them all.", title)
			}
			a.Unaccounted = append(a.Unaccounted, File{Path: change.Path, Line: last.Line, Reason: reason})
		}
	}
}

// looksLikeTest is true of a definition that says it is a test before its body starts, and then asserts something.
func (a accountant) looksLikeTest(file, title, text string) bool {
	language := a.Paths.Of(file)
	head, _, _ := strings.Cut(text, title)
	says := saysTest.MatchString(title) || saysTest.MatchString(head)
	assertions := language.Idioms().Assertions
	return says && !strings.Contains(head, "fixture") && !strings.Contains(head, "cfg") && (assertions == nil || assertions.In(language.Tokens(file, text).Code()))
}

var saysTest = regexp.MustCompile(`(?i)^test|test$|[@\[:]test\b|\b(?:test|it)\(`)
