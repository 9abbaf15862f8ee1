package run

import (
	"cmp"
	"fmt"
	"slices"
	"time"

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
	// At is the commit that the follow-up is about, if any.
	At string `json:"at,omitempty"`
	// For is the merge that had no verdict, if that caused the follow-up.
	For Merge `json:"for,omitzero"`
	// Sources are the keys of the reviews and comments that ask for the follow-up.
	Sources []string `json:"sources,omitempty"`
	// Remarks are the comments on lines that the round is to answer. Their text is in Request.
	Remarks []forge.Comment `json:"remarks,omitempty"`
	// OnlyRemarks is set when Request asks for nothing besides them.
	OnlyRemarks bool `json:"only_remarks,omitempty"`
	// Others asked before By did, for what was joined into this follow-up.
	Others []forge.User `json:"others,omitempty"`
}

// Round is one pass from a starting commit to a gated commit.
type Round struct {
	Number int `json:"number"`
	FollowUp
	Hints []string `json:"hints,omitempty"`

	// Base is the commit that the gates measure from.
	Base string `json:"base"`
	// Tip is the base branch's latest commit.
	Tip string `json:"tip"`
	// Into is the base branch.
	Into string `json:"into,omitempty"`
	// Rules names the rules in force, as in a Merge.
	Rules string `json:"rules,omitempty"`
	// Outdated is set once a retest showed that the verdict no longer holds.
	Outdated bool `json:"outdated,omitempty"`
	// Began is when the round began; zero for a run's first.
	Began time.Time `json:"began,omitzero"`
	// Tested is the tip with which the published change was last tested.
	Tested string `json:"tested,omitempty"`
	// Replaces is the run's own commit on the branch that this round's commit replaces.
	Replaces string `json:"replaces,omitempty"`
	// Start is the round's parent commit.
	Start string `json:"start"`
	// Merging is the second parent, if the round is a merge.
	Merging string `json:"merging,omitempty"`
	// Work is the change as the builder may see it.
	Work string `json:"work"`
	// Candidate is Work with the held-out tests.
	Candidate string `json:"candidate,omitempty"`
	// Head is set once the round was published.
	Head string `json:"head,omitempty"`

	// TesterStart is what the tester works on, whatever the builder does meanwhile.
	TesterStart string                    `json:"tester_start,omitempty"`
	TesterFiles []git.Entry               `json:"tester_files,omitempty"`
	HeldOut     []string                  `json:"held_out,omitempty"`
	Proofs      []envelope.CriterionTests `json:"proofs,omitempty"`
	// HeldOutTests has, by file, the tests that Work lacks in a file that it otherwise has.
	HeldOutTests  map[string][]string `json:"held_out_tests,omitempty"`
	TesterSummary string              `json:"tester_summary,omitempty"`
	// TestsSuffice is set when the tester says that a follow-up asks for nothing else.
	TestsSuffice bool `json:"tests_suffice,omitempty"`
	// TestsLinted is set once the linters have seen the tests before the code.
	TestsLinted bool `json:"tests_linted,omitempty"`
	// Correction is the tester's change to held-out tests that had failed.
	Correction string `json:"correction,omitempty"`
	// Rechecking is set while only held-out tests stand against the work.
	Rechecking bool `json:"rechecking,omitempty"`
	// Conflicts are the files of Work that a merge left markers in.
	Conflicts []string `json:"conflicts,omitempty"`

	// Foreign lists people's commits on the branch.
	Foreign []git.Logged `json:"foreign,omitempty"`
	// Exempt lists the files as those people left them.
	Exempt []git.Entry `json:"exempt,omitempty"`

	Summary string           `json:"summary,omitempty"`
	Opinion *envelope.Review `json:"opinion,omitempty"`
	Verdict *judge.Verdict   `json:"verdict,omitempty"`
	// Notes are the builder's words for the reviewer.
	Notes []string `json:"notes,omitempty"`
	// Overtaken are the plan's risks and the earlier rounds' notes that no longer hold.
	Overtaken []string `json:"overtaken,omitempty"`
	// Changes are those from Base to Head.
	Changes []git.Stat `json:"changes,omitempty"`
	// Sections are the builder's words for the pull request's template.
	Sections []envelope.Section `json:"sections,omitempty"`
	// Replies are the builder's answers to Remarks.
	Replies []envelope.Reply `json:"replies,omitempty"`
	// HasFragment is set when the candidate adds a changelog fragment.
	HasFragment bool `json:"has_fragment,omitempty"`
	// AskedFragment is set once the builder was sent back for a fragment.
	AskedFragment bool `json:"asked_fragment,omitempty"`
	// Judged names the gates that Verdict answers, as the pipeline spells them.
	Judged []string `json:"judged,omitempty"`

	// Waivers are what people have let pass. Verdict is marked with one only once the gates have taken it up.
	Waivers      []Waiver      `json:"waivers,omitempty"`
	GateDisputes []GateDispute `json:"gate_disputes,omitempty"`

	// Idle holds, by node, a digest of all that its agent was given when it last changed nothing.
	Idle map[string]string `json:"idle,omitempty"`
	// DoubtedTree is the last tree that went back to an agent unverified, and not refused.
	DoubtedTree string `json:"doubted_tree,omitempty"`
	// ToldDifferences is set once the builder has had its one turn at the differences in behaviour.
	ToldDifferences bool `json:"told_differences,omitempty"`
	// LastFailure identifies the latest failure together with its tree.
	LastFailure string `json:"last_failure,omitempty"`
	// Repeats counts how often LastFailure has occurred.
	Repeats int `json:"repeats,omitempty"`
	// Restarts counts the times that the runner itself sent work round again.
	Restarts int `json:"restarts,omitempty"`
}

