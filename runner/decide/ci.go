package decide

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"proofmill/forge"
	"proofmill/internal/record/run"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workflow/render"
)

// maxRepairs bounds the rounds that the repository's failing CI can start by itself.
const maxRepairs = 2

var (
	// policyJob matches a job that checks the commits' or the pull request's own data, which the builder cannot touch.
	policyJob = regexp.MustCompile(`(?i)\b(?:dco|cla|cla-?assistant|easycla|commitlint|semantic[ -](?:pr|pull[ -]request)|(?:pr|pull[ -]request)[ -](?:title|labels?)|` +
		`(?:required?|check)[ -]labels?|policy-bot)\b|^wip$`)
	// infrastructure holds only what a CI system says of itself. A test may well print "timed out" or "403".
	infrastructure = regexp.MustCompile(`(?i)runner has received a shutdown signal|runner.{0,80} lost communication with the server|` +
		`job was not (?:started|acquired)|spending limit needs to be increased|no matching online runner|` +
		`resource not accessible by integration|input required and not supplied: \S*(?:token|key|secret|password)|` +
		`toomanyrequests: you have reached your .{0,20}pull rate limit|failed to (?:download|resolve) action|unable to resolve action|` +
		`cannot connect to the docker daemon|authorization required to deploy`)
)

// beyondCode says why no change of code can fix a job, if that is so.
func beyondCode(job forge.FailedJob) (why render.UnfixableJob, beyond bool) {
	why = render.UnfixableJob{Job: job.Name, Sign: infrastructure.FindString(job.Output)}
	return why, why.Sign != "" || policyJob.MatchString(job.Name)
}

// CIFailed is the repository's own CI failing on a commit.
type CIFailed struct {
	Head string
	Jobs []forge.FailedJob
}

func (ev CIFailed) applyTo(d *Decision) {
	if !d.PullIsOpen() || d.Published().Head != ev.Head || !d.madeByUs(ev.Head) || d.State == run.Aborted {
		return
	}
	// A person has seen that this commit fails, and chose it all the same.
	if published := d.Published(); published.IsWaived() || d.Drafted && published.Verdict.Refused() {
		return
	}
	var output strings.Builder
	for _, job := range ev.Jobs {
		if why, beyond := beyondCode(job); beyond {
			d.Out.Comment(fmt.Sprintf("ci %s/%.12s", d.ID, run.Digest([]byte(job.Name))), d.conversation(), "ci-beyond-code", why)
		} else {
			fmt.Fprintf(&output, "Job %s:\n%s\n\n", job.Name, usertext.Tail(job.Output, MaxRequest/len(ev.Jobs)))
		}
	}
	switch {
	case output.Len() == 0 || slices.Contains(d.Repairs, ev.Head):
	case len(d.Repairs) >= maxRepairs:
		d.Out.Comment("repairs "+d.ID, d.conversation(), "repairs-spent", maxRepairs)
	default:
		d.Repairs = append(d.Repairs, ev.Head)
		d.request(run.FollowUp{Cause: run.FailedCI, At: ev.Head, Request: "The repository's own CI fails on this commit. Repair it.\n\n" + output.String()})
	}
}

func (d *Decision) madeByUs(commit string) bool {
	return slices.ContainsFunc(d.Rounds, func(round run.Round) bool { return round.Head == commit && round.Start != commit })
}

// MaxRequest bounds what a follow-up asks of an agent, in bytes.
const MaxRequest = 48 << 10
