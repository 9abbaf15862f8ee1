package decide

import (
	"fmt"

	"proofmill/forge"
	"proofmill/internal/record/run"
)

var withdrawals = map[run.Withdrawal]string{
	run.Unlabelled: "The label was removed.", run.IssueClosed: "The issue was closed.", run.IssueGone: "The issue was deleted or transferred.",
}

// IssueSeen is the run's issue as it now stands.
type IssueSeen struct{ Withdrawn run.Withdrawal }

// Only the event of a withdrawal stops a run. If the state did, a writer who chose to go on would be stopped again.
func (ev IssueSeen) applyTo(d *Decision) {
	was := d.Withdrawn
	d.Withdrawn = ev.Withdrawn
	switch {
	case was == ev.Withdrawn || d.Merged != "":
	case was == run.IssueClosed && ev.Withdrawn != run.IssueGone:
		if d.Stop != nil && d.Published() == nil {
			d.announceReopening(d.Issue)
		}
	case ev.Withdrawn != "" && d.Active():
		d.halt(withdrawals[ev.Withdrawn])
	}
}

// announceReopening offers what could not be offered while the issue or the pull request was closed.
func (d *Decision) announceReopening(on int) {
	d.Out.Comment(fmt.Sprintf("reopened %s/%d/%d", d.ID, d.Endings, on), on, "reopened", nil)
}

// restoreLabel puts back the label of a run that goes on, so that removing it stops the run again.
func (d *Decision) restoreLabel() {
	if d.Withdrawn == run.Unlabelled && d.Merged == "" {
		d.Out.owe(fmt.Sprintf("label %s/%d", d.ID, d.Endings), Write{Number: d.Issue, Labels: []string{forge.Label}})
	}
}