// HoldsOut reports whether the builder has not seen a file, or not whole.
func (r *Round) HoldsOut(file string) bool {
	return slices.Contains(r.HeldOut, file) || len(r.HeldOutTests[file]) > 0
}

// Previous returns the published round that the latest round follows, or nil.
func (p Progress) Previous() *Round {
	p.Rounds = p.Rounds[:max(0, len(p.Rounds)-1)]
	return p.Published()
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

// BeginRound adds a round that starts from the published commit, and forgets what agents were told in the last round.
func (p *Progress) BeginRound(followUp FollowUp, now time.Time) {
	last := p.Published()
	last.Into = cmp.Or(last.Into, p.Setup.BaseBranch)
	if into := followUp.For.Into; into != "" && into != p.Setup.BaseBranch {
		setup := *p.Setup
		setup.BaseBranch, setup.OffDefault = into, true
		p.Setup = &setup
	}
	p.Rounds = append(p.Rounds, Round{
		Number: len(p.Rounds) + 1, FollowUp: followUp, Began: now, Into: p.Setup.BaseBranch, Rules: p.Round().Rules,
		Base: last.Base, Tip: last.Tip, Start: last.Head, Work: last.Head,
		TesterFiles: slices.Clone(last.TesterFiles), Proofs: slices.Clone(last.Proofs),
		Foreign: slices.Clone(last.Foreign), Exempt: slices.Clone(last.Exempt),
	})
	p.Traversals, p.Tell, p.Notes = map[string]int{}, nil, map[string][]string{}
}

// Answered lists the keys of the reviews and comments that published rounds were made for.
func (p Progress) Answered() (sources []string) {
	for _, round := range p.Rounds {
		if round.Head != "" {
			sources = append(sources, round.Sources...)
		}
	}
	return sources
}

// HasAnswered reports whether all that asks for a follow-up has been answered by a published round.
func (p Progress) HasAnswered(followUp FollowUp) bool {
	answered := p.Answered()
	return len(followUp.Sources) > 0 && !slices.ContainsFunc(followUp.Sources, func(key string) bool { return !slices.Contains(answered, key) })
}

// LatestWork is the round whose change people are shown: unpublished work if there is any, and otherwise the published commit.
func (p Progress) LatestWork() *Round {
	if p.HasUnprovedWork() {
		return p.Round()
	}
	return cmp.Or(p.Published(), p.Round())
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
	// SecretsFile lists the credentials that the run's work has held, so that none is ever shown. Nothing serves it.
	SecretsFile = "secrets"
)

// PatchFile names the stored change of a round, proved or not, without its secrets.
func PatchFile(round int) string { return fmt.Sprint("patch/", round) }

// RulingFile names what some gates said, by a digest of all that they were given. Nothing serves it.
func RulingFile(digest string) string { return "ruling/" + digest }

// EvidenceFile names the stored evidence of a commit.
func EvidenceFile(head string) string { return "evidence/" + head }
