// Package run holds the record of one brief going through one pipeline.
//
// A Run is plain data that makes a JSON round trip at every step, so any
// worker can continue it. Stored runs must open in every later version: add
// fields, and never change what one means.
package run

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"time"

	"proofmill/forge"
	"proofmill/internal/agent"
	"proofmill/internal/config"
	"proofmill/internal/judge/gates/tests"
	"proofmill/internal/record/brief"
	"proofmill/internal/record/pipeline"
)

// State is how a run stands.
type State string

// The states. A run is Refused by a gate, and Failed for any other cause.
const (
	Running  State = "running"
	Waiting  State = "waiting"
	Accepted State = "accepted"
	Refused  State = "refused"
	Failed   State = "failed"
	Aborted  State = "aborted"
)

// Wait is what a waiting run waits for.
type Wait string

// What a run can wait for.
const (
	ForApproval   Wait = "approval"
	ForAnswers    Wait = "answers"
	ForDependency Wait = "dependency"
	ForOtherFix   Wait = "other-fix"
)

// Withdrawal is why an issue no longer asks for work.
type Withdrawal string

// The ways in which an issue is withdrawn.
const (
	Unlabelled  Withdrawal = "unlabelled"
	IssueClosed Withdrawal = "closed"
	IssueGone   Withdrawal = "gone"
)

// The runner's own stages, which stand in Progress.Node like nodes.
const (
	// Prepare reads the brief and the base, and runs the base's suite.
	Prepare = "@prepare"
	// Follow starts a round from the pull request's branch as it now stands.
	Follow = "@follow"
	// Regate judges a commit that is already on that branch.
	Regate = "@regate"
	// Draft publishes refused work as a draft, because a person asked.
	Draft = "@draft"
	// Rebase moves unpublished work onto the base branch's tip.
	Rebase = "@rebase"
)

// LocalForge is the forge of runs on a local repository.
const LocalForge = "local"

