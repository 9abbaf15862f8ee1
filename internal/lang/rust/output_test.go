package rust

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/lang/testcmd"
)

func results(output string, exitCode int) (found []string) {
	job := cargo{}.Prepare(testcmd.Everything(), testcmd.Site{Dir: "."})
	for line := range strings.Lines(output) {
		job.Watch([]byte(line))
	}
	for _, t := range job.Read(exitCode).Tests {
		found = append(found, t.Name()+" "+[]string{"skipped", "passed", "failed"}[t.Status])
	}
	return found
}

func TestOutputThatBreaksUpAResultLosesNoTest(t *testing.T) {
	const output = "     Running tests/a.rs (x)\nrunning 3 tests\ntest a ... ok\ntest b ... thread 'c' panicked\nok\nat src/lib.rs:1test c ... FAILED\n" +
		"\nfailures:\n\nfailures:\n    c\n\ntest result: FAILED. 2 passed; 1 failed\n"
	if got := results(output, testsFailed); !slices.Equal(got, []string{"a passed", "c failed", "b passed"}) {
		t.Errorf("%q", got)
	}
	if got := results(strings.Replace(output, "2 passed", "1 passed", 1), testsFailed); slices.Contains(got, "b passed") {
		t.Errorf("a test that the summary does not count has passed: %q", got)
	}
}

func TestAProgramWithNoHarnessIsOneTest(t *testing.T) {
	const output = "     Running tests/a.rs (x)\nfine\n     Running tests/b/main.rs (x)\n"
	if got := results(output+"error: test failed, to rerun pass `--test b`\n", testsFailed); !slices.Equal(got, []string{"a passed", "b failed"}) {
		t.Errorf("%q", got)
	}
	if got := results(output, 137); !slices.Equal(got, []string{"a passed"}) {
		t.Errorf("one that was killed: %q", got)
	}
}

func TestASelectionBuildsOnlyItsTargets(t *testing.T) {
	runner := cargo{Programs: map[string]string{"tests/it/main.rs": "it"}, Library: true, Examples: true}
	site := testcmd.Site{Dir: ".", Read: func(string) ([]byte, error) { return []byte(newFile), nil }}
	for want, selection := range map[string]testcmd.Selection{
		" --lib --bins -- newer": {Files: []string{"src/a.rs"}, Names: []string{"tests::newer"}},
		" --lib --bins\nstatus=$?\n" + cargoTest + " --doc -- a.rs && exit $status": {Files: []string{"src/a.rs"}, Names: []string{"doctest sum"}},
		" --test it": {Files: []string{"tests/it/sums.rs"}},
		"":           {Files: []string{"tests/common/mod.rs"}},
	} {
		if got := runner.script(selection, site); got != cargoTest+want {
			t.Errorf("%+v: %s", selection, got)
		}
	}
}

func TestAModuleThatIsWrittenOutIsNotTheFileOfItsName(t *testing.T) {
	sources := map[string]string{"src/lib.rs": "mod tests { }", "src/main.rs": "mod tests;", "src/tests.rs": ""}
	site := testcmd.Site{Dir: ".", Files: slices.Collect(maps.Keys(sources)), Read: func(file string) ([]byte, error) { return []byte(sources[file]), nil }}
	for target, want := range map[string]string{"src/lib.rs": "src/lib.rs", "src/main.rs": "src/tests.rs"} {
		job := cargo{}.Prepare(testcmd.Everything(), site)
		job.Watch([]byte("     Running unittests " + target + " (x)\n"))
		job.Watch([]byte("test tests::a ... ok\n"))
		if got := job.Read(0).Tests[0].File; got != want {
			t.Errorf("the test of %s is in %s", target, got)
		}
	}
}
