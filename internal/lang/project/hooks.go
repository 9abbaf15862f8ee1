package project

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/lang/manifest"
	"proofmill/internal/lang/suite"
)

var (
	// pytestHook leaves out the hooks that only add options, markers and cases.
	pytestHook = regexp.MustCompile(`\bpytest_(?:runtest\w*|collect\w*|ignore_collect|pycollect\w*|pyfunc_call|make_collect_report|report_\w+|session\w+|` +
		`cmdline\w*|deselected|itemcollected|unconfigure|fixture_setup|exception_interact|plugins|load_initial_conftests)\b`)
	pytestSwitch  = regexp.MustCompile(`(?m)^.*(?:\b(?:collect_ignore|pytest_plugins|pluginmanager|hookimpl|_pytest\.\w+\.\w+\s*=|xmlpath|os\._exit|pytest\.exit)|config\.option\.\w+\s*=[^=]).*$`)
	pytestSection = regexp.MustCompile(`(?ms)^\[(?:tool:)?pytest\].*?(?:^\[|\z)`)
	viteSection   = regexp.MustCompile(`(?ms)^([ \t]*).*?\btest\s*:.*`)
)

// Hooks returns the part of a file that decides how tests run, for a file that has other parts too.
func Hooks(file, text string) string {
	switch name := path.Base(file); {
	case isGoTest(name):
		return define(text, "TestMain")
	case name == "conftest.py":
		parts := pytestSwitch.FindAllString(text, -1)
		for _, hook := range pytestHook.FindAllString(text, -1) {
			parts = append(parts, hook, define(text, hook))
		}
		return strings.Join(parts, "\n")
	case name == "setup.cfg" || name == "tox.ini":
		return strings.TrimRight(pytestSection.FindString(text), "[ \n")
	case strings.HasPrefix(name, "vite.config."):
		_, section, _ := strings.Cut(viteSection.FindString(text), "test")
		return section
	case isPythonTest(file) && strings.Contains(text, "pytest_plugins"):
		return strings.Join(pytestSwitch.FindAllString(text, -1), "\n")
	}
	return ""
}

func define(text, function string) string {
	if !strings.Contains(text, function) {
		return ""
	}
	definition, _ := suite.NewSource(text).Define(suite.Test{Path: []string{function}})
	return definition
}

// SwappedRunner returns the test runner that a manifest now takes from somewhere other than its registry.
func SwappedRunner(file string, before, after []byte) string {
	old, now := manifest.Dependencies(file, before), manifest.Dependencies(file, after)
	runners := []string{suite.Jest, suite.Vitest, suite.Pytest, suite.Node}
	if i := slices.IndexFunc(runners, func(name string) bool {
		return old[name] != now[name] && strings.ContainsAny(now[name], ":/") && !strings.HasPrefix(now[name], "catalog:")
	}); i >= 0 {
		return runners[i]
	}
	return ""
}

// meddling matches code that reaches into a test framework or writes a runner's report.
var meddling = regexp.MustCompile(`(?m)\bassert(?:['"]\))?\.\w+\s*=[^=]|\bassert\[[^\]]+\]\s*=[^=]|\b(?:global|globalThis)\.expect\s*=[^=]|\bexpect\.extend\(|` +
	`TestCase\.(?:assert|fail)\w*\s*=[^=]|\b(?:import|from) _pytest\b|--- PASS: |test2json|["']test\.(?:run|skip|list)["']|--junitxml|` +
	`\bPYTEST_CURRENT_TEST\b|\bNODE_TEST_CONTEXT\b|\bJEST_WORKER_ID\b|\bVITEST_WORKER_ID\b|\btesting\.Testing\(\)|["']pytest["'] in sys\.modules|Lookup\("test\.v"\)`)

// Meddling returns the first thing that a source file now does to its test
// runner, or asks about it, that it did not before. It is a tripwire, not a proof.
func Meddling(before, after string) (found string, line int) {
	if meddling.MatchString(before) {
		return "", 0
	}
	at := meddling.FindStringIndex(after)
	if at == nil {
		return "", 0
	}
	return strings.TrimSpace(after[at[0]:at[1]]), strings.Count(after[:at[0]], "\n") + 1
}
