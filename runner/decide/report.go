package decide

import (
	"errors"
	"fmt"
	"strings"

	"proofmill/internal/workflow/render"
)

func (d *Decision) updateStatus() { d.Out.Comment(StatusKey(d.ID), d.Issue, "status", nil) }

func (d *Decision) postReport() {
	if !d.view().Publishes() {
		d.Out.Comment(fmt.Sprintf("report %s/%d", d.ID, d.Endings), d.Issue, "report", nil)
	}
}

func (d *Decision) rewritePull() {
	if d.Pull != nil {
		d.Out.owe("pull "+d.ID, Write{Number: d.Pull.Number, PullBody: d.Out.text("pull", nil)})
	}
}

// conversation is where the run's people now talk.
func (d *Decision) conversation() int {
	if d.Pull != nil {
		return d.Pull.Number
	}
	return d.Issue
}

func (d *Decision) view() render.View { return d.Site.View(d.Run) }

// report posts what the gates saw on the published commit.
func (d *Decision) report() {
	if d.Pull == nil {
		return
	}
	d.postChecks()
	d.lookAgainAtPull()
	// The pull request was opened with the body of its first report.
	node := d.Setup.Pipeline.Nodes[d.Node]
	if opening := len(d.Rounds) == 1 && node != nil && node.Action != ""; !opening {
		d.rewritePull()
		return
	}
	settings := d.Setup.Config.Pull
	if len(settings.Labels) > 0 {
		d.Out.owe("labels "+d.ID, Write{Number: d.Pull.Number, Labels: settings.Labels})
	}
	for _, reviewer := range settings.Reviewers { // one by one, since a forge refuses them all for one that it does not know
		d.Out.owe("reviewer "+d.ID+"/"+reviewer, Write{Number: d.Pull.Number, Reviewer: strings.TrimPrefix(reviewer, "@")})
	}
}

func (d *Decision) postChecks() {
	if d.Local() {
		return
	}
	checks, err := d.view().GateChecks()
	d.Out.Err = errors.Join(d.Out.Err, err)
	for _, check := range checks {
		d.Out.owe("check "+check.Key, Write{Check: &check})
	}
	d.updateRequiredCheck()
}

func (d *Decision) updateRequiredCheck() {
	switch published := d.Published(); {
	case d.Pull == nil:
	case d.Inspection != nil:
		d.Out.UpdateRequiredCheck(d.Pull.Number, d.Inspection.Head)
	case published != nil && d.Merged == "":
		d.Out.UpdateRequiredCheck(d.Pull.Number, published.Head)
	}
}

// lookAgainAtPull has the forge asked how the pull request stands, since it may have changed
// while a worker had the run.
func (d *Decision) lookAgainAtPull() {
	if d.Pull != nil && d.Merged == "" && !d.PullClosed {
		d.Out.owe("look "+d.ID, Write{Number: d.Pull.Number, LookAgain: true, Asked: d.Now})
	}
}
