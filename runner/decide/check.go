package decide

import (
	"errors"
	"fmt"
	"time"

	"proofmill/internal/judge"
	"proofmill/internal/record/run"
)

// Superseded is a person's request for a new check of the same pull request.
type Superseded struct{}

func (Superseded) applyTo(d *Decision) {
	if d.Check != nil {
		check{d}.cancel("a later check took its place.")
	}
}

// CheckAsked is a check that a comment started.
type CheckAsked struct{ Commanded }

func (ev CheckAsked) applyTo(d *Decision) {
	d.Out.acknowledge(ev.Commanded)
	d.proceed(run.Prepare)
}

// check decides for a check, which most of what happens to a run does not concern.
type check struct{ *Decision }

func (d check) apply(ev Event) {
	before, shownBefore := d.Run, d.shown()
	switch ev := ev.(type) {
	case Started, CheckAsked, Dequeued, Enqueued, Finished, Superseded, Retested, ApprovalsSeen:
		ev.applyTo(d.Decision)
	case PullSeen:
		d.see(ev)
	case Commanded:
		for _, asked := range ev.Commands {
			d.obey(ev, asked)
		}
	case FollowUpAsked:
		if ev.Cause == run.Recheck && !d.Active() {
			d.again(true)
		}
	}
	_, retested := ev.(Retested)
	startsOrStops := d.Grade() == "" && d.Active() != before.Active()
	if !d.Local() && (startsOrStops || retested || d.shown() != shownBefore) {
		d.report()
	}
}

// shown changes whenever the report on a verdict does.
func (d check) shown() string {
	waived := 0
	if d.Grade() != "" {
		waived = len(d.Published().Verdict.Waivers())
	}
	return fmt.Sprint(d.Grade(), len(d.Gates()), d.SignOffs, waived)
}

func (d check) see(ev PullSeen) {
	asked, now := d.Check, ev.Now
	switch {
	case !ev.Open:
		d.cancel("the pull request was closed.")
	case d.AnswersFor(now.Merge):
		d.setPast(false)
		d.considerRetest(now.Tip)
	case asked.Head != now.Head:
		d.cancel("a later commit took its place.")
	case asked.Against != now.Into || asked.Binding || now.ChecksAll:
		d.cancel("the base branch or its rules changed.")
	}
}

// cancel is for a check whose merge is no longer wanted. Without a verdict the check does
// not count, should that merge come back.
func (d check) cancel(reason string) {
	d.Retest.Due = time.Time{}
	d.setPast(true)
	if d.Active() && d.Grade() == "" {
		cancelled := *d.Check
		cancelled.Cancelled, d.Check = true, &cancelled
	}
	d.stop(reason)
}

func (d check) setPast(past bool) {
	marked := *d.Check
	marked.Past, d.Check = past, &marked
}

// stop lets a verdict stand that was only waiting for its mutants to be tried.
func (d check) stop(reason string) {
	if !d.Active() {
		return
	}
	d.Interrupt = true
	if d.Grade() == "" {
		d.settle(run.Aborted, &run.Stop{Reason: reason})
		return
	}
	d.end()
}

// again forgets the verdict and its sign-off. A fresh check also ignores cached results.
func (d check) again(fresh bool) {
	asked := *d.Check
	if round := d.Round(); round != nil {
		asked.Rules = round.Rules
	}
	asked.Fresh, asked.Cancelled = fresh, false
	d.Check, d.Rounds, d.SignOffs, d.Retest.Due = &asked, nil, nil, time.Time{}
	d.proceed(run.Prepare)
}

// report keeps one comment on a pull request for all its checks, and none while the latest is clean.
func (d check) report() {
	if d.Binds() {
		d.Out.refreshRequiredCheck()
	} else {
		asked, err := d.Out.view().CheckRun()
		d.Out.Err = errors.Join(d.Out.Err, err)
		d.Out.owe("check "+asked.Key, Write{Check: &asked, Replaces: true})
	}
	key := CheckReportKey(Topic(d.RepoKey(), d.Issue))
	switch {
	case d.Check.Cancelled, d.Active() && d.Grade() == "":
	case d.Grade() == judge.Clean:
		d.Out.owe(key, Write{Number: d.Issue, Retract: true})
	default:
		d.Out.Comment(key, d.Issue, "check", nil)
	}
}
