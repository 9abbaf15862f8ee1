package runner

import (
	"fmt"

	"proofmill/forge"
	"proofmill/internal/record/run"
)

var withdrawals = map[run.Withdrawal]string{
	run.Unlabelled: "The label was removed.", run.IssueClosed: "The issue was closed.", run.IssueGone: "The issue was deleted or transferred.",
}

// issueSeen is the run's issue as it now stands.
type issueSeen struct{ withdrawn run.Withdrawal }

// Only the moment of a withdrawal stops a run. Were it the state, a writer who chose to go on would be stopped again.
func (ev issueSeen) applyTo(d *decision) {
	was := d.Withdrawn
	d.Withdrawn = ev.withdrawn
	switch {
	case was == ev.withdrawn || d.Merged != "":
	case was == run.IssueClosed && ev.withdrawn != run.IssueGone:
		if d.Stop != nil && d.Published() == nil {
			d.announceReopening(d.Issue)
		}
	case ev.withdrawn != "" && d.Active():
		d.halt(withdrawals[ev.withdrawn])
	}
}

// announceReopening offers what could not be offered while the issue or the pull request was closed.
func (d *decision) announceReopening(on int) {
	d.comment(fmt.Sprintf("reopened %s/%d/%d", d.ID, d.Endings, on), on, "reopened", nil)
}

// restoreLabel puts back the label of a run that goes on, so that removing it stops the run again.
func (d *decision) restoreLabel() {
	if d.Withdrawn == run.Unlabelled && d.Merged == "" {
		d.write(fmt.Sprintf("label %s/%d", d.ID, d.Endings), write{Number: d.Issue, Labels: []string{forge.Label}})
	}
}
