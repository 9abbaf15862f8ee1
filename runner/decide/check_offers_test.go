package decide

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"proofmill/forge"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/command"
)

// checkWalk is a walk on somebody else's pull request.
type checkWalk struct {
	walk
	// pull is nil while the pull request is closed.
	pull *run.OpenPull
}

func TestOnACheckedPullRequestEveryReplyFitsItsState(t *testing.T) {
	start, _ := awaiting(t, "", envelope.Plan{})
	tried := map[command.Name]int{}
	for seed := range uint64(40) {
		w := checkWalk{walk: walk{T: t, Rand: rand.New(rand.NewPCG(seed, 1)), setup: start.Setup, run: run.New("forge"), comments: map[string]string{}}}
		w.run.Issue, w.run.Pull, w.history = pullNumber, &forge.Pull{Number: pullNumber}, []string{fmt.Sprint("seed ", seed)}
		w.run.Check = &run.Check{Head: w.commit(), Against: "main", Binding: seed%4 > 0, Untrusted: seed%3 == 0}
		w.standAt(w.run.Check.Head)
		w.apply(Started{})
		for range 25 {
			ev := w.next()
			if c, isCommand := ev.(Commanded); isCommand {
				w.answerFits(c)
			}
			for _, body := range w.apply(ev) {
				w.offersWork(body, tried)
			}
			current := w.pull != nil && w.run.AnswersFor(w.pull.Merge)
			if waits := current && w.run.LacksSignOff(); w.run.AwaitsJudgement() != waits {
				w.fail("it is listed as waiting: %t", !waits)
			}
		}
	}
	for _, name := range []command.Name{command.Check, command.SignOff, command.Waive, command.Abort} {
		if tried[name] == 0 {
			t.Errorf("no walk was offered %s", name)
		}
	}
}

func (w *checkWalk) standAt(head string) Event {
	seen := standsAt(head, "main", "")
	seen.Now.ChecksAll, w.pull = w.run.Check.Binding, &seen.Now
	return seen
}

func (w *checkWalk) typed(text string) Commanded {
	c := w.walk.typed(text)
	c.Pull = w.pull
	return c
}

func (w *checkWalk) next() Event {
	switch roll := w.IntN(12); {
	case w.run.Active() && w.pull != nil && roll < 6:
		r := w.stored()
		verdict := pick(&w.walk, w.refusal(), &judge.Verdict{Results: []judge.Result{{Name: "tests", Status: pick(&w.walk, judge.Passed, judge.Unverified, judge.Unverified)}}})
		r.Setup, r.Rounds = w.setup, []run.Round{{Number: 1, Head: r.Check.Head, Verdict: verdict}}
		return Finished{StepResult: run.StepResult{Outcome: run.End{}, Progress: &r.Progress}, After: len(r.Steps)}
	case roll == 6:
		w.pull = nil
		return PullSeen{}
	case roll == 7, roll == 8:
		return w.standAt(pick(&w.walk, w.run.Check.Head, w.run.Check.Head, w.commit()))
	}
	c := w.typed("/proofmill " + pick(&w.walk, "sign-off", "sign-off", "sign-off 1234567", "status", "help", "abort", "retry", "revise", "aprove", "waive tests", "waive scope", "waive merge"))
	c.CanWrite = w.IntN(4) > 0
	return c
}

func (w *checkWalk) answerFits(c Commanded) {
	d, name := Decide(w.stored(), c, noon), c.Commands[0].Name
	answer := strings.Join(posted(w.T, d), "\n")
	switch informs := name == command.Help || name == command.Status; {
	case informs && (d.Out.Declined || answer == ""):
		w.fail("%s is refused: %s", name, answer)
	case d.Out.Declined && !strings.Contains(strings.ToLower(answer), "nothing was"):
		w.fail("the answer to %s does not say that it failed: %s", name, answer)
	case d.Out.Declined && name == command.SignOff && c.CanWrite && !strings.Contains(answer, "Nothing was signed off"):
		w.fail("the answer to a sign-off is: %s", answer)
	case strings.Contains(answer, "plan"):
		w.fail("the answer to %s speaks of a plan: %s", name, answer)
	}
}

func (w *checkWalk) offersWork(body string, tried map[command.Name]int) {
	if strings.Contains(body, "### ❌") && !strings.Contains(body, "**Next:**") {
		w.fail("a refusal has no next step:\n%s", body)
	}
	if strings.Contains(body, "| Command | Does |") { // a list of all commands offers none
		return
	}
	for _, match := range printedCommand.FindAllStringSubmatch(body, -1) {
		c := w.typed(match[1])
		asked := c.Commands[0]
		if asked.Name == command.NearMiss { // it is quoted
			continue
		}
		tried[asked.Name]++
		works := w.pull != nil && strings.HasPrefix(w.pull.Head, asked.Text) // the inbox's rule for starting a check
		if asked.Name != command.Check {
			works = !Decide(w.stored(), c, noon).Out.Declined
		}
		if !works {
			w.fail("%s does not work, though offered in:\n%s", match[1], body)
		}
	}
}
