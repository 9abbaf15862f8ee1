package decide

import (
	"slices"
	"strings"
	"testing"
	"time"

	"proofmill/forge"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/secrets"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/command"
)

func failed(gate, path string) judge.Result {
	return judge.Result{Name: gate, Status: judge.Failed, Findings: []judge.Finding{{Severity: judge.Failure, Path: path}}}
}

// refusedPull is a run whose pull request some gates refused an hour ago.
func refusedPull(t *testing.T, results ...judge.Result) run.Run {
	r := withVerdict(t, judge.Failed)
	r.State, r.Node, r.Stop = run.Refused, run.Regate, &run.Stop{Reason: "Refused.", Resume: run.Follow}
	r.Round().Verdict = &judge.Verdict{Tree: "tree", Results: results}
	return r
}

// refusedWork is the same for work that was never published.
func refusedWork(t *testing.T, results ...judge.Result) run.Run {
	r := refusedPull(t, results...)
	round := r.Round()
	r.Pull, r.Node, r.Stop.Resume = nil, "gates", "build"
	round.Head, round.Work, round.Candidate, round.Tested = "", "work", "candidate", ""
	r.Steps = []run.Step{{Node: "gates", Round: 1, Started: round.Began, Failed: true, RefusedBy: []string{results[0].Name}}}
	return r
}

func refusedCheck(t *testing.T, results ...judge.Result) run.Run {
	r := refusedPull(t, results...)
	r.Plans, r.Check = nil, checkWithVerdict(t, judge.Failed).Check
	return r
}

func byAdmin(r run.Run, text string) Commanded {
	c := Commanded{Commands: command.Parse(text), By: writer, CanWrite: true, IsAdmin: true, On: 7, Comment: forge.Comment{ID: 500, Created: noon.Now, URL: "link"}}
	if r.Pull != nil {
		c.Pull = &run.OpenPull{Merge: judgedMerge}
	}
	return c
}

func TestWhoMayWaiveAndWhen(t *testing.T) {
	for _, tc := range []struct {
		name, reply string
		change      func(*run.Run, *Commanded)
		onForge     bool
	}{
		{name: "an admin", change: func(*run.Run, *Commanded) {}},
		{name: "a writer", reply: "takes an admin", change: func(_ *run.Run, c *Commanded) { c.IsAdmin = false }},
		{name: "a writer whom the config names", change: func(r *run.Run, c *Commanded) {
			c.IsAdmin, r.Setup.Config.Approval.Waivers = false, []string{"@Writer"}
		}},
		{name: "a named person who has lost write access", reply: "write access", change: func(r *run.Run, c *Commanded) {
			c.IsAdmin, c.CanWrite, r.Setup.Config.Approval.Waivers = false, false, []string{"writer"}
		}},
		{name: "the author, where that is ruled out", reply: "other than the author", change: func(r *run.Run, c *Commanded) {
			c.By, r.Setup.Config.Approval.NotAuthor = author, true
		}},
		{name: "written before the verdict", reply: "when it was written", change: func(_ *run.Run, c *Commanded) { c.Comment.Created = noon.Now.Add(-2 * time.Hour) }},
		{name: "another head", onForge: true, reply: "Nothing was waived", change: func(_ *run.Run, c *Commanded) { c.Pull.Head = otherHead }},
		{name: "another base branch", onForge: true, reply: "Nothing was waived", change: func(_ *run.Run, c *Commanded) { c.Pull.Into = "release" }},
		{name: "other rules", onForge: true, reply: "Nothing was waived", change: func(_ *run.Run, c *Commanded) { c.Pull.Rules = "stricter" }},
		{name: "no reason", reply: "needs your reason", change: func(_ *run.Run, c *Commanded) { c.Commands[0].Text = "tests ..." }},
		{name: "a gate that did not fail", reply: "What failed: `tests`", change: func(_ *run.Run, c *Commanded) { c.Commands[0].Text = "testsuite is wrong" }},
	} {
		for kind, refused := range map[string]func(*testing.T, ...judge.Result) run.Run{"work": refusedWork, "pull": refusedPull, "check": refusedCheck} {
			if tc.onForge && kind == "work" {
				continue
			}
			r := refused(t, failed("tests", "a"))
			c := byAdmin(r, "/proofmill waive tests It is wrong.")
			tc.change(&r, &c)
			d := Decide(r, c, noon)
			said, taken := strings.Join(posted(t, d), ""), tc.reply == ""
			if d.Out.Err != nil || d.Active() != taken || d.Round().IsWaived() != taken || !strings.Contains(said, tc.reply) {
				t.Errorf("%s, on a %s: the run is %s, and the bot said %q (%v)", tc.name, kind, d.State, said, d.Out.Err)
			}
		}
	}
}

