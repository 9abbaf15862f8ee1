package command

import (
	"slices"

	"proofmill/internal/record/run"
)

// Obstacle is why a run cannot carry out a command, whoever gives it. Each obstacle is the
// name of its reply's template.
type Obstacle string

// The obstacles.
const (
	NoPlanWaits Obstacle = "no-plan-waits"
	NothingToDo Obstacle = "nothing-to-do"
	NoOpenPull  Obstacle = "no-open-pull"
	NoOpenIssue Obstacle = "no-open-issue"
	NothingRead Obstacle = "nothing-read"
	NoPatch     Obstacle = "no-patch"
)

// Against returns what keeps a run from carrying out a command, or "". It decides both what
// is accepted and what is offered, so that no command is offered only to be refused.
func Against(r run.Run, name Name) Obstacle {
	switch name {
	case Approve:
		return unless(r.Waiting == run.ForApproval, NoPlanWaits)
	case Abort:
		return unless(r.Active(), NothingToDo)
	case Retry:
		return againstRetry(r)
	case Revise:
		if r.Published() == nil {
			return unless(issueIsOpen(r), NoOpenIssue)
		}
		return unless(r.PullIsOpen(), NoOpenPull)
	case Resolve:
		if r.Published() == nil && r.Stop != nil && r.Stop.Resume == run.Rebase {
			return againstRetry(r)
		}
		return unless(r.PullIsOpen(), NoOpenPull)
	case Recheck, Check:
		return unless(r.PullIsOpen(), NoOpenPull)
	case Ask:
		return unless(r.Setup != nil && r.Round() != nil, NothingRead)
	case Patch:
		return unless(r.HasUnprovedWork(), NoPatch)
	case SignOff:
		return unless(r.PullIsOpen() && leavesUnverified(r.Published()), NothingToDo)
	case Waive:
		return againstWaiving(r)
	case Draft:
		return againstDraft(r)
	}
	return ""
}

func againstRetry(r run.Run) Obstacle {
	switch {
	case r.PullClosed:
		return NoOpenPull
	case r.State == run.Accepted, r.State == run.Running && r.Outage == "":
		return NothingToDo
	}
	// Work on a pull request goes on whatever has become of the issue.
	return unless(r.Published() != nil || issueIsOpen(r), NoOpenIssue)
}

func unless(holds bool, obstacle Obstacle) Obstacle {
	if holds {
		return ""
	}
	return obstacle
}

func issueIsOpen(r run.Run) bool {
	return r.Withdrawn != run.IssueClosed && r.Withdrawn != run.IssueGone
}

func leavesUnverified(round *run.Round) bool {
	return round.Verdict != nil && round.Verdict.NeedsSignOff()
}

// Offers lists the commands that would move a run on, the likeliest first.
func Offers(r run.Run) []Name {
	names := useful(r)
	if r.Stop != nil && len(r.Pending) == 0 {
		names = append(names, overrulings(r)...)
	}
	return slices.DeleteFunc(names, func(name Name) bool { return Against(r, name) != "" })
}

func useful(r run.Run) []Name {
	switch {
	case r.Waiting == run.ForApproval:
		return []Name{Approve, Revise}
	case r.Waiting == run.ForAnswers:
		return []Name{Revise}
	case r.Waiting == run.ForOtherFix:
		return []Name{Retry}
	case r.Active(), len(r.Pending) > 0:
		return nil
	case r.Stop == nil:
		if published := r.Published(); published != nil && r.SignOffs[published.Head].Login == "" && !r.Local() {
			return []Name{SignOff}
		}
		return nil
	case r.Stop.Behind:
		return []Name{Resolve}
	case len(r.Plans) == 0:
		return []Name{Retry}
	}
	return []Name{Retry, Revise}
}
