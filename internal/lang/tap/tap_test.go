package tap

import (
	"fmt"
	"strings"
	"testing"

	"proofmill/internal/lang/testresult"
)

const nested = `TAP version 14
building…
# Subtest: sums \# 1
    ok 1 - adds # time=3ms
    not ok 2 - subtracts
      ---
      expected: 1
      stack: |
        ok 9 - not a result
      ...
    1..2
not ok 1 - sums \# 1
ok 2 - buffered {
    1..1
    ok 1 - inner
}
not ok 3 later # TODO not yet
ok 4 # skip no network
not ok 5 - throws
  ---
  type: TypeError
  ...
1..5
`

func summary(s *Stream) string {
	var parts []string
	for _, t := range Tests(s.Points(), testresult.Test{}) {
		parts = append(parts, fmt.Sprintf("%s=%d%s", t.Name(), t.Status, t.Cause))
	}
	return strings.Join(parts, ", ")
}

func TestResultsAreReadHoweverTheLinesEnd(t *testing.T) {
	const want = "sums # 1=2, sums # 1 > adds=1, sums # 1 > subtracts=2assertion, buffered=1, buffered > inner=1, later=0, test 4=0, throws=2TypeError"
	for _, text := range []string{nested, "\uFEFF" + strings.ReplaceAll(nested, "\n", "\r\n\r\n")} {
		if s := Parse(text); summary(s) != want || s.Incomplete() != "" {
			t.Errorf("got %s; %s", summary(s), s.Incomplete())
		}
	}
}

func TestOnlyAKeptPlanMakesAReportWhole(t *testing.T) {
	for text, whole := range map[string]bool{
		"1..1\nok 1\n1..1\nok 1\n":      true,
		"1..2\nok 1\n":                  false,
		"ok 1\n":                        false,
		"1..1\nok 1\nBail out! no db\n": false,
		"1..1\nokay\n":                  false,
	} {
		if got := Parse(text).Incomplete(); (got == "") != whole {
			t.Errorf("%q: %q", text, got)
		}
	}
}

func TestAFailureReadsTheSameAfterItsLineMoves(t *testing.T) {
	at := func(line int) testresult.Test {
		return Tests(Parse(fmt.Sprintf("not ok 1 - a\n  ---\n  at:\n    row: %d\n  got: 2\n  ...\n", line)).Points(), testresult.Test{})[0]
	}
	if a, b := at(3), at(4); a.Message != "a\ngot: 2" || b.Message != a.Message || a.Output == b.Output {
		t.Errorf("%+v, then %+v", a, b)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(nested)
	f.Fuzz(func(t *testing.T, text string) {
		tests := Tests(Parse(text+"\nnot ok 1 - last\n").Points(), testresult.Test{})
		for _, test := range tests {
			if len(test.Path) == 1 && test.Name() == "last" && test.Status == testresult.Failed {
				return
			}
		}
		t.Errorf("what came before hides a failure: %+v", tests)
	})
}
