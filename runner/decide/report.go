package decide

import (
	"errors"
	"fmt"
	"strings"

	"proofmill/internal/workflow/render"
)

func (o *Outbound) updateStatus() { o.Comment(StatusKey(o.run.ID), o.run.Issue, "status", nil) }

func (o *Outbound) postReport() {
	if !o.view().Publishes() {
		o.Comment(fmt.Sprintf("report %s/%d", o.run.ID, o.run.Endings), o.run.Issue, "report", nil)
	}
}

func (o *Outbound) rewritePull() {
	if o.run.Pull != nil {
		o.owe("pull "+o.run.ID, Write{Number: o.run.Pull.Number, PullBody: o.text("pull", nil)})
	}
}

// report posts what the gates saw on the published commit.
func (o *Outbound) report() {
	if o.run.Pull == nil {
		return
	}
	o.postChecks()
	o.lookAgainAtPull()
	// The pull request was opened with the body of its first report.
	node := o.run.Setup.Pipeline.Nodes[o.run.Node]
	if opening := len(o.run.Rounds) == 1 && node != nil && node.Action != ""; !opening {
		o.rewritePull()
		return
	}
	settings := o.run.Setup.Config.Pull
	if len(settings.Labels) > 0 {
		o.owe("labels "+o.run.ID, Write{Number: o.run.Pull.Number, Labels: settings.Labels})
	}
	for _, reviewer := range settings.Reviewers { // one by one, since a forge refuses them all for one that it does not know
		o.owe("reviewer "+o.run.ID+"/"+reviewer, Write{Number: o.run.Pull.Number, Reviewer: strings.TrimPrefix(reviewer, "@")})
	}
}

func (o *Outbound) postChecks() {
	if o.run.Local() {
		return
	}
	checks, err := o.view().GateChecks()
	o.Err = errors.Join(o.Err, err)
	for _, check := range checks {
		o.owe("check "+check.Key, Write{Check: &check})
	}
	o.refreshRequiredCheck()
}

func (o *Outbound) refreshRequiredCheck() {
	switch published := o.run.Published(); {
	case o.run.Pull == nil:
	case o.run.Check != nil:
		o.UpdateRequiredCheck(o.run.Pull.Number, o.run.Check.Head)
	case published != nil && o.run.Merged == "":
		o.UpdateRequiredCheck(o.run.Pull.Number, published.Head)
	}
}

// lookAgainAtPull has the forge asked how the pull request stands, since it may have changed
// while a worker had the run.
func (o *Outbound) lookAgainAtPull() {
	if o.run.Pull != nil && o.run.Merged == "" && !o.run.PullClosed {
		o.owe("look "+o.run.ID, Write{Number: o.run.Pull.Number, LookAgain: true, Asked: o.now})
	}
}

func (o *Outbound) view() render.View { return o.site.View(*o.run) }
