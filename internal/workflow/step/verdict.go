package step

import (
	"encoding/json"
	"fmt"

	"proofmill/internal/judge"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/journal"
)

// Show takes secrets out of a verdict, and puts it in the trace and the step.
func (v *Visit) Show(verdict *judge.Verdict) {
	*verdict = verdict.Redacted(v.Journal.Redact)
	v.Results, v.lastVerdict = append(v.Results, verdict.Results...), verdict
	for _, result := range verdict.Results {
		v.Journal.Add(journal.EventGate, fmt.Sprintf("%s %s: %s", result.Name, result.Status, result.Summary))
		if result.Blocks() {
			v.Record.RefusedBy = append(v.Record.RefusedBy, result.Name)
		}
	}
	v.Record.Summary = Tally(verdict.Results)
}

// SumUp has the step answer for a verdict, whichever step its gates ran in.
func (v *Visit) SumUp(verdict judge.Verdict) {
	v.lastVerdict, v.Record.RefusedBy, v.Record.Summary = &verdict, nil, Tally(verdict.Results)
	for _, result := range verdict.Results {
		if result.Blocks() {
			v.Record.RefusedBy = append(v.Record.RefusedBy, result.Name)
		}
	}
}

// Recall is SumUp for a verdict of which no gate ran again.
func (v *Visit) Recall(verdict judge.Verdict) {
	v.SumUp(verdict)
	v.Record.Summary = JudgedAlready
}

// JudgedAlready sums up a step that ran no gate.
const JudgedAlready = "This very tree was judged already."

// Tally sums up some gates' results in a sentence.
func Tally(results []judge.Result) string {
	switch len(results) {
	case 0:
		return "There was nothing to judge."
	case 1:
		return results[0].Summary
	}
	counts := map[judge.Status]int{}
	for _, result := range results {
		counts[result.Status]++
	}
	failed := fmt.Sprintf("%d failed", counts[judge.Failed])
	if waived := len(judge.Verdict{Results: results}.Waivers()); waived > 0 {
		failed += fmt.Sprintf(" (%d waived)", waived)
	}
	return fmt.Sprintf("%d passed, %s, %d unverified.", counts[judge.Passed], failed, counts[judge.Unverified])
}

// KeepReport stores what the step saw, which the next attempt's verdict would otherwise replace.
func (v *Visit) KeepReport(failureOutput string) {
	report := run.Report{Verdict: v.lastVerdict, Output: failureOutput}
	if report.Output == "" && (report.Verdict == nil || len(report.Verdict.Results) == 0) {
		return
	}
	v.Files[run.ReportFile(len(v.Run.Steps))], _ = json.Marshal(report) // plain data
	v.Record.Reported = true
}
