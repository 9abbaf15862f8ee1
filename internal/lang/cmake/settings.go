package cmake

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/lang"
)

var (
	// verdictProperty matches the properties of a test that decide whether it runs, and what counts as a pass.
	verdictProperty = regexp.MustCompile(`\x00(?:WILL_FAIL|DISABLED|SKIP_RETURN_CODE|(?:PASS|FAIL|SKIP)_REGULAR_EXPRESSION|TEST_FILTER|TEST_SPEC|EXTRA_ARGS|ENVIRONMENT\w*)\x00`)
	// overAllTests matches what switches assertions off, or comes between CTest and every test.
	overAllTests = regexp.MustCompile(`NDEBUG|CROSSCOMPILING_EMULATOR|TEST_LAUNCHER|TEST_INCLUDE_FILE|CTEST_CUSTOM_|CTest(?:Testfile|Custom)|^set\x00CMAKE_BUILD_TYPE\x00|` +
		`^(?:function|macro)\x00(?i:add_test|\w+_discover_tests)\b`)
)

// registers returns the name of the test that a command adds, or "".
func (c command) registers() string {
	if c.name != "add_test" {
		return ""
	}
	if c.argument(0) == "NAME" {
		return c.argument(1)
	}
	return c.argument(0)
}

// subjects lists the tests whose verdict a command bends, or the program whose tests those are.
func (c command) subjects() []string {
	until := func(keyword string) []string { return c.arguments[:max(slices.Index(c.arguments, keyword), 0)] }
	switch {
	case !verdictProperty.MatchString(c.form()):
	case c.name == "set_tests_properties":
		return until("PROPERTIES")
	case c.name == "set_property" && c.argument(0) == "TEST":
		return slices.DeleteFunc(slices.Clone(until("PROPERTY")), func(word string) bool { return word == "TEST" || word == "APPEND" })
	case c.discoversTests():
		return []string{c.argument(0)}
	}
	return nil
}

// version is a file on one side of an edit.
type version struct {
	text     string
	commands []command
	forms    map[string]bool
	// tests has the command that adds each test, or each program's tests.
	tests map[string]command
}

func readVersion(text string) version {
	v := version{text: text, commands: parse(text), forms: map[string]bool{}, tests: map[string]command{}}
	for _, c := range v.commands {
		v.forms[c.form()] = true
		if key := c.key(); key != "" {
			v.tests[key] = c
		}
	}
	return v
}

func (c command) key() string {
	if c.discoversTests() {
		return c.argument(0)
	}
	return c.registers()
}

func (v version) has(test string) bool { return v.tests[test].name != "" }

func (v version) textOf(c command) string { return v.text[c.start:c.end] }

// KeepSettings implements lang.Settings. A change may add programs and tests, and give its new tests any property.
// How an old test is started, and what counts as its pass, stay as they were.
func (Language) KeepSettings(edit lang.Edit) lang.Kept {
	old, now := readVersion(edit.Before), readVersion(edit.After)
	isOld := func(test string) bool { return old.has(test) || !now.has(test) }
	var kept lang.Kept
	var content strings.Builder
	copied := 0
	for _, c := range now.commands {
		restored := ""
		switch was := old.tests[c.key()]; {
		case old.forms[c.form()]:
			continue
		case was.name != "" && !now.forms[was.form()] && (c.name == "add_test" || len(c.subjects())+len(was.subjects()) > 0):
			restored = old.textOf(was)
		case !slices.ContainsFunc(c.subjects(), isOld) && !overAllTests.MatchString(c.form()):
			continue
		}
		kept.Keys = append(kept.Keys, c.summary())
		content.WriteString(edit.After[copied:c.start] + restored)
		copied = c.end
	}
	content.WriteString(edit.After[copied:])
	for _, c := range old.commands {
		if !now.forms[c.form()] && !c.discoversTests() && slices.ContainsFunc(c.subjects(), now.has) {
			kept.Keys = append(kept.Keys, c.summary())
			content.WriteString("\n" + old.textOf(c) + "\n")
		}
	}
	slices.Sort(kept.Keys)
	kept.Content, kept.Keys = content.String(), slices.Compact(kept.Keys)
	return kept
}

func (c command) summary() string { return c.name + "(" + cmp.Or(c.key(), c.argument(0)) + " …)" }
