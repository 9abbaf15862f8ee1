package decide

import (
	"time"

	"proofmill/internal/record/run"
)

// leastRetestRetry is the shortest wait after a retest that could not be done.
const leastRetestRetry = time.Minute

// considerRetest has a verdict tested again with a base that has moved. Until then the
// verdict stands, and names its own tip.
func (d *Decision) considerRetest(tip string) {
	if !d.NeedsRetest(tip) {
		return
	}
	d.Retest.Due = d.Now
	if earliest := d.Retest.Last.Add(d.RetestInterval); earliest.After(d.Now) {
		d.Retest.Due = earliest
	}
}

// Retested is the end of a retest.
type Retested struct{ run.RetestResult }

func (ev Retested) applyTo(d *Decision) {
	d.Retest = run.Retest{Last: d.Now}
	switch published := d.Published(); {
	case ev.Outdated && d.Check != nil:
		check{d}.again(false)
	case ev.Outdated:
		published.Outdated = true
		d.request(run.FollowUp{Cause: run.Recheck, At: published.Head})
		d.Out.refreshRequiredCheck()
	case ev.Round == nil:
		d.Retest.Due = d.Now.Add(max(d.RetestInterval, leastRetestRetry))
	default:
		*published = *ev.Round
		if d.Check == nil {
			d.Out.postChecks()
			d.Out.rewritePull()
		}
		d.Out.lookAgainAtPull() // the base may have moved once more
	}
}
