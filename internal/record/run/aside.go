package run

import (
	"time"

	"proofmill/forge"
	"proofmill/internal/record/brief"
)

// The kinds of aside. One that calls an agent stands in Steps under this name.
const (
	// Answer has a read-only agent answer a question.
	Answer = "@answer"
	// SharePatch puts the unproved patch where a writer can fetch it.
	SharePatch = "@patch"
)

// Aside is work for a worker that leaves the run where it stands, whatever its state.
type Aside struct {
	Kind string `json:"kind"`
	// Asked is the comment that asked for it, and On the issue or pull request that holds that.
	Asked forge.Comment `json:"asked,omitzero"`
	On    int           `json:"on,omitempty"`
	// Talk is a question, last after what was said before it in its thread.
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
