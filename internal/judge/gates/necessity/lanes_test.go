package necessity

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/sandbox"
	"proofmill/internal/testkit/judgetest"
	"proofmill/internal/workspace"
)

func TestMutantsComeToTheSameInAnyLane(t *testing.T) {
	const functions = 12
	f := judgetest.New(t, config.Config{}, nil)
	source, calls, want := judgetest.Buggy+"\n", "", ""
	first := strings.Count(source, "\n") + 1
	var credited []string
	for i := range functions {
		source += fmt.Sprintf("exports.f%d = (n) => n;\n", i)
		if i%3 == 0 { // its result is thrown away
			calls += fmt.Sprintf("(calc.f%d(1), 0) + ", i)
			want += fmt.Sprint(first+i, Missed, " ")
		} else {
			calls += fmt.Sprintf("calc.f%d(1) + ", i)
			want += fmt.Sprint(first+i, Caught, " ")
			credited = append(credited, fmt.Sprint("calc.js:", first+i))
		}
	}
	head := f.Change(judgetest.Files{"calc.js": source, "test/next.test.js": judgetest.NodeTest("counts on", calls+"0", "8")})
	verdict, got := f.Want(Gate, head, judge.Failed), ""
	for _, m := range Lines.Of(&verdict).Mutants {
		got += fmt.Sprint(m.Number, m.Outcome, " ")
	}
	if code := verdict.Criteria[0].Code; got != want || !slices.Equal(code, credited) {
		t.Errorf("the mutants are %s, want %s; the criterion's code is %q", got, want, code)
	}
	controls := slices.DeleteFunc(slices.Clone(verdict.Results[0].Commands), func(c workspace.Execution) bool { return !strings.Contains(c.Purpose, "with probes") })
	if runtime.GOMAXPROCS(0) > 1 && f.Options.Sandbox.Kind() != sandbox.None && len(controls) < 3 {
		t.Errorf("%d controls ran, want two in the first lane and more in another", len(controls))
	}
}
