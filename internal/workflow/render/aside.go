package render

import "proofmill/internal/agent/envelope"

// Aside is what came of a question, or of a request for the patch.
type Aside struct {
	Trouble string
	Answer  envelope.Report
	// Commit is the commit that was read, or that the patch applies to.
	Commit     string
	Ref, Patch string
}

// UnfixableJob is a failed CI job that no change of code can fix.
type UnfixableJob struct {
	Job string
	// Sign is the part of the job's output that shows so. It is empty for a job that enforces a policy.
	Sign string
}
