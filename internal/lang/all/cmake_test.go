package all_test

import (
	"maps"
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/lang"
)

const withCTest = "project(a C)\nenable_testing()\nadd_test(NAME a COMMAND a)"

func cmakeProject(more files) files {
	all := files{"CMakeLists.txt": withCTest, "a.c": "", "tests/a_test.c": ""}
	maps.Copy(all, more)
	return all
}

func TestCMakeCountsOnlyWhereNoOtherLanguageDoes(t *testing.T) {
	for name, tc := range map[string]struct {
		files files
		run   string
		want  bool
	}{
		"alone":                      {files: cmakeProject(nil), want: true},
		"with a site for its docs":   {files: cmakeProject(files{"site/package.json": withJest, "requirements.txt": "sphinx"}), want: true},
		"with no tests":              {files: cmakeProject(files{"CMakeLists.txt": "project(a C) # add_test(a)", "third_party/b/CMakeLists.txt": withCTest})},
		"a Python extension":         {files: cmakeProject(files{"pyproject.toml": "", "tests/test_a.py": ""})},
		"an extension with no tests": {files: cmakeProject(files{"setup.py": ""})},
		"a library in a Go module":   {files: files{"go.mod": "module m", "deps/b/CMakeLists.txt": withCTest, "deps/b/a.c": ""}},
		"a configured command":       {files: cmakeProject(nil), run: "make check"},
	} {
		p := tc.files.detect(&lang.Tree{Config: config.Config{Test: config.Test{Run: tc.run}}})
		paths := lang.Paths{Set: p.Languages()}
		if strings.Contains(p.TestCommand(), "ctest") != tc.want || paths.Knows("a.c") != tc.want || paths.MayInline("CMakeLists.txt") != tc.want {
			t.Errorf("%s: want CMake %v, got %q", name, tc.want, p.TestCommand())
		}
	}
}

func TestAChangeCannotDropCTestByAddingAnotherLanguage(t *testing.T) {
	base := cmakeProject(nil).detect(&lang.Tree{})
	head := cmakeProject(files{"pyproject.toml": "", "tests/test_a.py": "", "CMakeLists.txt": "project(a C)"}).detect(&lang.Tree{Base: base.Tree})
	if !strings.Contains(head.TestCommand(), "ctest") {
		t.Error(head.TestCommand())
	}
}
