package command

import (
	"slices"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/testkit/judgetest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

func TestOnlyNewFindingsFail(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	gate := Gate("lint", config.Gate{Run: "! grep -Hn -e double -e TODO calc.js"})
	f.Want(gate, f.Change(judgetest.Fix), judge.Unverified, "only with what it also reports on the base")
	f.Want(gate, f.Change(judgetest.Files{"calc.js": judgetest.Fixed + "// TODO\n"}), judge.Failed, "calc.js:4: // TODO")
	f.Want(Gate("absent", config.Gate{Run: "no-such-linter"}), f.Change(judgetest.Fix), judge.Unverified, "cannot run on the base either")
}

func TestOneGateCannotMendWhatTheNextLooksAt(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	verdict := f.Judge(f.Change(judgetest.Fix), Gate("fixer", config.Gate{Run: "echo > calc.js"}), Gate("style", config.Gate{Run: "! grep -q '+ 1' calc.js"}))
	if verdict.Results[0].Status != judge.Passed || verdict.Results[1].Status != judge.Failed {
		t.Errorf("%+v", verdict.Results)
	}
}

const sarif = `{"runs": [{
	"originalUriBaseIds": {"ROOT": {"uri": "file:///checkout/"}, "SRC": {"uri": "src/", "uriBaseId": "ROOT"}},
	"results": [
		{"ruleId": "R1", "message": {"text": "Bad"}, "suppressions": [],
		 "locations": [{"physicalLocation": {"artifactLocation": {"uri": "a%20b.js", "uriBaseId": "SRC"}, "region": {"startLine": 3}}}]},
		{"message": {"text": "Disputed"}, "suppressions": [{"status": "rejected"}],
		 "locations": [{"physicalLocation": {"artifactLocation": {"uri": "c.js", "uriBaseId": "%SRCROOT%"}}}]},
		{"message": {"text": "Allowed"}, "suppressions": [{"kind": "inSource"}],
		 "locations": [{"physicalLocation": {"artifactLocation": {"uri": "c.js"}}}]}]}]}`

func TestSARIFHasBasesAndSuppressions(t *testing.T) {
	want := []judge.Finding{{Path: "/checkout/src/a b.js", Line: 3, Message: "R1: Bad"}, {Path: "c.js", Message: "Disputed"}}
	if got := readSARIF([]byte(sarif)); !slices.Equal(got, want) {
		t.Errorf("%+v", got)
	}
}

func FuzzFindings(f *testing.F) {
	f.Add(sarif)
	f.Add("a.ts(1,2): error\nb.go:3:4: bad\n")
	f.Fuzz(func(t *testing.T, output string) {
		for _, finding := range append(readSARIF([]byte(output)), readFileLines(output)...) {
			if finding.Line < 0 {
				t.Errorf("%+v", finding)
			}
		}
	})
}
