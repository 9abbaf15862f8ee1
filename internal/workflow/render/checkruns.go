package render

import (
	"cmp"
	"errors"
	"fmt"

	"proofmill/forge"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/manual"
	"proofmill/internal/judge/gates/merge"
	"proofmill/internal/text/markdown"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workflow/command"
)

const (
	maxAnnotations = 200
)

// GateChecks returns a check for each gate on the published commit.
// A check's key changes whenever what it says does, since a finished check is never edited.
func (v View) GateChecks() ([]forge.CheckRun, error) {
	round := v.Published()
	var checks []forge.CheckRun
	var problems []error
	for _, result := range round.Verdict.Results {
		check, err := v.gateCheck(result)
		checks, problems = append(checks, check), append(problems, err)
	}
	return checks, errors.Join(problems...)
}

// SignedOff is who accepted what the gates left unverified on the published commit.
func (v View) SignedOff() string {
	if round := v.Published(); round != nil {
		return v.SignOffs[round.Head].Login
	}
	return ""
}

func (v View) check(name string, conclusion forge.Conclusion, title string) forge.CheckRun {
	round := v.Published()
	return forge.CheckRun{
		Key: fmt.Sprintf("%s/%d/%s/%s", v.ID, round.Number, name, conclusion), Name: name, Head: round.Head,
		Conclusion: conclusion, Title: usertext.Clip(plainLine(title), 200), URL: v.Link(),
	}
}

func (v View) gateCheck(result judge.Result) (check forge.CheckRun, err error) {
	conclusion, title := conclude(result), result.Summary
	if by := v.SignedOff(); by != "" && result.Name == manual.Gate.Name {
		conclusion, title = forge.Success, "Signed off by "+by
	}
	if waiver := result.Waiver; waiver != nil {
		conclusion, title = forge.Success, fmt.Sprintf("Failed, and waived by %s: %s", waiver.By, waiver.Reason)
	}
	check = v.check(forge.CheckPrefix+" / "+result.Name, conclusion, title)
	if result.Name == merge.Gate.Name {
		check.Key += "/" + v.Published().Tip
	}
	check.SignOff = result.Name == manual.Gate.Name && conclusion == forge.ActionRequired
	for _, finding := range result.Findings {
		if finding.Path != "" && len(check.Annotations) < maxAnnotations {
			check.Annotations = append(check.Annotations, forge.Annotation{
				Path: finding.Path, Line: max(finding.Line, 1), Level: string(finding.Severity),
				Message: usertext.Clip(markdown.Printable(finding.Text()), 8<<10),
			})
		}
	}
	check.Summary, err = v.About(result).Render("gate-check-run")
	return check, err
}

func conclude(result judge.Result) forge.Conclusion {
	switch {
	case result.Status == judge.Passed:
		return forge.Success
	case result.Advisory:
		return forge.Neutral
	case result.Status == judge.Failed:
		return forge.Failure
	}
	return forge.ActionRequired
}

func (v View) summaryCheck() (check forge.CheckRun, err error) {
	standing := v.Standing(v.Published())
	conclusion, title, noFailure := forge.Success, "Every blocking gate passed", "No gate failed"
	if len(standing.Waived) > 0 {
		if noFailure, err = whole(comments, "waivers-line", standing.Waived); err != nil {
			return check, err
		}
		title = noFailure
	}
	if untested := standing.Untested(); untested != "" {
		title, noFailure = title+", but "+untested, noFailure+", but "+untested
	}
	switch {
	case len(standing.Failed) > 0:
		conclusion, title = forge.Failure, plural(len(standing.Failed), "gate")+" failed"
	case len(standing.Unverified) > 0 && v.SignedOff() != "":
		title = noFailure + "; " + v.SignedOff() + " signed off what is unverified"
	case len(standing.Unverified) > 0:
		conclusion, title = forge.ActionRequired, noFailure+"; "+plural(len(standing.Unverified), "gate")+" unverified"
		if v.Takes(command.SignOff) { // a commit status shows nothing but its title
			title += fmt.Sprintf(". To accept that, comment /proofmill sign-off %.12s", standing.Head)
		}
	}
	check = v.check(forge.CheckPrefix, conclusion, title+v.testedWith())
	check.SignOff = conclusion == forge.ActionRequired
	check.Summary, err = v.Render("summary-check")
	return check, err
}

// testedWith ends a title with the tip that the verdict is for.
func (v View) testedWith() string {
	round := v.Published()
	if round == nil || round.Tip == "" {
		return ""
	}
	return fmt.Sprintf(" (%s at %.12s)", usertext.Clip(cmp.Or(round.Into, v.Setup.BaseBranch), 60), round.Tip)
}
