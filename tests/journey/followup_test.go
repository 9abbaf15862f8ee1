package journey_test

import (
	"fmt"

	"proofmill/forge"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

// askForMore scripts a follow-up that adds a word to the greeting, with its test.
func (w *world) askForMore(word string) {
	w.agent.Play("tester", fmt.Sprintf("echo 'grep -q %[1]s src/greeting' >tests/%[1]s.sh", word),
		fmt.Sprintf(`{"summary": "Test it", "criteria": [{"id": "C1", "tests": ["world", %q]}]}`, word))
	w.agent.Play("builder", "echo "+word+" >>src/greeting", `{"summary": "Add a word"}`)
}

func changesRequested(by string) standin.Review {
	return standin.Review{
		Author: forge.User{Login: by}, Body: "Be warmer.", Standing: true,
		Remarks: []forge.Annotation{{Path: "src/greeting", Line: 1, Message: "Say dear."}},
	}
}

var followUps = []scenario{
	{name: "a writer's request for changes ends in one new commit and one reply", reconciles: true, play: func(w *world) {
		pull := w.published()
		w.askForMore("dear")
		w.repo.Comment(writer, pull.Number, "Nice work.")
		w.repo.Review(pull.Number, standin.Review{Author: forge.User{Login: second}, Body: "Fine by me."})
		w.repo.Review(pull.Number, changesRequested(reader))
		w.repo.Review(pull.Number, changesRequested(writer))
		after := w.followedUp(pull)
		w.holds(w.called("tester", 2).Prompt, "Be warmer.", "src/greeting:1: Say dear.")
		w.equal("the parent", w.git(w.clone(after.Branch), "rev-parse", "HEAD^"), pull.Head)
		w.hears(w.issue, "**Opened**")
		w.holds(w.settled(pull.Number), "Opened")
		w.calls("tester", 2)
		w.equal("replies", len(w.said(pull.Number, "**Pushed")), 1)
	}},
	{name: "a follow-up that fails pushes nothing", play: func(w *world) {
		pull := w.published()
		w.askForMore("dear")
		w.agent.Play("builder", "echo cheap >>src/greeting", harness.Built)
		w.repo.Comment(writer, pull.Number, "/proofmill revise Say dear.")
		w.hears(pull.Number, "Nothing was pushed")
		w.equal("the head", w.pull().Head, pull.Head)
	}},
	{name: "a follow-up that needs another file posts an amendment on the pull request", play: func(w *world) {
		pull := w.published()
		w.askForMore("dear")
		w.agent.Play("builder", "", `{"summary": "Not yet", "needs_files": [{"path": "src/planet", "reason": "It holds the name"}]}`)
		w.repo.Review(pull.Number, changesRequested(writer))
		w.holds(w.plan(pull.Number, 2).Body, "amendment", "src/planet")
		w.agent.Play("builder", "echo dear | tee src/planet >>src/greeting", harness.Built)
		w.repo.Comment(writer, pull.Number, "/approve")
		w.equal("the added file", w.file(w.followedUp(pull).Branch, "src/planet"), "dear\n")
	}},
	{name: "a request that was withdrawn starts nothing", play: func(w *world) {
		pull := w.published()
		w.service.Stop()
		w.repo.Review(pull.Number, changesRequested(writer))
		w.repo.Review(pull.Number, standin.Review{Author: forge.User{Login: writer}, Body: "On second thoughts."})
		w.service.Start()
		w.holds(w.settled(pull.Number), "Opened")
		w.calls("tester", 1)
	}},
	{name: "failed CI is repaired from its output, twice at most, unless no code can mend it", play: func(w *world) {
		pull := w.published()
		w.repo.FailCI(pull.Head, "deploy", "Input required and not supplied: token")
		w.holds(w.hears(pull.Number, "the builder was not called").Body, "`deploy`")
		w.agent.Play("builder", "echo $PROOFMILL_ATTEMPT >>src/greeting", `{"summary": "Satisfy the linter"}`)
		for range 2 {
			w.repo.FailCI(pull.Head, "lint", "greeting: too few lines")
			pull = w.followedUp(pull)
		}
		w.holds(w.called("builder", 2).Prompt, "too few lines")
		w.lacks(w.called("builder", 2).Prompt, "deploy")
		w.repo.FailCI(pull.Head, "lint", "greeting: too few lines")
		w.hears(pull.Number, "CI fails again")
		w.calls("builder", 3)
	}},
	{name: "a person's push is gated, listed as theirs and never overwritten", play: func(w *world) {
		pull := w.published()
		pull.Head = w.push(pull.Branch, standin.Files{"NOTES": "Outside the plan.\n"})
		w.equal("the summary check", w.judged(pull.Head).Conclusion, forge.Success)
		w.until("the body lists the commit", func() bool { return w.pull().Body != pull.Body })
		w.holds(w.pull().Body, "`"+writer+"`'s own commit")

		w.askForMore("dear")
		release := w.agent.Hold("builder")
		w.repo.Comment(writer, pull.Number, "/proofmill revise Say dear.")
		w.called("builder", 2)
		pull.Head = w.push(pull.Branch, standin.Files{"NOTES": "Pushed meanwhile.\n"})
		w.until("the forge shows the push", func() bool { return w.pull().Head == pull.Head })
		release()
		w.equal("the person's file", w.file(w.followedUp(pull).Branch, "NOTES"), "Pushed meanwhile.\n")

		broken := w.push(pull.Branch, standin.Files{"src/greeting": "goodbye\n"})
		w.equal("the summary check of a push that breaks tests", w.judged(broken).Conclusion, forge.Failure)
	}},
	{name: "a conflict with the base is noticed, and resolved on request", play: func(w *world) {
		pull := w.published()
		tip := w.push("main", standin.Files{"src/greeting": "hello there\n"})
		w.agent.Play("builder", "echo 'hello there world' >src/greeting", `{"summary": "Keep both words"}`)
		w.doesNext(pull.Number, "now conflicts with it")
		w.equal("the summary check", w.judged(pull.Head).Conclusion, forge.Failure)
		w.holds(w.git(w.clone(w.followedUp(pull).Branch), "log", "-1", "--format=%P"), pull.Head, tip)
	}},
	{name: "merging starts the issues that waited for it", play: func(w *world) {
		pull := w.published()
		linked := w.repo.OpenIssue(writer, "Linked", "After the greeting.")
		w.repo.Block(linked, w.issue)
		w.repo.Label(writer, linked, forge.Label)
		declared := w.repo.OpenIssue(writer, "Declared", fmt.Sprintf("---\ndepends_on: [%d]\n---\nAfter the greeting.", w.issue), forge.Label)
		w.hears(linked, "until this is done: #1")
		w.hears(declared, "until this is done: #1")
		w.calls("planner", 1)
		harness.Must(w.T, w.repo.Merge(writer, pull.Number))
		w.plan(linked, 1)
		w.plan(declared, 1)
	}},
	{name: "a review and a merge while the service is down are found", play: func(w *world) {
		pull := w.published()
		w.askForMore("dear")
		w.service.Stop()
		w.repo.Review(pull.Number, changesRequested(writer))
		w.service.Start()
		w.followedUp(pull)
		w.hears(w.issue, "**Opened**")
		w.service.Stop()
		harness.Must(w.T, w.repo.Merge(writer, pull.Number))
		w.service.Start()
		w.hears(w.issue, "**Merged**")
	}},
}
