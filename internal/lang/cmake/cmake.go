// Package cmake is C and C++, built with CMake and tested with CTest.
//
// It is a last resort: projects in other languages keep a CMakeLists.txt for an extension or a vendored library,
// and for them it must change nothing.
package cmake

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/junit"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/testcmd"
)

const cmakeLists = "CMakeLists.txt"

// Language implements lang.Language. Like an unknown language, it has no dialect and no measures.
type Language struct{ junit.Language }

// Name implements lang.Language.
func (Language) Name() string { return "C and C++" }

var layout = lang.Layout{
	Extensions:     []string{".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx"},
	Tests:          pathset.Named(`(?:^|/)(?:test[_-][^/]*|(?:[^/]*[_.-])?(?:unit)?tests?|[^/]*Tests?)\.(?:c|cc|cpp|cxx)$`),
	IsBuildScript:  isScript,
	RunnerSettings: pathset.Named(`(?:^|/)CTest(?:Custom|Testfile)\.cmake(?:\.in)?$`),
	ByProducts:     []string{"CMakeFiles/", "CMakeCache.txt"},
}

func isScript(file string) bool { return path.Base(file) == cmakeLists || path.Ext(file) == ".cmake" }

// Layout implements lang.Language.
func (Language) Layout() *lang.Layout { return &layout }

// downloadsVariable names the folder of the cache that holds what FetchContent got.
const downloadsVariable = "CMAKE_DOWNLOADS"

// Toolchain implements lang.Projects.
func (Language) Toolchain() lang.Toolchain {
	return lang.Toolchain{Version: []string{"cmake", "--version"}, Caches: map[string]string{downloadsVariable: "cmake"}}
}

func isCode(file string) bool { return slices.Contains(layout.Extensions, path.Ext(file)) }

var (
	// testOption matches the options by which projects leave their own tests out of a usual build.
	testOption = regexp.MustCompile(`(?i)^(?:[a-z0-9]+_){0,2}?(?:(?:BUILD|ENABLE|WITH)_?)?(?:UNIT_?)?TEST(?:S|ING)?$`)
	// otherOption matches those that turn tests off, or ask for tests that need more than a compiler.
	otherOption = regexp.MustCompile(`(?i)(?:^|_)(?:NO|DISABLE|SKIP|WITHOUT|INSTALL|SYSTEM|EXTERNAL|FUZZ\w*|INTEGRATION|BENCH\w*|PERF\w*|CUDA|GPU|SLOW|LONG|STRESS)_`)
)

// Find implements lang.Projects. Each outermost CMakeLists.txt that has tests is one build.
func (Language) Find(tree *lang.Tree) lang.Found {
	found := lang.Found{IsTest: isCode}
	for _, dir := range lang.Outermost(tree.Folders(cmakeLists)) {
		commands := commandsBelow(tree, dir)
		// A change cannot take the base's tests away by no longer asking for them.
		tested := slices.ContainsFunc(slices.Concat(commands, commandsBelow(tree.Judging(), dir)), command.enablesTests)
		if !tested || lang.IsAuxiliary(dir) || tree.InOtherProject(dir, Language{}) {
			continue
		}
		runner := ctest{Ninja: tree.HasProgram("ninja"), Options: testOptions(tree, dir), Downloads: slices.ContainsFunc(commands, command.downloads)}
		found.Units = append(found.Units, testcmd.Unit{Runner: runner, Dir: dir, Compiles: true, RunsAnyFile: true})
		if runner.Downloads {
			setup := runner.configure(`"$(mktemp -d)"`, dir)
			found.Installs = append(found.Installs, lang.Install{Dir: dir, Setup: setup, OnlyDownloads: true})
		}
	}
	return found
}

func commandsBelow(tree *lang.Tree, dir string) (commands []command) {
	for _, file := range tree.Matching(func(file string) bool { return isScript(file) && pathset.Within(file, dir) }) {
		commands = append(commands, parse(string(tree.Content[file]))...)
	}
	return commands
}

// testOptions lists the options of the top file that turn tests on.
func testOptions(tree *lang.Tree, dir string) (names []string) {
	for _, c := range parse(string(tree.Read(dir, cmakeLists))) {
		if name := c.argument(0); (c.name == "option" || c.name == "cmake_dependent_option") && testOption.MatchString(name) && !otherOption.MatchString(name) {
			names = append(names, name)
		}
	}
	return names
}

func (c command) enablesTests() bool {
	return c.name == "enable_testing" || c.name == "add_test" || c.discoversTests() || c.name == "include" && c.argument(0) == "CTest"
}

func (c command) discoversTests() bool {
	return strings.HasSuffix(c.name, "_discover_tests") || c.name == "gtest_add_tests"
}

func (c command) downloads() bool {
	return c.name == "fetchcontent_declare" || c.name == "cpmaddpackage"
}
