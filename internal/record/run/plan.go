package run

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"time"

	"proofmill/forge"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge"
)

// Plan is one numbered proposal. Its Body includes every amendment before it.
type Plan struct {
	Number int           `json:"number"`
	Body   envelope.Plan `json:"body"`
	// BriefDigest identifies the brief that the plan was made for.
	BriefDigest string `json:"brief_digest"`
	// Base is the commit that the plan was made for.
	Base string `json:"base"`
	// TestCounts says how many existing tests each of Body.ChangesTests covers.
	TestCounts []int `json:"test_counts,omitempty"`
	// DocsOnly is set when the plan may write nothing but docs.
	DocsOnly bool `json:"docs_only,omitempty"`
	// WritesSource is set when the plan may write more than tests and docs.
	WritesSource bool             `json:"writes_source,omitempty"`
	Critique     *envelope.Review `json:"critique,omitempty"`
	Amendment    *Amendment       `json:"amendment,omitempty"`

	// PostedOn is the issue or pull request that holds the plan's comment.
	PostedOn int `json:"posted_on,omitempty"`
	// Posted is the digest of the plan's comment.
	Posted   string    `json:"posted,omitempty"`
	Replaced bool      `json:"replaced,omitempty"`
	Approval *Approval `json:"approval,omitempty"`
}

// Amendment is what a plan adds to the approved plan.
type Amendment struct {
	Files        []envelope.Need    `json:"files,omitempty"`
	Criteria     []judge.Criterion  `json:"criteria,omitempty"`
	ChangesTests []judge.TestChange `json:"changes_tests,omitempty"`
	Diff         string             `json:"diff,omitempty"`
	// Untestable are criteria that only a person will judge from now on.
	Untestable []envelope.Untestable `json:"untestable,omitempty"`
	// Dropped are criteria that a follow-up has overtaken.
	Dropped []envelope.Dropped `json:"dropped,omitempty"`
	// Requested is set when it holds only what a writer's request needs of the tests, so that the request can approve it.
	Requested bool `json:"requested,omitempty"`
	// Release is the tag that the approval creates.
	Release string `json:"release,omitempty"`
}

// Approval is a person's yes to one plan.
type Approval struct {
	By  forge.User `json:"by"`
	At  time.Time  `json:"at"`
	URL string     `json:"url,omitempty"`
	// ByRequest is set when By asked for a change that needed the amendment, and was not asked again.
	ByRequest bool `json:"by_request,omitempty"`
}

// Digest identifies what the plan says.
func (p Plan) Digest() string {
	raw, _ := json.Marshal(p.Body) // plain data
	return Digest(raw)
}

// Digest returns a SHA-256 in hex.
func Digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// LacksRedGreen reports whether the plan changes source that no failing test will have asked for.
func (p Plan) LacksRedGreen() bool {
	return p.WritesSource && !slices.ContainsFunc(p.Body.Criteria, func(c judge.Criterion) bool {
		return c.ProvedBy() == judge.RedGreen && c.Priority == judge.Must
	})
}

// Plan returns the latest plan, or nil.
func (p Progress) Plan() *Plan {
	if len(p.Plans) == 0 {
		return nil
	}
	return &p.Plans[len(p.Plans)-1]
}

// Approved returns the plan in force, or nil.
func (p Progress) Approved() *Plan {
	for i, plan := range slices.Backward(p.Plans) {
		if plan.Approval != nil && !plan.Replaced {
			return &p.Plans[i]
		}
	}
	return nil
}

// Approvals lists the plan in force and the plans that it amends, oldest first.
func (p Progress) Approvals() []Plan {
	return slices.DeleteFunc(slices.Clone(p.Plans), func(plan Plan) bool { return plan.Approval == nil || plan.Replaced })
}
