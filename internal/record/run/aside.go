package run

import (
	"time"

	"proofmill/forge"
	"proofmill/internal/record/brief"
)

// The kinds of aside. An aside that calls an agent appears in Steps under this name.
const (
	// Answer has a read-only agent answer a question.
	Answer = "@answer"
	// SharePatch puts the unproved patch where a writer can fetch it.
	SharePatch = "@patch"
)

// Aside is a side job, such as answering a question. It leaves the run where it stands, whatever its state.
type Aside struct {
	Kind string `json:"kind"`
	// Asked is the comment that asked for the aside.
	Asked forge.Comment `json:"asked,omitzero"`
	// On is the issue or pull request that holds the comment.
	On int `json:"on,omitempty"`
	// Talk is a thread's earlier comments, followed by the question.
	Talk []brief.Remark `json:"talk,omitempty"`

	Due   time.Time `json:"due"`
	Tries int       `json:"tries,omitempty"`
}

// NextLook is when a worker should next take the run up, for a node, an aside or a retest; zero if never.
func (r Run) NextLook() time.Time {
	if r.InBackground() {
		return r.Retest.Due
	}
	if len(r.Asides) > 0 && (r.Due.IsZero() || r.Asides[0].Due.Before(r.Due)) {
		return r.Asides[0].Due
	}
	return r.Due
}
