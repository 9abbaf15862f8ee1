package node

import (
	"fmt"
	"slices"

	"proofmill/internal/gate"
)

// showVerdict takes secrets out of a verdict, and puts it in the trace and the step.
func (s *Session) showVerdict(verdict *gate.Verdict) {
	counts := map[gate.Status]int{}
	s.judged = append(s.judged, verdict.Results...)
	for i := range verdict.Results {
		result := &verdict.Results[i]
		result.Summary = s.Redactor.String(result.Summary)
		for j := range result.Findings {
			result.Findings[j].Message = s.Redactor.String(result.Findings[j].Message)
		}
		s.trace.add(EventGate, fmt.Sprintf("%s %s: %s", result.Name, result.Status, result.Summary))
		if counts[result.Status]++; result.Status == gate.Failed && !result.Advisory {
			s.step.RefusedBy = append(s.step.RefusedBy, result.Name)
		}
	}
	s.step.Summary = fmt.Sprintf("%d passed, %d failed, %d unverified.", counts[gate.Passed], counts[gate.Failed], counts[gate.Unverified])
	switch len(verdict.Results) {
	case 0:
		s.step.Summary = "There was nothing to judge."
	case 1:
		s.step.Summary = verdict.Results[0].Summary
	}
}

// combine adds a later verdict on the same tree to an earlier one.
func combine(into *gate.Verdict, later gate.Verdict) {
	judged := func(name string) bool {
		return slices.ContainsFunc(later.Results, func(r gate.Result) bool { return r.Name == name }) ||
			slices.ContainsFunc(later.LeftOut, func(o gate.Omission) bool { return o.Name == name })
	}
	into.Results = append(slices.DeleteFunc(into.Results, func(r gate.Result) bool { return judged(r.Name) }), later.Results...)
	into.LeftOut = append(slices.DeleteFunc(into.LeftOut, func(o gate.Omission) bool { return judged(o.Name) }), later.LeftOut...)
	if later.Suite != nil {
		into.Suite, into.Excused = later.Suite, later.Excused
	}
	if later.Dependencies != nil {
		into.Dependencies = later.Dependencies
	}
	if into.Criteria == nil || judged("criteria") {
		into.Criteria = later.Criteria
	}
	for _, proof := range later.Criteria {
		if at := slices.IndexFunc(into.Criteria, func(p gate.Proof) bool { return p.ID == proof.ID }); at >= 0 && proof.Code != nil {
			into.Criteria[at].Code = proof.Code
		}
	}
}

func advisories(verdict gate.Verdict) (findings []gate.Finding) {
	for _, result := range verdict.Results {
		if result.Advisory && result.Status == gate.Failed {
			findings = append(append(findings, gate.Finding{Gate: result.Name, Message: result.Summary}), result.Findings...)
		}
	}
	return findings
}

func withoutPaths(findings []gate.Finding, paths []string) []gate.Finding {
	return slices.DeleteFunc(findings, func(f gate.Finding) bool { return slices.Contains(paths, f.Path) })
}
