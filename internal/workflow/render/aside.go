package render

import "proofmill/internal/agent/envelope"

// Aside is what came of a question, or of a request for the patch.
type Aside struct {
	Trouble string
	Answer  envelope.Report
	// Commit is the one that was read, or that the patch applies to.
	Commit, Ref, Patch string
}

// Unmendable is a failed job of CI that no change of code can mend.
type Unmendable struct {
	Job string
	// Sign is the part of its output that shows so. With none, the job checks a policy.
	Sign string
}
