package run

import (
	"slices"

	"proofmill/forge"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/judge"
)

// Cause is why a round after the first began.
type Cause string

// The causes.
const (
	Review   Cause = "review"
	FailedCI Cause = "ci"
	Conflict Cause = "conflict"
	Push     Cause = "push"
	Recheck  Cause = "recheck"
)

// FollowUp asks for another round on an open pull request.
type FollowUp struct {
	Cause   Cause      `json:"cause,omitempty"`
	By      forge.User `json:"by,omitzero"`
	Request string     `json:"request,omitempty"`
	// At is the commit that it is about, if it is about one.
	At string `json:"at,omitempty"`
	// Remarks are the comments on lines that it is to answer, without their words, which Request has.
	Remarks []forge.Comment `json:"remarks,omitempty"`
}

// Round is one pass from a starting commit to a gated one.
type Round struct {
	Number int `json:"number"`
	FollowUp
	Hints []string `json:"hints,omitempty"`

	// Base is what the gates measure from, and Tip the base branch's latest commit.
	Base string `json:"base"`
	Tip  string `json:"tip"`
	// Tested is the tip with which the published change was last tested.
	Tested string `json:"tested,omitempty"`
	// Replaces is a commit of the run's own on the branch, which this round's takes the place of.
	Replaces string `json:"replaces,omitempty"`
	// Start is the round's parent commit. Merging is a second one.
	Start   string `json:"start"`
	Merging string `json:"merging,omitempty"`
	// Work is the change as the builder may see it; Candidate adds the held-out tests.
	Work      string `json:"work"`
	Candidate string `json:"candidate,omitempty"`
	// Head is set once the round was published.
	Head string `json:"head,omitempty"`

	// TesterStart is what the tester works on, whatever the builder does meanwhile.
	TesterStart string                    `json:"tester_start,omitempty"`
	TesterFiles []git.Entry               `json:"tester_files,omitempty"`
	HeldOut     []string                  `json:"held_out,omitempty"`
	Proofs      []envelope.CriterionTests `json:"proofs,omitempty"`
	// Correction is the tester's change to held-out tests that had failed.
	Correction string `json:"correction,omitempty"`
	// Rechecking is set while only held-out tests stand against the work.
	Rechecking bool `json:"rechecking,omitempty"`
	// Conflicts are the files of Work that a merge left markers in.
	Conflicts []string `json:"conflicts,omitempty"`

	// Foreign are people's commits on the branch, and Exempt the files as they left them.
	Foreign []git.Logged `json:"foreign,omitempty"`
	Exempt  []git.Entry  `json:"exempt,omitempty"`

	Summary string           `json:"summary,omitempty"`
	Opinion *envelope.Review `json:"opinion,omitempty"`
	Verdict *judge.Verdict   `json:"verdict,omitempty"`
	// Notes, Sections and Replies are the builder's words for the reviewer, the pull request's template and Remarks.
	Notes    []string           `json:"notes,omitempty"`
	Sections []envelope.Section `json:"sections,omitempty"`
	Replies  []envelope.Reply   `json:"replies,omitempty"`
	// HasFragment is set when the candidate adds a changelog fragment, and AskedFragment once the builder was sent back for one.
	HasFragment   bool `json:"has_fragment,omitempty"`
	AskedFragment bool `json:"asked_fragment,omitempty"`
	// Judged names the gates that Verdict answers, as the pipeline spells them.
	Judged []string `json:"judged,omitempty"`

	// LastFailure identifies the latest failure with its tree, and Repeats counts it.
	LastFailure string `json:"last_failure,omitempty"`
	Repeats     int    `json:"repeats,omitempty"`
	// Restarts counts the times that the runner itself sent work round again.
	Restarts int `json:"restarts,omitempty"`
}

// Round returns the latest round, or nil.
func (p Progress) Round() *Round {
	if len(p.Rounds) == 0 {
		return nil
	}
	return &p.Rounds[len(p.Rounds)-1]
}

// Published returns the latest round that was published, or nil.
func (p Progress) Published() *Round {
	for i, round := range slices.Backward(p.Rounds) {
		if round.Head != "" {
			return &p.Rounds[i]
		}
	}
	return nil
}

// OwnBase is the base of the last commit that the run itself made.
func (p Progress) OwnBase() (base string) {
	for _, round := range p.Rounds {
		if round.Head != "" && round.Head != round.Start {
			base = round.Base
		}
	}
	return base
}

// Gates lists the latest round's results.
func (p Progress) Gates() []judge.Result {
	if round := p.Round(); round != nil && round.Verdict != nil {
		return round.Verdict.Results
	}
	return nil
}

// The names of the files that are stored with a run.
const (
	// PackFile holds the commits that the base branch lacks.
	PackFile = "pack"
	// PatchFile is the latest change, proved or not, without its secrets.
	PatchFile = "patch"
	// SecretsFile lists the credentials that the run's work has held, so that none is ever shown. Nothing serves it.
	SecretsFile = "secrets"
)

// EvidenceFile names the stored evidence of a commit.
func EvidenceFile(head string) string { return "evidence/" + head }
