// Package evidence signs and checks the record of what the gates saw on one commit.
//
// It is an in-toto statement in a DSSE envelope. Evidence that any release
// wrote must open in every later one: add fields, and never change what one means.
package evidence

import (
	"cmp"
	"time"

	"proofmill/internal/agent"
	"proofmill/internal/config"
	"proofmill/internal/git"
	"proofmill/internal/judge"
)

// The names of the format and its parts.
const (
	payloadType   = "application/vnd.in-toto+json"
	statementType = "https://in-toto.io/Statement/v1"
	predicateType = "urn:proofmill:evidence:v1"

	// RefPrefix and a commit's id name the ref that holds its evidence, in a file named File.
	RefPrefix = "refs/proofmill/evidence/"
	File      = "evidence.json"
	KeyFile   = "public-key.pem"
)

// Record is the statement's predicate.
type Record struct {
	Run        string    `json:"run"`
	Round      int       `json:"round"`
	Repository string    `json:"repository"`
	Issue      int       `json:"issue,omitempty"`
	Proofmill  string    `json:"proofmill"`
	SignedAt   time.Time `json:"signed_at"`
	// Accepted is false when a blocking gate failed and was not waived, as on a person's push or a draft.
	Accepted bool `json:"accepted"`
	// Grade is set for a check.
	Grade judge.Grade `json:"verdict,omitempty"`

	BriefDigest string     `json:"brief_sha256"`
	PlanDigest  string     `json:"plan_sha256"`
	Approvals   []Approval `json:"approvals"`

	// PlannedBase differs from Base when the base branch moved after planning.
	PlannedBase string       `json:"planned_base"`
	Base        string       `json:"base"`
	Head        string       `json:"head"`
	Foreign     []git.Logged `json:"commits_by_people,omitempty"`
	// BaseBranch is the branch whose tip Subject names.
	BaseBranch string `json:"base_branch,omitempty"`
	// Rules is git's id for the .proofmill folder at that tip, or "none". If it is absent, the
	// rules were those of Base.
	Rules string `json:"rules,omitempty"`
	// Answers are the keys of the reviews and comments that the run's commits so far were made for.
	Answers []string `json:"answers,omitempty"`

	Pipeline   string                       `json:"pipeline"`
	Config     config.Config                `json:"config"`
	Proposed   *config.Proposal             `json:"proposed_recipe,omitempty"`
	Servers    config.Servers               `json:"servers,omitempty"`
	Sandbox    string                       `json:"sandbox"`
	Toolchains map[string]string            `json:"toolchains,omitempty"`
	Agents     map[string]agent.Description `json:"agents"`

	// Judged names the gates that ran.
	Judged []string `json:"judged"`
	// Subject is all else that running those gates again needs.
	Subject Subject `json:"subject"`
	judge.Verdict
}

// asRun fills the gaps in a base's config with the recipe that the record's tests ran by.
func (r Record) asRun(cfg config.Config) config.Config {
	cfg.Recipe = cmp.Or(cfg.Recipe, r.Config.Recipe)
	return r.Servers.Under(r.Proposed.Under(cfg))
}

// Approval is a person's yes to one plan.
type Approval struct {
	Plan       int       `json:"plan"`
	PlanDigest string    `json:"plan_sha256"`
	Approver   string    `json:"approver"`
	ApproverID int64     `json:"approver_id,omitempty"`
	At         time.Time `json:"at"`
	URL        string    `json:"url,omitempty"`
	// ByRequest is set when the approver asked for a change that needed the amendment, and was not asked again.
	ByRequest bool `json:"by_request,omitempty"`
}

type statement struct {
	Type          string    `json:"_type"`
	Subject       []subject `json:"subject"`
	PredicateType string    `json:"predicateType"`
	Predicate     Record    `json:"predicate"`
}

type subject struct {
	Name   string            `json:"name"`
	Digest map[string]string `json:"digest"`
}
