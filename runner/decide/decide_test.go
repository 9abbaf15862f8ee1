package decide

import (
	"strings"
	"testing"
	"time"

	"proofmill/forge"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/command"
	"proofmill/internal/workflow/render"
	"proofmill/internal/workflow/ruleset"
)

var (
	noon   = Setting{Now: time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)}
	author = forge.User{ID: 1, Login: "author"}
	writer = forge.User{ID: 2, Login: "writer"}
)

const planCommentID = 100

// awaiting returns a run whose plan was just posted, and that plan's comment.
func awaiting(t *testing.T, config string, body envelope.Plan) (run.Run, string) {
	t.Helper()
	rules, err := ruleset.Files{".proofmill/config.yml": []byte(config)}.Read(nil)
	if err != nil {
		t.Fatal(err)
	}
	r := run.New("forge")
	r.Issue, r.Author, r.Node, r.Setup = 7, author, "approve", &run.Setup{Config: rules.Config, BaseBranch: "main"}
	if r.Setup.Pipeline, err = rules.Load("default"); err != nil {
		t.Fatal(err)
	}
	r.Rounds, r.Plans = []run.Round{{Number: 1}}, []run.Plan{{Number: 1, BriefDigest: "brief", Body: body}}
	d := Decide(r, Finished{StepResult: run.StepResult{Outcome: run.Pause{For: run.ForApproval}}}, noon)
	if d.Out.Err != nil {
		t.Fatal(d.Out.Err)
	}
	return d.Run, posted(t, d)[0]
}

func posted(t *testing.T, d *Decision) (bodies []string) {
	t.Helper()
	for _, owed := range d.Out.Writes {
		if owed.Comment != "" && !strings.HasPrefix(owed.Key, "status ") {
			bodies = append(bodies, owed.Comment)
		}
	}
	return bodies
}

func TestApprovalMeansThisPlan(t *testing.T) {
	for _, tc := range []struct {
		name, config string
		change       func(*Commanded)
		reply        string
	}{
		{name: "a writer approves", change: func(*Commanded) {}},
		{name: "the forge rewrote line ends", change: func(c *Commanded) { c.Facts.PlanComment.Body += "\r\n" }},
		{name: "a named user", config: "approval: {users: ['@Writer']}", change: func(*Commanded) {}},
		{name: "a reader", change: func(c *Commanded) { c.CanWrite = false }, reply: "Only someone with write access"},
		{name: "another plan", change: func(c *Commanded) { c.Commands[0].Plan = 2 }, reply: "not the current one"},
		{name: "before the plan", change: func(c *Commanded) { c.Comment.ID = planCommentID - 1 }, reply: "posted after"},
		{name: "before it is posted", change: func(c *Commanded) { c.Facts = ApprovalFacts{BriefDigest: "brief"} }, reply: "posted after"},
		{name: "an edited issue", change: func(c *Commanded) { c.Facts.BriefDigest = "other" }, reply: "title or body changed"},
		{name: "an edited plan", change: func(c *Commanded) { c.Facts.PlanComment.Body += "!" }, reply: "edited or deleted"},
		{name: "edited and put back", change: func(c *Commanded) { c.Facts.PlanComment.Edited = true }, reply: "edited or deleted"},
		{name: "a deleted plan", change: func(c *Commanded) { c.Facts.PlanComment = nil }, reply: "edited or deleted"},
		{name: "a user not named", config: "approval: {users: [other]}", change: func(*Commanded) {}, reply: "one of `other`"},
		{name: "the author", config: "approval: {not_author: true}", change: func(c *Commanded) { c.By = author }, reply: "other than the issue's author"},
	} {
		r, plan := awaiting(t, tc.config, envelope.Plan{Summary: "Do it"})
		c := Commanded{
			Commands: command.Parse("/approve"), By: writer, CanWrite: true, On: 7, Comment: forge.Comment{ID: planCommentID + 1},
			Facts: ApprovalFacts{BriefDigest: "brief", PlanPosted: true, PlanComment: &forge.Comment{ID: planCommentID, Body: plan}},
		}
		tc.change(&c)
		d := Decide(r, c, noon)
		said := strings.Join(posted(t, d), "")
		if approved := d.State == run.Running; d.Out.Err != nil || approved != (tc.reply == "") || !strings.Contains(said, tc.reply) {
			t.Errorf("%s: the run is %s, and the bot said %q (%v)", tc.name, d.State, said, d.Out.Err)
		}
	}
}

