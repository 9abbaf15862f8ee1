package decide

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"proofmill/forge"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/secrets"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/command"
)

const issueNumber, pullNumber = 7, 8

var printedCommand = regexp.MustCompile("`(/(?:approve|proofmill)[^`]*)`")

// walk is one run on which people and nodes act at random.
type walk struct {
	*testing.T
	*rand.Rand
	setup   *run.Setup
	run     run.Run
	history []string
	// comments holds the bot's latest words by key, as the forge would.
	comments map[string]string
}

// The commands are read from the comments, not from the rules, so a template that names one on its own is caught.
func TestEveryCommandThatIsOfferedWorksAsTyped(t *testing.T) {
	start, _ := awaiting(t, "", envelope.Plan{})
	flow := *start.Setup.Pipeline
	flow.AfterMerge = "build"
	releasing := &run.Setup{Pipeline: &flow}
	states, tried := map[string]bool{}, map[command.Name]int{}
	for seed := range uint64(80) {
		w := walk{T: t, Rand: rand.New(rand.NewPCG(seed, 0)), setup: start.Setup, run: run.New("forge"), comments: map[string]string{}}
		if seed%3 == 0 {
			w.setup = releasing
		}
		w.run.Issue, w.history = issueNumber, []string{fmt.Sprint("seed ", seed)}
		w.apply(Started{})
		for range 50 {
			for _, body := range w.apply(w.next()) {
				w.tryOffers(body, tried)
			}
			w.hasWayOn()
			r := w.run
			states[fmt.Sprint(r.State, r.Waiting, r.Withdrawn, r.Pull != nil, r.PullClosed, r.Merged != "")] = true
		}
	}
	for _, name := range []command.Name{command.Approve, command.Revise, command.Retry, command.Resolve, command.SignOff, command.Abort, command.Patch, command.Draft, command.Waive} {
		if tried[name] == 0 {
			t.Errorf("no walk was offered %s", name)
		}
	}
	if len(states) < 40 {
		t.Errorf("the walks reached only %d kinds of state", len(states))
	}
	t.Logf("%d kinds of state; offers tried: %v", len(states), tried)
}

// stored is the run after a trip through the store, so that trying something leaves the walk's own alone.
func (w *walk) stored() (copied run.Run) {
	r := w.run
	r.Setup = nil
	raw, err := json.Marshal(r)
	if err == nil {
		err = json.Unmarshal(raw, &copied)
	}
	if err != nil {
		w.Fatal(err)
	}
	copied.Setup = w.run.Setup
	return copied
}

func (w *walk) fail(format string, args ...any) {
	w.Helper()
	w.Fatalf("%s\nafter: %s", fmt.Sprintf(format, args...), strings.Join(w.history, "\n"))
}

// apply returns the comments that the event posts or changes.
func (w *walk) apply(ev Event) (bodies []string) {
	w.history = append(w.history, fmt.Sprintf("%s at %s: %T%.150s", w.run.State, w.run.Node, ev, fmt.Sprintf("%+v", ev)))
	d := Decide(w.stored(), ev, noon)
	if d.Out.Err != nil {
		w.fail("%v", d.Out.Err)
	}
	w.run = d.Run
	for _, owed := range d.Out.Writes {
		if owed.Comment != "" && owed.Comment != w.comments[owed.Key] {
			w.comments[owed.Key], bodies = owed.Comment, append(bodies, owed.Comment)
		}
	}
	return bodies
}

func (w *walk) typed(text string) Commanded {
	if text == "/proofmill revise" || text == "/proofmill ask" {
		text += " Shorter?"
	}
	if strings.HasPrefix(text, "/proofmill waive ") {
		text += " The gate is wrong."
	}
	c := Commanded{Commands: command.Parse(text), By: writer, CanWrite: true, IsAdmin: true, On: issueNumber, Comment: forge.Comment{ID: int64(1000 + len(w.history))}}
	if w.run.Pull != nil {
		c.On = pullNumber
	}
	if plan := w.run.Plan(); plan != nil {
		c.Facts = ApprovalFacts{PlanPosted: true, PlanComment: &forge.Comment{ID: planCommentID, Body: w.comments[PlanKey(w.run.ID, plan.Number)]}}
	}
	return c
}

