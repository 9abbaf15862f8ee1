package journey_test

import (
	"os/exec"

	"proofmill/forge"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

const wrongBuild = "echo 'hello moon' >src/greeting"

var journeys = []scenario{
	{name: "label, plan, approve, pull request with checks", play: func(w *world) {
		w.agent.Play("builder", `if [ "$PROOFMILL_ATTEMPT" = 1 ]; then `+wrongBuild+"; else "+harness.Build+"; fi", harness.Built)
		w.holds(w.planned().Body, forge.MarkerPrefix+"plan ", "Greet the world", "Add the word", "src/greeting", "The greeting names the world", "/approve")
		w.repo.Comment(reader, w.issue, "/approve")
		w.repo.Comment(reader, w.issue, "/approve")
		w.holds(w.settled(w.issue), "Waiting for approval")
		w.equal("refusals", len(w.said(w.issue, "Only someone with write access")), 1)

		approval := w.approve()
		pull := w.opened()
		w.equal("the approval has a reaction", w.repo.Reacted(approval), true)
		w.equal("status comments", len(w.said(w.issue, forge.MarkerPrefix+"status ")), 1)
		w.holds(w.called("builder", 2).Prompt, "world")
		w.holds(pull.Branch, forge.BranchPrefix)
		w.holds(pull.Body, "closes #1", "The greeting names the world", "`world`", "by `"+writer+"`")
		w.passes(pull, "scope", "tests", "red-green")
		w.holds(w.git(w.clone(pull.Branch), "log", "-1", "--format=%B"), "Greet the world", writer)

		harness.Must(w.T, w.repo.Merge(writer, pull.Number))
		w.hears(w.issue, "**Merged**")
		w.until("the issue is closed", func() bool { return !w.repo.Issue(w.issue).Open })
	}},
	{name: "a run that fails opens no pull request, and a retry takes a hint", play: func(w *world) {
		w.agent.Play("builder", wrongBuild+"; echo $PROOFMILL_ATTEMPT >>src/greeting", harness.Built)
		w.planned()
		w.approve()
		w.holds(w.hears(w.issue, "No pull request was opened").Body, "world", "/proofmill retry")
		w.equal("pull requests", len(w.repo.Pulls()), 0)
		failed := len(w.agent.Calls("builder"))
		if failed > 4 {
			w.Errorf("the builder was called %d times", failed)
		}
		w.repo.Comment(writer, w.issue, "/proofmill patch")
		w.holds(w.applyPatch(w.hears(w.issue, "git fetch origin").Body), "hello moon")
		w.agent.Play("builder", harness.Build, harness.Built)
		w.repo.Comment(writer, w.issue, "/proofmill retry It is a planet.")
		w.opened()
		w.holds(w.called("builder", failed+1).Prompt, "It is a planet.")
	}},
	{name: "waiting survives a restart, and what came meanwhile is found", play: func(w *world) {
		w.planned()
		w.service.Kill()
		w.approve()
		other := w.repo.OpenIssue(writer, "Another greeting", "Please.", forge.Label)
		w.service.Start()
		w.opened()
		w.plan(other, 1)
		w.equal("plans", len(w.said(w.issue, forge.MarkerPrefix+"plan ")), 1)
		w.calls("planner", 2)
	}},
	{name: "a label at opening and two approvals give one build", reconciles: true, play: func(w *world) {
		w.issue = w.repo.OpenIssue(writer, "The greeting names nobody", "Greet the world.", forge.Label)
		w.plan(w.issue, 1)
		w.approve()
		w.repo.Comment(second, w.issue, "/approve")
		w.opened()
		w.calls("planner", 1)
		w.calls("builder", 1)
		w.equal("pull requests", len(w.repo.Pulls()), 1)
	}},
}

// passes checks a pull request as its reviewer would: the checks, and the suite in a clone.
func (w *world) passes(pull standin.Pull, gates ...string) {
	w.Helper()
	w.equal("the summary check", w.judged(pull.Head).Conclusion, forge.Success)
	names, seen := "", map[string]bool{}
	for _, check := range w.repo.Checks(pull.Head) {
		if seen[check.Name] || check.Conclusion == forge.Failure || check.Title == "" {
			w.Errorf("a check that is repeated, failed or untitled: %+v", check)
		}
		names, seen[check.Name] = names+check.Name+"\n", true
	}
	w.holds(names, gates...)
	clone := w.clone(pull.Branch)
	suite := exec.Command("sh", "-c", "sh run-tests && sh tests/world.sh")
	suite.Dir = clone.Dir
	harness.Must(w.T, suite.Run())
}
