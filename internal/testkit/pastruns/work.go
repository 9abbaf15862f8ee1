package pastruns

import (
	"strings"
	"time"

	"proofmill/forge"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge"
	"proofmill/internal/record/run"
	"proofmill/internal/workspace"
)

const (
	base = "3f1c9a7be2d04856a1b7c3d9e0f2468ace135790"
	head = "b82e4d60c1a9f3577e20d4b6a8c1f39e5d7a0246"
)

func (s Spec) criterion() judge.Criterion {
	return judge.Criterion{ID: "C1", Text: "A range includes its upper bound" + s.Mark, Priority: judge.Must}
}

func (s Spec) plans(approved time.Time) []run.Plan {
	first := envelope.Plan{
		Summary: "Include the upper bound in Range" + s.Mark, Restatement: "`Range` stops one short of `last`." + s.Mark,
		Steps: []string{"Test both ends." + s.Mark, "Add one in every caller." + s.Mark}, Risks: []string{"A caller may rely on it." + s.Mark},
		Writes: []string{"range.go" + s.Mark, "*_test.go"}, Criteria: []judge.Criterion{s.criterion()},
	}
	second := first
	second.Steps = []string{first.Steps[0], "Let the loop reach `last`." + s.Mark}
	return []run.Plan{
		{Number: 1, Body: first, Base: base, Replaced: true},
		{Number: 2, Body: second, Base: base, Approval: &run.Approval{By: forge.User{Login: "maintainer"}, At: approved}},
	}
}

func (s Spec) verdict() *judge.Verdict {
	test := judge.ProofTest{Name: "TestRangeIncludesLast" + s.Mark, Path: "range_test.go", Before: "failed by assertion", After: "passed"}
	ran := workspace.Execution{Purpose: "the suite", Command: "go test ./..." + s.Mark, Duration: 2 * time.Second, Log: run.Digest(s.Log())}
	found := func(name string, line int, message string) []judge.Finding {
		return []judge.Finding{{Gate: name, Severity: judge.Warning, Path: "range.go", Line: line, Message: message + s.Mark}}
	}
	verdict := &judge.Verdict{
		Criteria: []judge.Proof{{Criterion: s.criterion(), Status: judge.Passed, Tests: []judge.ProofTest{test}, Code: []string{"range.go:7"}}},
		Results: []judge.Result{
			{Name: "tests", Status: judge.Passed, Summary: "All 12 tests pass." + s.Mark, Commands: []workspace.Execution{ran}},
			{Name: "browser", Status: judge.Passed, Summary: "The page opens.", Artifacts: []judge.Artifact{{Name: "home.png" + s.Mark, SHA256: run.Digest(Screenshot())}}},
			{Name: "lint", Status: judge.Passed, Summary: "One warning.", Findings: found("lint", 7, "Prefer `range` here.")},
			{Name: "necessity", Status: judge.Failed, Advisory: true, Summary: "One hunk is untested.", Findings: found("necessity", 21, "No test fails without this hunk.")},
		},
		LeftOut: []judge.Omission{{Name: "manual", Reason: "No criterion needs a person."}},
	}
	if s.Unproved {
		byEye := judge.Criterion{ID: "C2", Text: "The last page's link is easy to see" + s.Mark, Priority: judge.Must}
		verdict.Criteria = append(verdict.Criteria, judge.Proof{Criterion: byEye, Status: judge.Unverified, Note: "Only a person can judge it."})
		verdict.Results = append(verdict.Results, judge.Result{Name: "manual", Status: judge.Unverified, Summary: "1 criterion needs a person."})
		verdict.LeftOut = nil
	}
	return verdict
}

func (s Spec) refusal() run.Report {
	failure := judge.Finding{Gate: "tests", Severity: judge.Failure, Path: "range_test.go", Line: 9, Message: "`TestRangeOfOne` fails." + s.Mark}
	return run.Report{
		Output:  "--- FAIL: TestRangeOfOne\n    range_test.go:9: got [], want [1]" + s.Mark,
		Verdict: &judge.Verdict{Results: []judge.Result{{Name: "tests", Status: judge.Failed, Summary: "1 test fails.", Findings: []judge.Finding{failure}}}},
	}
}

func (s Spec) patch() []byte {
	return []byte(strings.ReplaceAll(`diff --git a/range.go b/range.go
--- a/range.go
+++ b/range.go
@@ -5,4 +5,4 @@ package pagerMARK
 func Range(first, last int) []int {
 	var numbers []int
-	for n := first; n < last; n++ {
+	for n := first; n <= last; n++ {MARK
 		numbers = append(numbers, n)
@@ -20,2 +20,3 @@
 func Last(pages []int) int {
+	log.Println("last of", pages)
 	return pages[len(pages)-1]
`, "MARK", s.Mark))
}
