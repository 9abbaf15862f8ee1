//go:build integration

package cmake_test

import (
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/testkit/judgetest"
	"proofmill/internal/testkit/testenv"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

func TestEachEndingOfARealTestIsTold(t *testing.T) {
	testenv.Need(t, "cmake")
	f := judgetest.Of(t, config.Config{}, judgetest.Files{
		"CMakeLists.txt": `cmake_minimum_required(VERSION 3.16)
project(calc C)
option(CALC_BUILD_TESTS "" OFF)
if(CALC_BUILD_TESTS)
  enable_testing()
  foreach(name unbuilt passes asserts exits crashes skips)
    add_executable(${name} tests/${name}.c)
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
  set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 77)
  add_test(NAME script COMMAND sh ${CMAKE_SOURCE_DIR}/tests/script.sh)
endif()
`,
		"tests/unbuilt.c": "int main(void) { return unknown; }\n",
		"tests/passes.c":  "int main(void) { return 0; }\n",
		"tests/asserts.c": "#include <assert.h>\nint main(void) { assert(1 == 2); }\n",
		"tests/exits.c":   "int main(void) { return 1; }\n",
		"tests/crashes.c": "#include <signal.h>\nint main(void) { raise(SIGSEGV); }\n",
		"tests/skips.c":   "int main(void) { return 77; }\n",
		"tests/script.sh": "true\n",
	})
	base, err := f.Workbench().Baseline(t.Context())
	f.Must(err)
	want := map[string]testresult.Test{
		"tests/unbuilt.c": {Status: testresult.Failed, Kind: testresult.Broken, Message: "tests/unbuilt.c:1"},
		"tests/passes.c":  {Status: testresult.Passed},
		"tests/asserts.c": {Status: testresult.Failed, Cause: testresult.Assertion, Message: "1 == 2"},
		"tests/exits.c":   {Status: testresult.Failed, Cause: testresult.Assertion},
		"tests/crashes.c": {Status: testresult.Failed, Cause: "a crash"},
		"tests/skips.c":   {Status: testresult.Skipped},
		"tests/script.sh": {Status: testresult.Passed},
	}
	if len(base.Tests) != len(want) || base.Incomplete != "" {
		t.Fatalf("%+v\n%s", base.Report, base.Output)
	}
	for _, got := range base.Tests {
		if w, known := want[got.File]; !known || got.Status != w.Status || got.Kind != w.Kind || got.Cause != w.Cause || !strings.Contains(got.Message, w.Message) {
			t.Errorf("%+v, want %+v", got, w)
		}
	}
}