func (w *walk) tryOffers(body string, tried map[command.Name]int) {
	for _, match := range printedCommand.FindAllStringSubmatch(body, -1) {
		if match[1] != "/proofmill help" && match[1] != "/proofmill aprove" { // the one is no way on, and the other is quoted
			tried[w.try(match[1], body)]++
		}
	}
}

// try fails unless a command is carried out, and the run stays on its way once the issue is seen again.
func (w *walk) try(text, offeredIn string) command.Name {
	c := w.typed(text)
	d := Decide(w.stored(), c, noon)
	name := c.Commands[0].Name
	if d.Out.Declined || d.Out.Err != nil || len(d.Out.Writes) < 2 {
		w.fail("%s does not work, though offered in:\n%s\nThe answer: %q (%v)", text, offeredIn, posted(w.T, d), d.Out.Err)
	}
	goesOn := slices.Contains([]command.Name{command.Approve, command.Retry, command.Revise, command.Resolve, command.Draft}, name)
	if after := Decide(d.Run, IssueSeen{w.run.Withdrawn}, noon); goesOn && !after.Active() {
		w.fail("after %s the run is %s", text, after.State)
	}
	return name
}

// hasWayOn holds a stopped run to a command that works, at the latest once what was closed is open again.
func (w *walk) hasWayOn() {
	r := w.run
	if r.Published() == nil && r.Withdrawn == run.IssueClosed && r.Active() {
		w.fail("a closed issue is worked on")
	}
	if r.Stop == nil || r.Withdrawn == run.IssueGone {
		return
	}
	reopened := *w
	reopened.run = Decide(w.stored(), IssueSeen{}, noon).Run
	reopened.run.PullClosed = false
	offers := command.Offers(reopened.run)
	if len(offers) == 0 {
		w.fail("a run that is %s offers nothing", r.State)
	}
	reopened.try("/proofmill "+string(offers[0]), "the rules")
}

func pick[T any](w *walk, choices ...T) T { return choices[w.IntN(len(choices))] }

func (w *walk) next() Event {
	switch r := w.run; {
	case len(r.Asides) > 0 && w.IntN(2) == 0:
		return AsideEnded{run.AsideResult{Ref: "ref"}, r.Asides[0]}
	case r.InBackground() && w.IntN(2) == 0:
		return Retested{run.RetestResult{Outdated: true}}
	case r.State == run.Running && w.IntN(5) > 0:
		return w.nodeEnds()
	case r.Waiting == run.ForApproval && w.IntN(2) == 0:
		return w.typed("/approve")
	case w.IntN(5) == 0 && r.Withdrawn != run.IssueGone:
		return IssueSeen{pick[run.Withdrawal](w, "", "", "", run.Unlabelled, run.Unlabelled, run.IssueClosed, run.IssueClosed)}
	case r.Pull != nil && w.IntN(3) == 0:
		head := r.Published().Head
		return pick[Event](w,
			PullSeen{}, standsAt(head, "main", ""), standsAt(w.commit(), "main", ""), standsAt(head, "other", ""),
			PullSeen{Pull: forge.Pull{MergeCommit: w.commit()}}, CIFailed{head, []forge.FailedJob{{Name: pick(w, "lint", "DCO")}}}, standsAt(head, "main", w.commit()))
	case r.State == run.Waiting && w.IntN(6) == 0:
		w.run.Due = noon.Now.Add(-time.Second)
		if r.Waiting == run.ForApproval || r.Waiting == run.ForAnswers {
			return Expired{}
		}
	}
	return w.typed("/proofmill " + pick(w, "retry", "retry", "revise", "abort", "resolve", "recheck", "sign-off", "approve", "status", "handoff", "ask", "patch", "aprove",
		"draft", "draft", "waive tests", "waive tests", "waive scope", "waive secrets", "waive merge"))
}

func standsAt(head, into, tip string) PullSeen {
	return PullSeen{forge.Pull{Open: true, Head: head}, run.OpenPull{Merge: run.Merge{Head: head, Into: into}, Tip: tip}}
}