// Run is one brief going through one pipeline.
type Run struct {
	ID    string     `json:"id"`
	Forge string     `json:"forge"`
	Repo  forge.Repo `json:"repo"`
	Issue int        `json:"issue,omitempty"`
	// Seq counts the runs of one issue.
	Seq int `json:"seq,omitempty"`
	// Labelling is the id of the last labelling that was acted on.
	Labelling int64      `json:"labelling,omitempty"`
	Starter   forge.User `json:"starter"`
	// Requested is the pipeline that the label or the flag named.
	Requested string `json:"requested,omitempty"`
	// OnlyAgent plays every role, whatever the repository chooses.
	OnlyAgent   string `json:"only_agent,omitempty"`
	Preapproved bool   `json:"preapproved,omitempty"`
	// Config is the operator's config that a local run was started with.
	Config string `json:"config,omitempty"`

	// Check is set if the run is a check.
	Check *Check `json:"check,omitempty"`

	State   State `json:"state"`
	Waiting Wait  `json:"waiting,omitempty"`
	Stop    *Stop `json:"stop,omitempty"`
	Queued  bool  `json:"queued,omitempty"`
	// Outage says why a running run is parked.
	Outage string `json:"outage,omitempty"`
	// Outages counts the times in a row that the run was parked.
	Outages int `json:"outages,omitempty"`
	// OutageCause is the error behind Outage, which only the operator is shown.
	OutageCause string `json:"outage_cause,omitempty"`
	Passive     bool   `json:"passive,omitempty"`
	// Merged is the commit in which the work reached the base branch.
	Merged     string `json:"merged,omitempty"`
	PullClosed bool   `json:"pull_closed,omitempty"`
	// Withdrawn is how the issue stood when it was last seen, if it was not open and labelled.
	Withdrawn Withdrawal `json:"withdrawn,omitempty"`
	// Endings counts the times that the run was settled.
	Endings int `json:"endings,omitempty"`

	Pending []FollowUp `json:"pending,omitempty"`
	Asides  []Aside    `json:"asides,omitempty"`
	Retest  Retest     `json:"retest,omitzero"`
	// Repairs are the commits whose failing CI was taken up.
	Repairs  []string              `json:"repairs,omitempty"`
	SignOffs map[string]forge.User `json:"sign_offs,omitempty"`
	// Reviewed is the commit whose sign-off is an approving review, which can be taken back.
	Reviewed string `json:"reviewed,omitempty"`

	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`
	// Due is when a worker should next look at the run; zero if only a person can move it.
	Due time.Time `json:"due,omitzero"`

	Progress
}

// Progress is the part of a run that the worker holding its lease changes. Anyone else who
// changes the progress must take that lease away.
type Progress struct {
	Brief    brief.Brief `json:"brief"`
	IssueURL string      `json:"issue_url,omitempty"`
	Author   forge.User  `json:"author,omitzero"`
	Setup    *Setup      `json:"setup,omitempty"`
	// Node is what runs next: a node of the pipeline, or a stage of the runner's.
	Node string `json:"node"`

	Plans  []Plan  `json:"plans,omitempty"`
	Rounds []Round `json:"rounds,omitempty"`
	Steps  []Step  `json:"steps,omitempty"`

	Outputs    pipeline.Outputs `json:"outputs"`
	Traversals map[string]int   `json:"traversals"`
	// Calls counts the calls of each role.
	Calls map[string]int `json:"calls"`
	// Tell holds the last node's message for the next agent, by role; "" is for any role.
	Tell map[string]string `json:"tell,omitempty"`
	// Notes wait, by role, until that role is next called.
	Notes map[string][]string `json:"notes"`
	// Feedback is all that people answered to plans and questions.
	Feedback  []brief.Remark `json:"feedback,omitempty"`
	Questions []string       `json:"questions,omitempty"`
	// Blockers are the issues, briefs or pull requests that the run waits for.
	Blockers []string `json:"blockers,omitempty"`
	// PastFixes is set once a person chose to go on despite another pull request.
	PastFixes bool   `json:"past_fixes,omitempty"`
	Escalated bool   `json:"escalated,omitempty"`
	Replanned string `json:"replanned,omitempty"`
	// Setback is the failure that the next plan follows.
	Setback *Stop `json:"setback,omitempty"`

	Spent   Spend       `json:"spent"`
	Branch  string      `json:"branch,omitempty"`
	Pull    *forge.Pull `json:"pull,omitempty"`
	Release string      `json:"release,omitempty"`
	// Drafted is set once refused work was published as a draft.
	Drafted bool `json:"drafted,omitempty"`
}

// Setup is what was read from the base commit.
type Setup struct {
	Pipeline   *pipeline.Pipeline `json:"pipeline"`
	Config     config.Config      `json:"config"`
	BaseBranch string             `json:"base_branch"`
	// AddedGates are asked for by rules that the base branch took on after the pipeline was read.
	AddedGates []string `json:"added_gates,omitempty"`
	// OffDefault is set when the base is not the default branch, so a merge does not close the issue.
	OffDefault bool      `json:"off_default,omitempty"`
	Guidance   string    `json:"guidance,omitempty"`
	Baseline   *Baseline `json:"baseline,omitempty"`
	// Linters are the linters that the repository declares outside its config.
	Linters []Linter `json:"checks,omitempty"`
	// Conventional is set when the base's history follows Conventional Commits.
	Conventional bool      `json:"conventional,omitempty"`
	PullTemplate string    `json:"pull_template,omitempty"`
	Fragments    Fragments `json:"fragments,omitzero"`
	// Caveats are what a reader of the plan should know about this repository.
	Caveats []string `json:"caveats,omitempty"`
	// Recipe is the level of the workflows' recipe that worked on the base. It is empty if there is no recipe.
	Recipe string `json:"recipe,omitempty"`
	// Proposed is an agent's recipe, which has run on the base. It is nil unless no other worked.
	Proposed *config.Proposal `json:"proposed_recipe,omitempty"`
	// Servers are those that nothing declares, and that the base's tests were seen to need.
	Servers config.Servers `json:"servers,omitempty"`
	// Root is the root folder in which the base was tested: the host, or an image with its digest.
	Root string `json:"root,omitempty"`
	// Uncovered are the steps of the project's CI that no gate covers, in Markdown.
	Uncovered []string `json:"uncovered,omitempty"`
}

// Fragments is where a repository keeps one changelog file for each change.
type Fragments struct {
	Folder   string   `json:"folder"`
	Examples []string `json:"examples,omitempty"`
}

// Baseline is the suite on the untouched base.
type Baseline struct {
	Passed     int               `json:"passed"`
	Failed     int               `json:"failed"`
	Skipped    int               `json:"skipped"`
	PerTest    bool              `json:"per_test"`
	Command    string            `json:"command,omitempty"`
	Toolchains map[string]string `json:"toolchains,omitempty"`
	// Failing lists the tests that fail.
	Failing []tests.Excuse `json:"failing,omitempty"`
	// NotRun lists the projects and files whose tests are no part of the suite.
	NotRun []string `json:"not_run,omitempty"`
}

// Stop says why a run was not accepted, and where a retry goes on.
type Stop struct {
	Reason string `json:"reason"`
	Remedy string `json:"remedy,omitempty"`
	Output string `json:"output,omitempty"`
	// Config is YAML to paste into the repository's config.
	Config string `json:"config,omitempty"`
	// Misconfigured is set when a config or pipeline is wrong, rather than the work.
	Misconfigured bool   `json:"misconfigured,omitempty"`
	Resume        string `json:"resume,omitempty"`
	// Behind is set when published work must be brought onto the base's tip, and judging it again would not help.
	Behind bool `json:"behind,omitempty"`
}

// Spend is what agents used, or a cap on it.
type Spend struct {
	Time     time.Duration `yaml:"time" json:"time_ns"`
	Tokens   int64         `yaml:"tokens" json:"tokens"`
	USD      float64       `yaml:"usd" json:"usd"`
	Attempts int           `yaml:"attempts" json:"attempts"`
}

// Plus returns the sum.
func (s Spend) Plus(more Spend) Spend {
	return Spend{s.Time + more.Time, s.Tokens + more.Tokens, s.USD + more.USD, s.Attempts + more.Attempts}
}

// SpentOutsideSteps is the money and the tokens of the steps that were cut short.
func (p Progress) SpentOutsideSteps() Spend {
	rest := Spend{Tokens: p.Spent.Tokens, USD: p.Spent.USD}
	for _, step := range p.Steps {
		rest.Tokens -= step.Spent.Tokens
		rest.USD = max(0, rest.USD-step.Spent.USD)
	}
	return rest
}

// RepoKey names a repository among all forges.
func RepoKey(forgeName string, repo forge.Repo) string {
	return fmt.Sprintf("%s-%d", forgeName, repo.ID)
}

// RepoKey names the run's repository among all forges.
func (r Run) RepoKey() string { return RepoKey(r.Forge, r.Repo) }

// Local reports whether the run is on a local repository.
func (r Run) Local() bool { return r.Forge == LocalForge }

// Active reports whether the run has not been settled.
func (r Run) Active() bool { return r.State == Running || r.State == Waiting }

// PullIsOpen reports whether the run has published work that can still be changed.
func (r Run) PullIsOpen() bool {
	return r.Published() != nil && !r.PullClosed && r.Merged == "" && r.Check == nil
}

// HasUnprovedWork reports whether the latest round changed something that was not published.
func (p Progress) HasUnprovedWork() bool {
	round := p.Round()
	return round != nil && round.Head == "" && round.Work != round.Start
}

// PipelineName is the pipeline in use, or the requested name until the pipeline is read.
func (r Run) PipelineName() string {
	if r.Setup == nil {
		return r.Requested
	}
	return r.Setup.Pipeline.Name
}

// Refusals lists the responsible gate for each time that work was sent back or refused.
func (p Progress) Refusals() (gates []string) {
	for _, step := range p.Steps {
		gates = append(gates, step.RefusedBy...)
	}
	return gates
}

// Agents lists the agent that played each role.
func (p Progress) Agents() map[string]agent.Description {
	agents := map[string]agent.Description{}
	for _, step := range p.Steps {
		if step.Agent != nil {
			agents[step.Role] = *step.Agent
		}
	}
	return agents
}

// New returns a run that has yet to start.
func New(forgeName string) Run {
	id := make([]byte, 6)
	_, _ = rand.Read(id) // never fails
	return Run{
		ID: hex.EncodeToString(id), Forge: forgeName, Created: time.Now(),
		Progress: Progress{Node: Prepare, Outputs: pipeline.Outputs{}, Traversals: map[string]int{}, Calls: map[string]int{}, Notes: map[string][]string{}},
	}
}