func TestAPlanExpiresOnlyWhenItsTimeIsUp(t *testing.T) {
	r, _ := awaiting(t, "approval: {expires: 1h}", envelope.Plan{})
	for after, want := range map[time.Duration]run.State{59 * time.Minute: run.Waiting, time.Hour: run.Aborted} {
		if got := Decide(r, Expired{}, Setting{Now: noon.Now.Add(after)}); got.State != want {
			t.Errorf("after %s the run is %s", after, got.State)
		}
	}
}

func TestAnOutageSpendsNoBudgetAndIsNotWaitedOutForEver(t *testing.T) {
	r, _ := awaiting(t, "", envelope.Plan{})
	r.State, r.Waiting, r.Node = run.Running, "", "build"
	outage := Finished{StepResult: run.StepResult{Outcome: run.Outage{Reason: "it is down", RetryAfter: time.Hour}}}
	for range maxOutages {
		r = Decide(r, outage, noon).Run
		if r.State != run.Running || r.Node != "build" || r.Due != noon.Now.Add(time.Hour) {
			t.Fatalf("the run is %s at %s, due %s", r.State, r.Node, r.Due)
		}
	}
	r = Decide(r, outage, noon).Run
	if r.State != run.Failed {
		t.Errorf("the run is still %s", r.State)
	}
}

func TestAnOversizePlanKeepsItsScope(t *testing.T) {
	long := strings.Repeat("@機能 ", 4000)
	body := envelope.Plan{Summary: "Do it", Restatement: long, Spec: long, Writes: []string{"first/**"}}
	for range 300 {
		body.Steps, body.Writes = append(body.Steps, long), append(body.Writes, "a/path/of/some/length.go")
		body.Criteria = append(body.Criteria, judge.Criterion{ID: "C", Text: long})
	}
	body.Writes = append(body.Writes, "last/**")
	_, plan := awaiting(t, "", body)
	for _, want := range []string{"`first/**`", "`last/**`", "shortened", "/approve"} {
		if !strings.Contains(plan, want) || len(plan) > render.MaxBody {
			t.Errorf("the plan has %d bytes, and must hold %s", len(plan), want)
		}
	}
}

func TestAWritersRequestApprovesWhatItNeedsOfTheTests(t *testing.T) {
	for _, tc := range []struct {
		name, config string
		requested    bool
		others       []forge.User
		approved     bool
	}{
		{name: "criteria and test edits", requested: true, approved: true},
		{name: "anything else"},
		{name: "a writer who may not approve", config: "approval: {users: [other]}", requested: true},
		{name: "joined with the request of one who may not", config: "approval: {not_author: true}", requested: true, others: []forge.User{author}},
	} {
		r, _ := awaiting(t, tc.config, envelope.Plan{Summary: "Do it"})
		r.Plan().Approval, r.Node = &run.Approval{}, "test"
		r.Round().FollowUp = run.FollowUp{Cause: run.Review, By: writer, Others: tc.others}
		r.Plans = append(r.Plans, run.Plan{Number: 2, Amendment: &run.Amendment{Requested: tc.requested}})
		d := Decide(r, Finished{StepResult: run.StepResult{Outcome: run.Pause{For: run.ForApproval, Resume: "red"}}}, noon)
		approval, asks := d.Plan().Approval, strings.Contains(posted(t, d)[0], "/approve")
		if (approval != nil) != tc.approved || (d.State == run.Running) != tc.approved || asks == tc.approved || d.Node != "red" {
			t.Errorf("%s: %s at %s, approved by %+v", tc.name, d.State, d.Node, approval)
		}
		if approval != nil && (approval.By != writer || !approval.ByRequest) {
			t.Errorf("%s: approved by %+v", tc.name, approval)
		}
	}
}
