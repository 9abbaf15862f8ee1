package render

import (
	"fmt"
	"slices"

	"proofmill/forge"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/behaviour"
	"proofmill/internal/record/run"
	"proofmill/internal/text/markdown"
	"proofmill/internal/text/usertext"
)

// Markdown fills in a template as a forge would show it, wherever the run is.
func (v View) Markdown(name string) (string, error) { return fit(name, v) }

// Concerns lists the gates of a check that did not pass, the worst first, without their mere notices.
func (v View) Concerns() []judge.Result {
	concerns := v.concerns()
	for i, result := range concerns {
		if result.Name == behaviour.Gate.Name { // whose findings have a table
			concerns[i].Findings = nil
		}
	}
	return concerns
}

func (v View) concerns() (concerns []judge.Result) {
	standing := v.Standing(v.Published())
	advisory := slices.DeleteFunc(slices.Clone(v.Gates()), func(r judge.Result) bool { return !r.Advisory || r.Status == judge.Passed })
	for _, result := range slices.Concat(standing.Failed, standing.Unverified, standing.Waived, advisory) {
		result.Findings = slices.DeleteFunc(slices.Clone(result.Findings), func(f judge.Finding) bool { return f.Severity == judge.Notice })
		concerns = append(concerns, result)
	}
	return concerns
}

// Passes names the gates of a check that passed.
func (v View) Passes() (names []string) {
	for _, result := range v.Gates() {
		if result.Status == judge.Passed {
			names = append(names, result.Name)
		}
	}
	return names
}

// Remarks are the findings of a check that a reader should see beside the code.
func (v View) Remarks() (findings []judge.Finding) {
	for _, result := range v.concerns() {
		for _, finding := range result.Findings {
			if result.Advisory || result.Waiver != nil {
				finding.Severity = judge.Notice
			}
			findings = append(findings, finding)
		}
	}
	return findings
}

// CheckRun is the forge's check for a run of proofmill check, whatever its state. It
// takes the required check's name only where the repository has asked for that.
func (v View) CheckRun() (check forge.CheckRun, err error) {
	check = forge.CheckRun{Name: forge.CheckPrefix, Head: v.Check.Head, URL: v.Link(), Conclusion: v.checkConclusion()}
	if !v.Check.Binding {
		check.Name += " / check"
	}
	check.Key = fmt.Sprintf("%s/%d/%d/%s", v.ID, v.Endings, len(v.Gates()), check.Conclusion)
	check.SignOff = v.LacksSignOff()
	for _, finding := range v.Remarks() {
		if finding.Path != "" && len(check.Annotations) < maxAnnotations {
			check.Annotations = append(check.Annotations, forge.Annotation{
				Path: finding.Path, Line: max(finding.Line, 1), Level: string(finding.Severity), Message: usertext.Clip(markdown.Printable(finding.Text()), 8<<10),
			})
		}
	}
	title, err := whole(comments, "check-title", v)
	if err != nil {
		return check, err
	}
	check.Title = usertext.Clip(plainLine(title+v.testedWith()), 200)
	check.Summary, err = v.Markdown("check")
	return check, err
}

func (v View) checkConclusion() forge.Conclusion {
	switch grade := v.Grade(); {
	case grade == judge.Clean, grade == judge.Review && (v.SignedOff() != "" || !v.Published().Verdict.NeedsSignOff()):
		return forge.Success
	case grade == judge.Refused:
		return forge.Failure
	case grade == "" && v.State == run.Running:
		return forge.Pending
	case v.Check.Binding: // branch protection takes a neutral check for a pass
		return forge.ActionRequired
	}
	return forge.Neutral
}

// Unasked is the check on a stranger's commit, whose code runs only once a writer asks.
func Unasked(head string) (check forge.CheckRun, err error) {
	check = forge.CheckRun{
		Name: forge.CheckPrefix, Head: head, Conclusion: forge.Pending,
		Title: fmt.Sprintf("Not judged until someone with write access comments: /proofmill check %.12s", head),
	}
	check.Summary, err = fit("unasked", head)
	return check, err
}