func TestWhatCanBeOverruled(t *testing.T) {
	generic := refusedWork(t, failed("secrets", "a"))
	secrets.OnlyGeneric.Set(generic.Round().Verdict, true)
	conflicting := refusedPull(t, failed("merge", "a"))
	conflicting.Round().Tested = ""
	changedSince := refusedWork(t, failed("tests", "a"))
	changedSince.State, changedSince.Round().Candidate = run.Failed, ""
	for _, tc := range []struct {
		name         string
		run          run.Run
		waive, draft bool
	}{
		{"failing tests", refusedWork(t, failed("tests", "a")), true, true},
		{"a path outside the plan", refusedWork(t, failed("scope", "a")), true, true},
		{"a protected path", refusedWork(t, failed("scope", ".proofmill/config.yml")), false, false},
		{"a protected path in a check", refusedCheck(t, failed("scope", ".github/workflows/ci.yml")), false, false},
		{"a token that is not pushed yet", refusedWork(t, failed("secrets", "a")), false, false},
		{"a generic match", generic, true, false},
		{"a token that is on the forge already", refusedCheck(t, failed("secrets", "a")), true, false},
		{"work in conflict", refusedWork(t, failed("merge", "a")), false, true},
		{"a pull request in conflict", conflicting, false, false},
		{"a merge that fails its tests", refusedPull(t, failed("merge", "a")), true, false},
		{"work that changed after its verdict", changedSince, false, false},
	} {
		for text, want := range map[string]bool{"draft": tc.draft, "waive " + tc.run.Gates()[0].Name + " Trust me.": tc.waive} {
			r := tc.run
			r.Rounds = slices.Clone(r.Rounds)
			if d := Decide(r, byAdmin(r, "/proofmill "+text), noon); d.Out.Err != nil || d.Active() != want || d.Out.Declined == want {
				t.Errorf("%s: after %q the run is %s, and the bot said %q (%v)", tc.name, text, d.State, posted(t, d), d.Out.Err)
			}
		}
	}
}

func TestWorkGoesOnOnceEveryFailedGateIsWaived(t *testing.T) {
	r := refusedWork(t, failed("lint", "a"), failed("lint docs", "a"), failed("tests", "a"))
	d := Decide(r, byAdmin(r, "/proofmill waive `Lint Docs`: One.\r\n\r\n/PROOFMILL waive lint\r\nTwo."), noon)
	if said := posted(t, d); d.Active() || len(said) != 1 || !strings.Contains(said[0], "still refused by `tests`.") {
		t.Fatalf("the run is %s, and the bot said %q", d.State, said)
	}
	d = Decide(d.Run, byAdmin(r, "/proofmill waive tests Three."), noon)
	waivers := d.Round().Verdict.Waivers()
	if d.Node != "gates" || !d.Active() || waivers["lint docs"].Reason != "One." || waivers["lint"].Reason != "Two." || waivers["tests"].By != writer.Login {
		t.Errorf("the run is %s at %s, with %+v", d.State, d.Node, waivers)
	}
}

func TestAWaiverPassesNoCheckBeforeTheOtherGatesHaveRun(t *testing.T) {
	for _, r := range []run.Run{refusedPull(t, failed("lint", "a")), refusedCheck(t, failed("lint", "a"))} {
		d := Decide(r, byAdmin(r, "/proofmill waive lint It is wrong."), noon)
		if check, err := d.Out.view().OwnCheck(); err != nil || check.Conclusion != forge.Failure || !d.Interrupt {
			t.Errorf("the required check is %s (%v)", check.Conclusion, err)
		}
	}
}

func TestNoAgentIsSentBackToWorkThatAPersonChose(t *testing.T) {
	r := refusedWork(t, failed("lint", "a"))
	r = Decide(r, byAdmin(r, "/proofmill waive lint It is wrong."), noon).Run
	r.Outputs["gates"] = map[string]any{"advisories": 1}
	if d := Decide(r, Finished{After: 1}, noon); d.Node != "try-faults" {
		t.Errorf("advisory findings send the work to %s", d.Node)
	}
	if d := Decide(r, Finished{StepResult: run.StepResult{Outcome: &run.Failure{Refused: true}}, After: 1}, noon); d.State != run.Refused {
		t.Errorf("after another gate's refusal the run is %s at %s", d.State, d.Node)
	}
	draft := refusedPull(t, failed("tests", "a"))
	draft.Drafted = true
	if d := Decide(draft, CIFailed{judgedHead, []forge.FailedJob{{Name: "test"}}}, noon); d.Active() {
		t.Error("a draft's failing CI starts a repair")
	}
}

