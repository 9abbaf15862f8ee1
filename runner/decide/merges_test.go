package decide

import (
	"slices"
	"strings"
	"testing"
	"time"

	"proofmill/forge"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/command"
)

const (
	judgedHead, otherHead = "aaaaaaaaaaaaaaaa", "bbbbbbbbbbbbbbbb"
	testedTip, movedTip   = "1111111111111111", "2222222222222222"
)

var (
	judgedMerge = run.Merge{Head: judgedHead, Into: "main", Rules: "rules"}
	paced       = Setting{Now: noon.Now, RetestInterval: time.Minute}
)

// withVerdict is a run whose pull request was judged an hour ago, by one gate.
func withVerdict(t *testing.T, status judge.Status) run.Run {
	r, _ := awaiting(t, "", envelope.Plan{Summary: "Do it"})
	r.State, r.Waiting, r.Due, r.Pull = run.Accepted, "", time.Time{}, &forge.Pull{Number: 8, Head: judgedHead, Open: true}
	r.Plans[0].Approval = &run.Approval{By: writer}
	r.Rounds = []run.Round{{
		Number: 1, Head: judgedHead, Base: testedTip, Tip: testedTip, Tested: testedTip, Into: "main", Rules: "rules", Began: noon.Now.Add(-time.Hour),
		Verdict: &judge.Verdict{Results: []judge.Result{{Name: "tests", Status: status}}},
	}}
	return r
}

func checkWithVerdict(t *testing.T, status judge.Status) run.Run {
	r := withVerdict(t, status)
	r.Plans, r.Check = nil, &run.Check{Head: judgedHead, Against: "main", Rules: "rules", Binding: true}
	return r
}

func seen(merge run.Merge, tip string) PullSeen {
	return PullSeen{Pull: forge.Pull{Number: 8, Head: merge.Head, Open: true}, Now: run.OpenPull{Number: 8, Merge: merge, Tip: tip, ChecksAll: true}}
}

func updatesRequiredCheck(d *Decision) bool {
	return slices.ContainsFunc(d.Out.Writes, func(owed Write) bool { return owed.Required != "" })
}

func TestAnotherMergeIsJudgedAgain(t *testing.T) {
	for _, tc := range []struct {
		name  string
		merge run.Merge
		want  run.Cause
	}{
		{"the same merge", judgedMerge, ""},
		{"another head", run.Merge{Head: otherHead, Into: "main", Rules: "rules"}, run.Push},
		{"another base branch", run.Merge{Head: judgedHead, Into: "release", Rules: "rules"}, run.Recheck},
		{"other rules", run.Merge{Head: judgedHead, Into: "main", Rules: "stricter"}, run.Recheck},
	} {
		d := Decide(withVerdict(t, judge.Passed), seen(tc.merge, testedTip), paced)
		again := tc.want != ""
		if d.Round().Cause != tc.want || (d.State == run.Running) != again || updatesRequiredCheck(d) != again {
			t.Errorf("%s: the run is %s, in a round for %q", tc.name, d.State, d.Round().Cause)
		}
		if rounds := len(Decide(d.Run, seen(tc.merge, testedTip), paced).Rounds); rounds != len(d.Rounds) {
			t.Errorf("%s: hearing it twice makes %d rounds of %d", tc.name, rounds, len(d.Rounds))
		}
	}
}

func TestWhenAMovedBaseIsRetested(t *testing.T) {
	for _, tc := range []struct {
		name   string
		change func(*run.Run)
		tip    string
		want   time.Time
	}{
		{"the tip that was tested", func(*run.Run) {}, testedTip, time.Time{}},
		{"another tip", func(*run.Run) {}, movedTip, noon.Now},
		{"soon after a retest", func(r *run.Run) { r.Retest.Last = noon.Now.Add(-time.Second) }, movedTip, noon.Now.Add(59 * time.Second)},
		{"a merge that broke", func(r *run.Run) { r.Round().Verdict.Results[0].Status = judge.Failed }, movedTip, noon.Now},
		{"a commit that is refused by itself", func(r *run.Run) {
			r.Round().Verdict.Results[0].Status, r.Round().Tested = judge.Failed, ""
		}, movedTip, time.Time{}},
		{"a conflict", func(r *run.Run) {
			r.Round().Verdict.Results[0], r.Round().Tested = judge.Result{Name: "merge", Status: judge.Failed}, ""
		}, movedTip, noon.Now},
	} {
		for kind, r := range map[string]run.Run{"run": withVerdict(t, judge.Passed), "check": checkWithVerdict(t, judge.Passed)} {
			tc.change(&r)
			if d := Decide(r, seen(judgedMerge, tc.tip), paced); !d.Retest.Due.Equal(tc.want) || d.State != run.Accepted {
				t.Errorf("%s: the %s is %s, with a retest due at %s", tc.name, kind, d.State, d.Retest.Due)
			}
		}
	}
}

