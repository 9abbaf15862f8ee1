package render

import (
	"fmt"
	"slices"

	"proofmill/forge"
	"proofmill/internal/record/run"
)

// Candidate is an open pull request, with the latest run or check on it if any.
type Candidate struct {
	Pull run.OpenPull
	Run  run.Run
}

// RequiredCheck is the check that branch protection requires, for the commit at which some pull requests stand.
// A forge shows a check on every pull request with that head, so the worst of their verdicts holds.
func (s Site) RequiredCheck(candidates []Candidate) (worst forge.CheckRun, err error) {
	var numbers []string
	var holder Candidate
	for i, candidate := range candidates {
		check, err := s.checkFor(candidate)
		if err != nil {
			return worst, err
		}
		if i == 0 || severity(check, candidate) > severity(worst, holder) {
			worst, holder = check, candidate
		}
		numbers = append(numbers, fmt.Sprint("#", candidate.Pull.Number))
	}
	if len(candidates) > 1 && !holder.passesThrough() {
		note, err := fit("shared-head", map[string]any{"Numbers": numbers, "Worst": holder.Pull.Number})
		if err != nil {
			return worst, err
		}
		// A button would not say which pull request it is for.
		worst.Title, worst.Summary, worst.SignOff = fmt.Sprintf("#%d: %s", holder.Pull.Number, worst.Title), note+"\n\n"+worst.Summary, false
	}
	return keyedByContent(worst, holder.Run), nil
}

// OwnCheck is the required check for a run's own commit, whatever has become of its pull request.
func (v View) OwnCheck() (check forge.CheckRun, err error) {
	if v.Check != nil {
		check, err = v.CheckRun()
	} else {
		check, err = v.summaryCheck()
	}
	return keyedByContent(check, v.Run), err
}

func (c Candidate) isOwnPull() bool { return c.Run.ID != "" && c.Run.Check == nil }

func (c Candidate) passesThrough() bool { return !c.isOwnPull() && !c.Pull.ChecksAll }

func (s Site) checkFor(c Candidate) (forge.CheckRun, error) {
	switch {
	case c.passesThrough():
		return PassThrough(c.Pull.Head)
	case c.Run.ID != "" && c.Run.AnswersFor(c.Pull.Merge):
		return s.View(c.Run).OwnCheck()
	case c.isOwnPull():
		return s.View(c.Run).unjudged(c.Pull.Head)
	}
	return Unasked(c.Pull.Head)
}

// unjudged is the check on a run's own pull request while that has no verdict for its head, base and rules.
func (v View) unjudged(head string) (check forge.CheckRun, err error) {
	check = forge.CheckRun{Name: forge.CheckPrefix, Head: head, URL: v.Link(), Conclusion: forge.Pending}
	if !v.Active() {
		check.Conclusion = forge.ActionRequired
	}
	title, err := whole(comments, "unjudged", v)
	check.Title, check.Summary = plainLine(title), title
	return check, err
}

// severity ranks a real pass above a pass-through, since it says more.
func severity(check forge.CheckRun, of Candidate) int {
	if of.passesThrough() {
		return -1
	}
	return slices.Index([]forge.Conclusion{forge.Success, forge.Pending, forge.ActionRequired, forge.Failure}, check.Conclusion)
}

// keyedByContent lets the forge's adapter see whether a check has changed.
func keyedByContent(check forge.CheckRun, from run.Run) forge.CheckRun {
	round := 0
	if published := from.Published(); published != nil {
		round = published.Number
	}
	check.Key = "required/" + run.Digest(fmt.Append(nil, from.ID, round, check.Conclusion, check.Title, check.Summary))[:24]
	return check
}
