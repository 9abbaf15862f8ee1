package runner

import (
	"strings"

	"proofmill/forge"
	"proofmill/internal/judge"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/command"
)

// superseded is a later commit, or a later request, on a check's pull request.
type superseded struct{}

func (superseded) applyTo(d *decision) { d.stopInspection("a later check or commit took its place.") }

// asked is a check that a comment started.
type asked struct{ commanded }

func (ev asked) applyTo(d *decision) {
	d.acknowledge(ev.commanded)
	d.proceed(run.Prepare)
}

// inspecting is decide for a check, which most of what happens to a run does not concern.
func (d decision) inspecting(ev event) decision {
	before := d.Run
	switch ev := ev.(type) {
	case started, asked, dequeued, enqueued, finished, superseded:
		ev.applyTo(&d)
	case commanded:
		for _, one := range ev.commands {
			d.commandInspection(ev, one)
		}
	case followUpAsked:
		if ev.Cause == run.Recheck && !d.Active() {
			d.inspectAgain()
		}
	}
	d.Updated = d.now
	if !d.Local() {
		d.reportInspection(before, ev)
	}
	return d
}

func (d *decision) commandInspection(c commanded, asked command.Command) {
	signsOff := asked.Name == command.SignOff && d.Grade() == judge.Review && d.Binds()
	switch {
	case asked.Bare: // another bot's business
	case !c.canWrite:
		d.declineOnce(c, "needs-write-access", c.by)
	case signsOff && !d.mayApprove(c.by):
		d.declineOnce(c, "may-not-sign-off", c.by)
	case signsOff && strings.HasPrefix(d.Inspection.Head, asked.Text):
		d.acknowledge(c)
		if len(d.SignOffs) == 0 {
			d.SignOffs = map[string]forge.User{d.Inspection.Head: c.by}
		}
	case asked.Name == command.Abort && d.Active():
		d.acknowledge(c)
		d.stopInspection("`" + c.by.Login + "` stopped it.")
	case (asked.Name == command.Retry || asked.Name == command.Recheck) && !d.Active():
		d.acknowledge(c)
		d.inspectAgain()
	case asked.Name == command.Status || asked.Name == command.Help:
		d.reply(c, "inspection-commands", nil)
	default:
		d.decline(c, "inspection-commands", nil)
	}
}

// stopInspection lets a verdict stand that was only waiting for its faults to be tried.
func (d *decision) stopInspection(reason string) {
	if !d.Active() {
		return
	}
	d.effects.Interrupt = true
	switch d.Grade() {
	case "":
		d.settle(run.Aborted, &run.Stop{Reason: reason})
	case judge.Refused:
		d.settle(run.Refused, &run.Stop{Reason: "The gates refuse it."})
	default:
		d.settle(run.Accepted, nil)
	}
}

func (d *decision) inspectAgain() {
	again := *d.Inspection
	again.Fresh = true
	d.Inspection, d.Rounds, d.SignOffs = &again, nil, nil
	d.proceed(run.Prepare)
}

func inspectionKey(topic string) string { return "check " + topic }

// reportInspection writes when there is news. A pull request has one comment for all its checks, and none while the latest is clean.
func (d *decision) reportInspection(before run.Run, ev event) {
	begins := d.Node == run.Prepare && d.Active() && !before.Active()
	ends := d.Grade() == "" && !d.Active() && before.Active()
	if !begins && !ends && d.Grade() == before.Grade() && len(d.Gates()) == len(before.Gates()) && len(d.SignOffs) == len(before.SignOffs) {
		return
	}
	check, err := d.view().InspectionCheck()
	if err != nil {
		d.err = err
		return
	}
	d.write("check "+check.Key, write{Check: &check})
	key := inspectionKey(topic(d.RepoKey(), d.Issue))
	switch _, gone := ev.(superseded); {
	case begins || gone:
	case d.Grade() == judge.Clean:
		d.write(key, write{Number: d.Issue, Retract: true})
	default:
		d.comment(key, d.Issue, "inspection", nil)
	}
}
