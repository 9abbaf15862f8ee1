package node

import (
	"encoding/json"
	"fmt"
	"slices"

	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/criteria"
	"proofmill/internal/judge/gates/necessity"
	"proofmill/internal/judge/gates/tests"
	"proofmill/internal/record/run"
)

// showVerdict takes secrets out of a verdict, and puts it in the trace and the step.
func (s *Session) showVerdict(verdict *judge.Verdict) {
	counts := map[judge.Status]int{}
	s.redactExcuses(verdict.Excuses)
	s.redactFaults(verdict.Lines)
	s.judged, s.verdict = append(s.judged, verdict.Results...), verdict
	for i := range verdict.Results {
		result := &verdict.Results[i]
		result.Summary = s.Redactor.String(result.Summary)
		for j := range result.Findings {
			result.Findings[j].Message = s.Redactor.String(result.Findings[j].Message)
			result.Findings[j].Diff = s.Redactor.String(result.Findings[j].Diff)
		}
		s.trace.add(EventGate, fmt.Sprintf("%s %s: %s", result.Name, result.Status, result.Summary))
		counts[result.Status]++
		if result.Blocks() {
			s.step.RefusedBy = append(s.step.RefusedBy, result.Name)
		}
	}
	s.step.Summary = fmt.Sprintf("%d passed, %d failed, %d unverified.", counts[judge.Passed], counts[judge.Failed], counts[judge.Unverified])
	switch len(verdict.Results) {
	case 0:
		s.step.Summary = "There was nothing to judge."
	case 1:
		s.step.Summary = verdict.Results[0].Summary
	}
}

// keepReport stores what the step saw, which the next attempt's verdict would otherwise replace.
func (s *Session) keepReport(stop *run.Stop) {
	report := run.Report{Verdict: s.verdict}
	if stop != nil {
		report.Output = stop.Output
	}
	if report.Output == "" && (report.Verdict == nil || len(report.Verdict.Results) == 0) {
		return
	}
	s.files[run.ReportFile(len(s.r.Steps))], _ = json.Marshal(report) // plain data
	s.step.Reported = true
}

func (s *Session) redactExcuses(excuses []judge.Excuse) {
	for i := range excuses {
		excuses[i].Error = s.Redactor.String(excuses[i].Error)
	}
}

func (s *Session) redactFaults(lines *judge.Lines) {
	if lines == nil {
		return
	}
	for i, fault := range lines.Faults {
		lines.Faults[i].Before, lines.Faults[i].After = s.Redactor.String(fault.Before), s.Redactor.String(fault.After)
	}
}

// combine adds a later verdict on the same tree to an earlier one.
func combine(into *judge.Verdict, later judge.Verdict) {
	judged := func(name string) bool {
		return slices.ContainsFunc(later.Results, func(r judge.Result) bool { return r.Name == name }) ||
			slices.ContainsFunc(later.LeftOut, func(o judge.Omission) bool { return o.Name == name })
	}
	into.Results = append(slices.DeleteFunc(into.Results, func(r judge.Result) bool { return judged(r.Name) }), later.Results...)
	into.LeftOut = append(slices.DeleteFunc(into.LeftOut, func(o judge.Omission) bool { return judged(o.Name) }), later.LeftOut...)
	if later.Suite != nil {
		into.Suite = later.Suite
	}
	if judged(tests.Gate.Name) {
		into.Excused, into.Excuses, into.NotRun = later.Excused, later.Excuses, later.NotRun
	}
	if judged(necessity.Gate.Name) {
		into.Lines = later.Lines
	}
	if later.Dependencies != nil {
		into.Dependencies = later.Dependencies
	}
	if into.Criteria == nil || judged(criteria.Gate.Name) {
		into.Criteria = later.Criteria
	}
	for _, proof := range later.Criteria {
		if at := slices.IndexFunc(into.Criteria, func(p judge.Proof) bool { return p.ID == proof.ID }); at >= 0 && proof.Code != nil {
			into.Criteria[at].Code = proof.Code
		}
	}
}

func advisories(verdict judge.Verdict) (findings []judge.Finding) {
	for _, result := range verdict.Results {
		if result.Advisory && result.Status == judge.Failed {
			findings = append(append(findings, judge.Finding{Gate: result.Name, Message: result.Summary}), result.Findings...)
		}
	}
	return findings
}

func withoutPaths(findings []judge.Finding, paths []string) []judge.Finding {
	return slices.DeleteFunc(findings, func(f judge.Finding) bool { return slices.Contains(paths, f.Path) })
}