func (w *walk) commit() string { return fmt.Sprintf("%016x", w.Uint64()) }

// nodeEnds stands in for package node: it changes the run's progress as a node of that kind may.
func (w *walk) nodeEnds() Event {
	r := w.stored()
	var outcome run.Outcome
	switch roll := w.IntN(25); roll {
	case 0:
		outcome = &run.Failure{Final: true, Stop: run.Stop{Reason: "It broke.", Resume: pick(w, "", run.Prepare)}}
	case 1:
		outcome = run.Outage{Reason: "it is down"}
	default:
		outcome = w.work(&r)
	}
	return Finished{StepResult: run.StepResult{Outcome: outcome, Progress: &r.Progress}, After: len(w.run.Steps)}
}

func (w *walk) work(r *run.Run) run.Outcome {
	switch r.Node {
	case run.Prepare:
		r.Setup, r.Rounds = w.setup, []run.Round{{Number: 1, Start: "base", Work: "base"}}
		if wait := pick[run.Wait](w, "", "", "", "", run.ForAnswers, run.ForDependency, run.ForOtherFix); wait != "" {
			return run.Pause{For: wait}
		}
		r.Plans = append(r.Plans, run.Plan{Number: len(r.Plans) + 1})
		return run.Goto{Node: r.Setup.Pipeline.Doing(pipeline.Approval)}
	case "approve":
		if r.Plan().Approval == nil {
			return run.Pause{For: run.ForApproval}
		}
		return run.Goto{Node: "build"}
	case run.Draft:
		r.Pull, r.Round().Head, r.Drafted = &forge.Pull{Number: pullNumber}, w.commit(), true
		return &run.Failure{Final: true, Refused: true, Stop: run.Stop{Reason: "Refused.", Resume: run.Follow}}
	case run.Regate:
		return w.report(r, r.Round().Head, pick(w, judge.Passed, judge.Unverified, judge.Failed))
	case run.Follow:
		if cause := r.Round().Cause; cause == run.Push || cause == run.Recheck {
			return w.report(r, r.Round().Start, pick(w, judge.Passed, judge.Unverified, judge.Failed))
		}
		return run.Goto{Node: "build"}
	}
	switch roll := w.IntN(6); {
	case roll == 0:
		r.Plans = append(r.Plans, run.Plan{Number: len(r.Plans) + 1, Amendment: &run.Amendment{}})
		return run.Pause{For: run.ForApproval}
	case r.Merged != "":
		return run.End{}
	case roll <= 2:
		r.Round().Work, r.Round().Verdict = w.commit(), w.refusal()
		r.Steps = append(r.Steps, run.Step{Node: "gates", RefusedBy: []string{"tests"}})
		return &run.Failure{Final: true, Refused: true, Stop: run.Stop{Reason: "Refused.", Resume: pick(w, "build", run.Rebase)}}
	}
	return w.report(r, w.commit(), pick(w, judge.Passed, judge.Unverified))
}

// refusal has one or two failed gates, some of which cannot be overruled.
func (w *walk) refusal() *judge.Verdict {
	verdict := &judge.Verdict{Tree: w.commit()}
	for range 2 {
		failed := judge.Result{Name: pick(w, "tests", "tests", "tests", "scope", "secrets", "merge"), Status: judge.Failed}
		failed.Findings = []judge.Finding{{Path: pick(w, "src/a", ".proofmill/config.yml")}}
		verdict.Merge(judge.Verdict{Results: []judge.Result{failed}})
	}
	secrets.OnlyGeneric.Set(verdict, w.IntN(2) == 0)
	return verdict
}

func (w *walk) report(r *run.Run, head string, status judge.Status) run.Outcome {
	r.Pull, r.Round().Head = &forge.Pull{Number: pullNumber}, head
	r.Round().Verdict = &judge.Verdict{Tree: w.commit(), Results: []judge.Result{{Name: pick(w, "merge", "tests"), Status: status}}}
	if status == judge.Failed {
		return &run.Failure{Final: true, Refused: true, Stop: run.Stop{Reason: "Refused.", Resume: run.Follow, Behind: w.IntN(2) == 0}}
	}
	return run.End{}
}