func TestWhatFollowsARetest(t *testing.T) {
	confirmed := *withVerdict(t, judge.Passed).Round()
	confirmed.Tip, confirmed.Tested = movedTip, movedTip
	for _, tc := range []struct {
		name   string
		result run.RetestResult
		holds  func(*Decision) bool
	}{
		{"the verdict holds", run.RetestResult{Round: &confirmed}, func(d *Decision) bool {
			return d.Published().Tested == movedTip && d.Retest.Due.IsZero() && updatesRequiredCheck(d)
		}},
		{"it does not", run.RetestResult{Outdated: true}, func(d *Decision) bool {
			return d.State == run.Running && (d.Grade() == "" || !d.AnswersFor(judgedMerge)) && updatesRequiredCheck(d)
		}},
		{"the retest could not be done", run.RetestResult{}, func(d *Decision) bool {
			return d.Published().Tested == testedTip && d.Retest.Due.Equal(noon.Now.Add(time.Minute))
		}},
	} {
		for kind, r := range map[string]run.Run{"run": withVerdict(t, judge.Passed), "check": checkWithVerdict(t, judge.Passed)} {
			r.Retest.Due = noon.Now
			if d := Decide(r, Retested{tc.result}, paced); d.Out.Err != nil || !tc.holds(d) {
				t.Errorf("%s: the %s is %s, with a retest due at %s (%v)", tc.name, kind, d.State, d.Retest.Due, d.Out.Err)
			}
		}
	}
}

func TestARetestGivesWayToAPersonsRequest(t *testing.T) {
	r := withVerdict(t, judge.Passed)
	r.Retest.Due = noon.Now
	if d := Decide(r, FollowUpAsked{run.FollowUp{Cause: run.Review, Request: "Say more."}}, paced); !d.Interrupt || d.State != run.Running {
		t.Errorf("the run is %s, and interrupted: %t", d.State, d.Interrupt)
	}
}

func TestASignOffIsForTheVerdictThatItsGiverCouldRead(t *testing.T) {
	for _, tc := range []struct {
		name   string
		status judge.Status
		change func(*Commanded)
		taken  bool
	}{
		{"as it stands", judge.Unverified, func(*Commanded) {}, true},
		{"by its commit", judge.Unverified, func(c *Commanded) { c.Commands[0].Text = judgedHead[:8] }, true},
		{"for another commit", judge.Unverified, func(c *Commanded) { c.Commands[0].Text = otherHead[:8] }, false},
		{"of a failure", judge.Failed, func(*Commanded) {}, false},
		{"by a reader", judge.Unverified, func(c *Commanded) { c.CanWrite = false }, false},
		{"written before the round", judge.Unverified, func(c *Commanded) { c.Comment.Created = noon.Now.Add(-2 * time.Hour) }, false},
		{"after a push", judge.Unverified, func(c *Commanded) { c.Pull.Head = otherHead }, false},
		{"after a new base branch", judge.Unverified, func(c *Commanded) { c.Pull.Into = "release" }, false},
		{"after new rules", judge.Unverified, func(c *Commanded) { c.Pull.Rules = "stricter" }, false},
	} {
		for kind, r := range map[string]run.Run{"run": withVerdict(t, tc.status), "check": checkWithVerdict(t, tc.status)} {
			c := Commanded{
				Commands: command.Parse("/proofmill sign-off"), By: writer, CanWrite: true, On: 8,
				Comment: forge.Comment{ID: 1, Created: noon.Now}, Pull: &run.OpenPull{Number: 8, Merge: judgedMerge},
			}
			tc.change(&c)
			d := Decide(r, c, paced)
			if (len(d.SignOffs) == 1) != tc.taken || d.Out.Declined == tc.taken || d.Out.Err != nil {
				t.Errorf("%s: the %s has the sign-offs %v, and the bot said %q (%v)", tc.name, kind, d.SignOffs, strings.Join(posted(t, d), ""), d.Out.Err)
			}
		}
	}
}

func TestASignOffOutlivesOnlyAnEqualVerdict(t *testing.T) {
	for _, tc := range []struct {
		name   string
		change func(*run.Round)
		kept   bool
	}{
		{"the same again", func(*run.Round) {}, true},
		{"a moved tip", func(round *run.Round) { round.Tip = movedTip }, true},
		{"another base branch", func(round *run.Round) { round.Into = "release" }, false},
		{"other rules", func(round *run.Round) { round.Rules = "stricter" }, false},
		{"another doubt", func(round *run.Round) { round.Verdict.Results[0].Name = "criteria" }, false},
	} {
		r, again := withVerdict(t, judge.Unverified), *withVerdict(t, judge.Unverified).Round()
		again.Number, again.Cause = 2, run.Recheck
		tc.change(&again)
		r.State, r.Node, r.Rounds, r.SignOffs = run.Running, run.Regate, append(r.Rounds, again), map[string]forge.User{judgedHead: writer}
		progress := r.Progress
		d := Decide(r, Finished{StepResult: run.StepResult{Outcome: run.End{}, Progress: &progress, Reported: true}, After: len(r.Steps)}, paced)
		if (len(d.SignOffs) == 1) != tc.kept {
			t.Errorf("%s: the sign-offs are %v", tc.name, d.SignOffs)
		}
	}
}

func TestACheckAtWorkIsCancelledWhenItsMergeIsNoLongerAsked(t *testing.T) {
	for name, ev := range map[string]PullSeen{
		"a push":            seen(run.Merge{Head: otherHead, Into: "main", Rules: "rules"}, testedTip),
		"a new base branch": seen(run.Merge{Head: judgedHead, Into: "release", Rules: "rules"}, testedTip),
		"new rules":         seen(run.Merge{Head: judgedHead, Into: "main", Rules: "stricter"}, testedTip),
		"closing":           {Pull: forge.Pull{Number: 8, Head: judgedHead}},
	} {
		r := checkWithVerdict(t, judge.Passed)
		r.State, r.Rounds = run.Running, nil
		if d := Decide(r, ev, paced); d.State != run.Aborted || !d.Interrupt || d.AnswersFor(judgedMerge) {
			t.Errorf("after %s the check is %s, and answers for its merge: %t", name, d.State, d.AnswersFor(judgedMerge))
		}
	}
}
