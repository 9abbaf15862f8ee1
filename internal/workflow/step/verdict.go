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
	return fmt.Sprintf("%d passed, %d failed, %d unverified.", counts[judge.Passed], counts[judge.Failed], counts[judge.Unverified])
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
