package cmake

import (
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/lang"
)

var (
	_ lang.Inliner = Language{}

	framework = regexp.MustCompile(`^(?:CTest|GoogleTest|GTest|Catch2?|doctest)$`)
	// aboutTests matches CMake's commands for tests, and a project's own, such as add_unit_test.
	aboutTests = regexp.MustCompile(`(?:^|_)g?test(?:s|ing)?(?:_|$)`)
)

func namesTest(word string) bool {
	return layout.Tests.Has(word) || isCode(word) && lang.TestFolderOf(word) != ""
}

// split parts the commands that build and register tests from the rest.
func split(text string) (tests, rest []command) {
	programs := map[string]bool{}
	for _, c := range parse(text) {
		first, isTest := c.argument(0), aboutTests.MatchString(c.name)
		switch {
		case c.name == "add_executable":
			isTest = slices.ContainsFunc(c.arguments, namesTest)
			programs[first] = isTest
		case strings.HasPrefix(c.name, "target_"), c.name == "set_target_properties", c.name == "add_dependencies":
			isTest = programs[first]
		case c.name == "include", c.name == "find_package":
			isTest = framework.MatchString(first)
		case c.name == "add_subdirectory":
			isTest = lang.TestFolderOf(first+"/"+cmakeLists) != ""
		case c.name == "set_property":
			isTest = first == "TEST"
		}
		if isTest {
			tests = append(tests, c)
		} else {
			rest = append(rest, c)
		}
	}
	return tests, rest
}

// Inline implements lang.Inliner. A new test does not run until a script names it, so those commands go with the tests.
func (Language) Inline(text string) (parts []lang.InlineTest) {
	tests, _ := split(text)
	line, counted := 1, 0
	for _, c := range tests {
		first := line + strings.Count(text[counted:c.start], "\n")
		line, counted = first+strings.Count(text[c.start:c.end], "\n"), c.end
		parts = append(parts, lang.InlineTest{Start: c.start, End: c.end, FirstLine: first, LastLine: line, Gist: c.form()})
	}
	return parts
}

// Graft implements lang.Inliner. Each command for tests goes before the next command that both versions have, and so stays in its block.
func (Language) Graft(code, tests string) string {
	own, kept := split(code)
	wanted, around := split(tests)
	if slices.EqualFunc(own, wanted, func(a, b command) bool { return a.form() == b.form() }) {
		return code
	}
	var text strings.Builder
	copied := 0
	graft := func(inCode, inTests int) {
		for ; len(own) > 0 && own[0].start < inCode; own = own[1:] {
			text.WriteString(code[copied:own[0].start])
			copied = own[0].end
		}
		text.WriteString(code[copied:inCode])
		copied = inCode
		for ; len(wanted) > 0 && wanted[0].start < inTests; wanted = wanted[1:] {
			text.WriteString("\n" + tests[wanted[0].start:wanted[0].end] + "\n")
		}
	}
	for _, pair := range common(kept, around) {
		graft(pair[0].start, pair[1].start)
	}
	graft(len(code), len(tests))
	return text.String()
}

// maxPairs bounds the work of aligning two versions. Past it, no commands are paired.
const maxPairs = 4 << 20

// common pairs the commands of a longest common subsequence.
func common(a, b []command) (pairs [][2]command) {
	if (len(a)+1)*(len(b)+1) > maxPairs {
		return nil
	}
	forms, lengths := make([]string, len(b)), make([][]int32, len(a)+1)
	for j, c := range b {
		forms[j] = c.form()
	}
	lengths[len(a)] = make([]int32, len(b)+1)
	for i, c := range slices.Backward(a) {
		lengths[i] = make([]int32, len(b)+1)
		form := c.form()
		for j := range slices.Backward(b) {
			if lengths[i][j] = max(lengths[i+1][j], lengths[i][j+1]); form == forms[j] {
				lengths[i][j] = lengths[i+1][j+1] + 1
			}
		}
	}
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i].form() == forms[j]:
			pairs = append(pairs, [2]command{a[i], b[j]})
			i, j = i+1, j+1
		case lengths[i+1][j] >= lengths[i][j+1]:
			i++
		default:
			j++
		}
	}
	return pairs
}