func TestAWaiverIsForOneMerge(t *testing.T) {
	earlier := run.Round{Head: judgedHead, Into: "main", Rules: "rules", Waivers: []run.Waiver{{Gate: "tests", Tree: "tree"}, {Gate: "merge", Tree: "tree", Tip: testedTip}}}
	for name, tc := range map[string]struct {
		change func(*run.Round)
		want   int
	}{
		"the same merge":      {func(*run.Round) {}, 2},
		"a tip that moved":    {func(r *run.Round) { r.Tip = movedTip }, 1},
		"another head":        {func(r *run.Round) { r.Start = otherHead }, 0},
		"another base branch": {func(r *run.Round) { r.Into = "release" }, 0},
		"other rules":         {func(r *run.Round) { r.Rules = "stricter" }, 0},
		"an agent's new work": {func(r *run.Round) { r.Cause = run.Review }, 0},
	} {
		round := run.Round{FollowUp: run.FollowUp{Cause: run.Recheck}, Start: judgedHead, Into: "main", Rules: "rules", Tip: testedTip}
		tc.change(&round)
		round.InheritWaivers(earlier)
		if got := round.WaiversOn("tree"); len(got) != tc.want || len(round.WaiversOn("another")) != 0 {
			t.Errorf("%s: the waivers are %v", name, got)
		}
	}
}

func TestWhenAnApprovingReviewIsTheSignOff(t *testing.T) {
	for _, tc := range []struct {
		name   string
		change func(*run.Run, *ApprovalsSeen)
		want   bool
	}{
		{"of this head", func(*run.Run, *ApprovalsSeen) {}, true},
		{"where the repository has not chosen that", func(r *run.Run, _ *ApprovalsSeen) { r.Setup.Config.Approval.ByReview = false }, false},
		{"of another head", func(_ *run.Run, ev *ApprovalsSeen) { ev.Approvals[0].Head = otherHead }, false},
		{"from before this merge was judged", func(_ *run.Run, ev *ApprovalsSeen) { ev.Approvals[0].At = noon.Now.Add(-2 * time.Hour) }, false},
		{"under other rules", func(_ *run.Run, ev *ApprovalsSeen) { ev.Pull.Rules = "stricter" }, false},
		{"by someone who may not approve", func(r *run.Run, _ *ApprovalsSeen) { r.Setup.Config.Approval.Users = []string{"other"} }, false},
		{"of a refused commit", func(r *run.Run, _ *ApprovalsSeen) { r.Round().Verdict.Results[0].Status = judge.Failed }, false},
	} {
		for _, r := range []run.Run{withVerdict(t, judge.Unverified), checkWithVerdict(t, judge.Unverified)} {
			r.Setup.Config.Approval.ByReview = true
			ev := ApprovalsSeen{run.OpenPull{Merge: judgedMerge}, []forge.Approval{{By: writer, Head: judgedHead, At: noon.Now}}}
			tc.change(&r, &ev)
			d := Decide(r, ev, noon)
			if signed := d.SignOffs[judgedHead] == writer; signed != tc.want || updatesRequiredCheck(d) != tc.want {
				t.Errorf("a review %s: signed off is %t", tc.name, signed)
			}
			if d = Decide(d.Run, ApprovalsSeen{Pull: ev.Pull}, noon); len(d.SignOffs) > 0 || updatesRequiredCheck(d) != tc.want {
				t.Errorf("a review %s: the sign-off outlasts it", tc.name)
			}
		}
	}
}

func TestASignOffByCommentOutlastsAReview(t *testing.T) {
	r := checkWithVerdict(t, judge.Unverified)
	r.Setup.Config.Approval.ByReview = true
	pull := run.OpenPull{Merge: judgedMerge}
	r = Decide(r, ApprovalsSeen{pull, []forge.Approval{{By: writer, Head: judgedHead, At: noon.Now}}}, noon).Run
	r = Decide(r, byAdmin(r, "/proofmill sign-off"), noon).Run
	if d := Decide(r, ApprovalsSeen{Pull: pull}, noon); d.SignOffs[judgedHead] != writer {
		t.Error("the sign-off went with the review")
	}
}
