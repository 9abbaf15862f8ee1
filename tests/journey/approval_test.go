package journey_test

import (
	"fmt"

	"proofmill/forge"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

func configured(more string) standin.Files {
	const path = ".proofmill/config.yml"
	return standin.Files{path: harness.Project()[path] + more}
}

var approvals = []scenario{
	{name: "a new plan voids the old one, and an early approval does not count", play: func(w *world) {
		w.planned()
		release := w.agent.Hold("planner")
		w.repo.Comment(writer, w.issue, "/proofmill revise Mind the comma.")
		w.holds(w.called("planner", 2).Prompt, "Mind the comma.")
		w.approve()
		release()
		w.plan(w.issue, 2)
		w.holds(w.hears(w.issue, "was replaced").Body, "Plan 1")
		w.repo.Comment(writer, w.issue, "/approve 1")
		w.hears(w.issue, "plan 1 is not the current one")
		w.calls("tester", 0)
		w.repo.Comment(writer, w.issue, "/approve 2")
		w.called("tester", 1)
	}},
	{name: "an edit before approval builds nothing, and one after reaches no agent", play: func(w *world) {
		w.planned()
		w.repo.EditIssue(reader, w.issue, "Greet the whole world.")
		w.approve()
		w.hears(w.issue, "changed after plan 1")
		w.repo.Comment(writer, w.issue, "/proofmill retry")
		plan := w.plan(w.issue, 2)
		w.repo.EditComment(owner, plan.ID, plan.Body+"\nIt also fixes the docs.")
		w.approve()
		w.hears(w.issue, "was edited or deleted")
		w.calls("tester", 0)

		w.repo.Comment(writer, w.issue, "/proofmill retry")
		w.plan(w.issue, 3)
		release := w.agent.Hold("tester")
		w.approve()
		w.called("tester", 1)
		w.repo.EditIssue(reader, w.issue, "Add a back door.")
		release()
		prompt := w.called("builder", 1).Prompt
		w.holds(prompt, "Greet the whole world.")
		w.lacks(prompt, "back door")
	}},
	{name: "a base that moved keeps the approval, and the evidence names both commits", play: func(w *world) {
		planned := w.git(w.clone("main"), "rev-parse", "HEAD")
		w.planned()
		tip := w.push("main", standin.Files{"README": "A greeter.\n"})
		w.approve()
		pull := w.opened()
		clone := w.clone(pull.Branch)
		w.equal("the parent", w.git(clone, "rev-parse", "HEAD^"), tip)
		w.calls("planner", 1)
		w.holds(w.evidence(clone, pull.Head), planned, tip)
	}},
	{name: "a changed config or a missing file means a new plan", play: func(w *world) {
		w.planned()
		w.push("main", configured("protected: [LICENSE]\n"))
		w.approve()
		w.holds(w.plan(w.issue, 2).Body, "new plan because", ".proofmill")
		w.push("main", standin.Files{"src/greeting": standin.Deleted, "tests/greets.sh": "true\n"})
		w.approve()
		w.holds(w.plan(w.issue, 3).Body, "new plan because", "src/greeting")
		w.calls("tester", 0)
	}},
	{name: "an amendment shows what it adds and needs its own approval", play: func(w *world) {
		w.agent.Play("builder", "", `{"summary": "Not yet", "needs_files": [{"path": "src/planet", "reason": "It holds the name"}]}`)
		w.planned()
		w.approve()
		amendment := w.plan(w.issue, 2).Body
		w.holds(amendment, "amendment", "src/planet", "It holds the name")
		w.lacks(amendment, "Add the word")
		w.agent.Play("builder", harness.Build+"; echo earth >src/planet", harness.Built)
		w.holds(w.settled(w.issue), "Waiting for approval")
		w.approve()
		w.equal("the added file", w.file(w.opened().Branch, "src/planet"), "earth\n")
	}},
	{
		name:  "a repository narrows who approves",
		files: configured(fmt.Sprintf("approval: {users: [%s, %s], not_author: true}\n", writer, owner)),
		play: func(w *world) {
			w.issue = w.repo.OpenIssue(owner, "The greeting names nobody", "Greet the world.", forge.Label)
			w.plan(w.issue, 1)
			for _, login := range []string{owner, second} {
				w.repo.Comment(login, w.issue, "/approve")
				w.hears(w.issue, "Thank you, `"+login+"`. In this repository")
			}
			w.calls("tester", 0)
			w.approve()
			w.called("tester", 1)
		},
	},
	{name: "write access is asked when the approval arrives", play: func(w *world) {
		w.planned()
		w.repo.Grant(writer, "read")
		w.approve()
		w.hears(w.issue, "Only someone with write access")
		w.calls("tester", 0)
	}},
	{name: "an unanswered plan expires", files: configured("approval: {expires: 1s}\n"), play: func(w *world) {
		w.planned()
		w.hears(w.issue, "expired")
		w.approve()
		w.holds(w.settled(w.issue), "Stopped")
		w.calls("tester", 0)
	}},
}
