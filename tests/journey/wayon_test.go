package journey_test

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"proofmill/forge"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

var nextCommand = regexp.MustCompile("\\*\\*Next:\\*\\*[^\n]*?`(/[^`]+)`")

// offers waits for a comment that holds a text and says what to do next.
func (w *world) offers(on int, text string) (body string) {
	w.Helper()
	w.until("the bot says what follows "+text, func() bool {
		for _, comment := range w.said(on, text) {
			if strings.Contains(comment.Body, "**Next:**") {
				body = comment.Body
			}
		}
		return body != ""
	})
	return body
}

// doesNext types the first command that such a comment offers, just as it is printed.
func (w *world) doesNext(on int, text string) {
	w.Helper()
	body := w.offers(on, text)
	offer := nextCommand.FindStringSubmatch(body)
	if offer == nil {
		w.Fatalf("no command is offered in:\n%s", body)
	}
	w.repo.Comment(writer, on, offer[1])
}

var waysOn = []scenario{
	{name: "a wrong base, a wrong pipeline, a lost label and a closed issue each have a way on", reconciles: true, play: func(w *world) {
		w.ask("---\nbase_branch: relaese\n---\nGreet the world.")
		w.holds(w.offers(w.issue, "There is no branch `relaese`"), "Correct `base_branch` in the issue")
		w.push("release", standin.Files{"NOTES": "A release.\n"})
		w.repo.EditIssue(reader, w.issue, "---\nbase_branch: release\npipeline: stirct\n---\nGreet the world.")
		w.doesNext(w.issue, "There is no branch")
		w.holds(w.offers(w.issue, "There is no pipeline `stirct`"), "Correct `pipeline` in the issue", "`strict`")
		w.repo.EditIssue(reader, w.issue, "---\nbase_branch: release\n---\nGreet the world.")
		w.doesNext(w.issue, "There is no pipeline")
		w.plan(w.issue, 1)

		w.repo.Comment(writer, w.issue, "/proofmill revise")
		w.hears(w.issue, "needs your words after it")
		w.repo.Unlabel(writer, w.issue, forge.Label)
		w.offers(w.issue, "The label was removed")
		w.approve()
		w.doesNext(w.issue, "No plan is waiting")
		w.until("the label is back", func() bool { return slices.Contains(w.repo.Issue(w.issue).Labels, forge.Label) })
		w.hears(w.issue, "**Waiting for approval**")

		w.repo.Close(reader, w.issue)
		w.lacks(w.offers(w.issue, "The issue was closed"), "`/proofmill")
		w.repo.Comment(writer, w.issue, "/proofmill retry")
		w.hears(w.issue, "Nothing was done: the issue is closed")
		w.repo.Reopen(reader, w.issue)
		w.doesNext(w.issue, "This is open again")
		w.hears(w.issue, "**Waiting for approval**")

		w.git(w.clone("main"), "push", "-q", "origin", ":release")
		w.approve()
		w.holds(w.offers(w.issue, "`release` no longer exists"), "name another `base_branch` in the issue")
		w.repo.EditIssue(reader, w.issue, "Greet the world.")
		w.doesNext(w.issue, "no longer exists")
		w.holds(w.plan(w.issue, 2).Body, "on `main`")
	}},
	{name: "an untestable criterion, two disputed tests, a sign-off and a closed pull request each have a way on", play: func(w *world) {
		w.agent.Play("planner", "", strings.Replace(harness.Plan, `}]}`, `}, {"id": "C2", "text": "It sounds warm", "priority": "must"}]}`, 1))
		w.agent.Play("tester", harness.WriteTest, `{"untestable": [{"id": "C2", "reason": "Warmth needs an ear."}], `+harness.Tests[1:])
		w.planned()
		w.approve()
		w.holds(w.plan(w.issue, 2).Body, "amendment", "leave C2 to a person", "Warmth needs an ear.")
		w.calls("tester", 1)
		w.agent.Play("builder", `[ "$PROOFMILL_ATTEMPT" = 1 ] || { `+harness.Build+`; echo '`+harness.Built+`' >"$PROOFMILL_OUTPUT"; exit; }`,
			`{"summary": "No", "disputes": [{"test": "world", "reason": "Too loose."}, {"test": "greets", "reason": "Too old."}]}`)
		w.approve()
		pull := w.opened()
		w.holds(w.called("tester", 2).Prompt, "Too loose.", "Too old.")
		signOff := "/proofmill sign-off " + pull.Head[:12]
		w.holds(pull.Body, signOff)
		w.holds(w.judged(pull.Head).Title, signOff)
		w.doesNext(w.issue, "**Opened**")
		w.until("the check passes", func() bool { return w.judged(pull.Head).Conclusion == forge.Success })
		w.until("the pull request stops asking", func() bool { return !strings.Contains(w.pull().Body, signOff) })

		w.askForMore("dear")
		release := w.agent.Hold("tester")
		w.repo.Comment(writer, pull.Number, "/proofmill revise Say dear.")
		w.called("tester", 3)
		w.repo.Close(writer, pull.Number)
		w.lacks(w.offers(pull.Number, "The pull request was closed"), "`/proofmill")
		release()
		w.repo.Reopen(writer, pull.Number)
		w.doesNext(pull.Number, "This is open again")
		w.hears(pull.Number, "**Pushed")
	}},
}

// applyPatch runs a reply's shell lines in a writer's clone, and returns what they changed.
func (w *world) applyPatch(reply string) string {
	w.Helper()
	_, script, _ := strings.Cut(reply, "```sh\n")
	script, _, _ = strings.Cut(script, "```")
	clone := w.clone("main")
	shell := exec.Command("sh", "-ec", script)
	shell.Dir, shell.Env = clone.Dir, clone.Environ()
	if out, err := shell.CombinedOutput(); err != nil {
		w.Fatalf("%s: %v\n%s", script, err, out)
	}
	return w.git(clone, "diff")
}
