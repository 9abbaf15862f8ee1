package command

import (
	"slices"
	"strings"
	"unicode"

	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/merge"
	"proofmill/internal/judge/gates/secrets"
	"proofmill/internal/judge/waiver"
	"proofmill/internal/record/run"
	"proofmill/internal/text/usertext"
)

// The obstacles to overruling a gate.
const (
	NothingRefused Obstacle = "nothing-refused"
	NotADraft      Obstacle = "not-a-draft"
	ProtectedPath  Obstacle = "protected-path"
	HoldsSecret    Obstacle = "holds-secret"
	MayHoldSecret  Obstacle = "may-hold-secret"
	Conflicts      Obstacle = "conflicts"
)

const maxReason = 1000

// againstWaiving lets a commit on the forge take a further waiver while its gates still take up the last.
func againstWaiving(r run.Run) Obstacle {
	round := r.Round()
	switch {
	case round == nil || len(round.Unwaived()) == 0 || r.Merged != "":
		return NothingRefused
	case r.Check != nil:
		return ""
	case r.PullClosed:
		return NoOpenPull
	case round.Head != "":
		return unless(r.Stop != nil || r.Node == run.Regate, NothingRefused)
	}
	return againstOverruling(r)
}

// againstOverruling is for work that is not published. The refusal must be of the work as it stands.
func againstOverruling(r run.Run) Obstacle {
	round := r.Round()
	switch {
	case r.Stop == nil || round == nil || round.Head != "" || len(round.Unwaived()) == 0 || r.Approved() == nil:
		return NothingRefused
	case r.Node == run.Prepare || r.Plan() != r.Approved() && !r.Plan().Replaced: // another plan was on its way
		return NothingRefused
	case r.State != run.Refused && round.Candidate == "":
		return NothingRefused
	case r.PullClosed:
		return NoOpenPull
	}
	return unless(r.Published() != nil || issueIsOpen(r), NoOpenIssue)
}

// AgainstWaiverOf returns what keeps one failed gate of the latest round from being waived, or "".
// A commit that is on the forge already is not pushed by a waiver, so there any secret can be waived.
func AgainstWaiverOf(r run.Run, result judge.Result) Obstacle {
	round := r.Round()
	switch {
	case waiver.ProtectedPath(r.Setup.Config, result) != "":
		return ProtectedPath
	case result.Name == secrets.Gate.Name && round.Head == "" && !secrets.OnlyGeneric.Of(round.Verdict):
		return HoldsSecret
	case result.Name == merge.Gate.Name && (round.Head == "" || round.HasConflicts()):
		return Conflicts
	}
	return ""
}

func againstDraft(r run.Run) Obstacle {
	if obstacle := againstOverruling(r); obstacle != "" {
		return obstacle
	}
	if r.Published() != nil && !r.Drafted {
		return NotADraft
	}
	if !r.HasUnprovedWork() && r.Round().Candidate == "" {
		return NoPatch
	}
	return AgainstPushing(r)
}

// AgainstPushing returns what the latest round's verdict shows that must not reach the forge, or "".
func AgainstPushing(r run.Run) Obstacle {
	for _, result := range r.Round().Unwaived() {
		obstacle := AgainstWaiverOf(r, result)
		if obstacle == ProtectedPath || obstacle == HoldsSecret {
			return obstacle
		}
		if result.Name == secrets.Gate.Name {
			return MayHoldSecret
		}
	}
	return ""
}

// overrulings offers a waiver only if waivers could let the work pass.
func overrulings(r run.Run) []Name {
	if CanBeWaived(r) {
		return []Name{Draft, Waive}
	}
	return []Name{Draft}
}

// CanBeWaived reports whether every gate that refuses the latest round can be waived.
func CanBeWaived(r run.Run) bool {
	return againstWaiving(r) == "" && !slices.ContainsFunc(r.Round().Unwaived(), func(result judge.Result) bool { return AgainstWaiverOf(r, result) != "" })
}

// SplitWaiver finds the gate with which a waiver's text starts. A gate's name may hold spaces, so the longest wins.
func SplitWaiver(text string, failed []judge.Result) (gate judge.Result, reason string, found bool) {
	text = strings.TrimLeft(strings.Join(strings.Fields(text), " "), "`\"'")
	for _, result := range failed {
		name := result.Name
		if len(name) <= len(gate.Name) || len(text) < len(name) || !strings.EqualFold(text[:len(name)], name) {
			continue
		}
		rest := strings.TrimLeft(text[len(name):], "`\"':,")
		if rest == "" || rest[0] == ' ' {
			gate, reason, found = result, rest, true
		}
	}
	reason = strings.TrimPrefix(strings.TrimSpace(reason), "- ")
	if !strings.ContainsFunc(reason, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		reason = ""
	}
	return gate, usertext.Clip(reason, maxReason), found
}
