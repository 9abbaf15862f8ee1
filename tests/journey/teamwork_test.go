package journey_test

import (
	"fmt"
	"slices"
	"strings"

	"proofmill/forge"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

// answersComment is a builder that answers the first numbered comment of its prompt.
const answersComment = `echo dear >>src/greeting
id=$(sed -n 's/^Comment \([0-9]*\), on .*/\1/p' "$record" | head -1)
echo "{\"summary\": \"Add a word (#2)\", \"replies\": [{\"comment\": $id, \"text\": \"It says dear now.\"}]}" >"$PROOFMILL_OUTPUT"
exit`

func onLine(by, path, text string) standin.Review {
	return standin.Review{Author: forge.User{Login: by}, Remarks: []forge.Annotation{{Path: path, Line: 1, Message: text}}}
}

func (w *world) hearsInThread(pull int, path, text string) {
	w.Helper()
	w.until(fmt.Sprintf("the thread on %s says %q", path, text), func() bool {
		return strings.Contains(strings.Join(w.repo.Thread(pull, path), "\n"), text)
	})
}

func withGuides(files standin.Files) standin.Files {
	files["CLAUDE.md"], files["docs/style.md"] = "\ufeffSee @docs/style.md\r\n", "Prefer short words.\n"
	files[".github/CONTRIBUTING.md"], files["src/AGENTS.md"], files["other/AGENTS.md"] = "Be kind.\n", "Greet in lower case.\n", "Not for this work.\n"
	return files
}

var teamwork = []scenario{
	{
		name: "agents get the guidance and a failure, questions get answers, and each comment its reply",
		files: withGuides(configured(`commit: {pattern: '\(#\d+\)$'}
pull_request: {labels: [generated], reviewers: [nobody-here, "@` + second + `"], draft: true}
`)),
		play: func(w *world) {
			w.repo.OpenIssue(writer, "Earlier", "The moon was tried.", "generated")
			w.agent.Play("planner", `[ "$PROOFMILL_ATTEMPT" = 1 ] || { echo '`+strings.Replace(harness.Plan, "Greet the world", "Greet the world (#2)", 1)+
				`' >"$PROOFMILL_OUTPUT"; exit; }`, harness.Plan)
			w.agent.Play("scout", "echo meddled >src/greeting", `{"summary": "One word is enough.", "notes": [{"path": "src/greeting", "line": 1, "text": "Here."}]}`)
			w.ask("As in #1, it should greet the world.")
			w.plan(w.issue, 1)
			w.holds(w.called("planner", 1).Prompt, "issue #2", "The moon was tried.", "Prefer short words.", "Be kind.")
			w.holds(w.called("planner", 2).Prompt, "does not match the repository's pattern")

			w.repo.Comment(reader, w.issue, "Will it be soon?")
			w.repo.Comment(writer, w.issue, "Why only one word?")
			w.holds(w.hears(w.issue, "One word is enough.").Body, "`src/greeting:1`", "nothing was changed")
			w.holds(w.called("scout", 1).Prompt, "Why only one word?", "Add the word")
			w.calls("scout", 1)

			w.agent.Play("builder", "", `{"summary": "No", "blocked": "The greeting is read-only."}`)
			w.approve()
			w.offers(w.issue, "The greeting is read-only.")
			w.holds(w.called("builder", 1).Prompt, "Greet in lower case.")
			w.lacks(w.called("builder", 1).Prompt, "Not for this work.")
			w.agent.Play("builder", harness.Build, harness.Built)
			w.repo.Comment(writer, w.issue, "/proofmill revise Try again.")
			w.plan(w.issue, 2)
			w.holds(w.called("planner", 3).Prompt, "How the last attempt failed", "The greeting is read-only.")
			w.approve()
			pull := w.opened()
			w.holds(pull.Title, "Greet the world (#2)")
			w.equal("it is a draft", pull.Draft, true)
			w.equal("the reviewers", strings.Join(pull.Reviewers, " "), second)
			w.equal("it has the label", slices.Contains(w.repo.Issue(pull.Number).Labels, "generated"), true)
			w.talksInReviews(pull)
		},
	},
}

func (w *world) talksInReviews(pull standin.Pull) {
	w.repo.Remark(pull.Number, onLine(writer, "tests/world.sh", "Is grep enough here?"))
	w.hearsInThread(pull.Number, "tests/world.sh", "One word is enough.")
	w.holds(w.called("scout", 2).Prompt, "On tests/world.sh:1", "Is grep enough here?", "+hello world")
	w.repo.Remark(pull.Number, standin.Review{Author: forge.User{Login: writer}, Body: "/proofmill status"})
	w.hears(pull.Number, "/status-reply")
	w.equal("the head", w.pull().Head, pull.Head)

	w.askForMore("dear")
	w.agent.Play("builder", answersComment, "")
	w.repo.Review(pull.Number, changesRequested(writer))
	after := w.followedUp(pull)
	w.hearsInThread(pull.Number, "src/greeting", "It says dear now.")
	w.equal("comments in that thread", len(w.repo.Thread(pull.Number, "src/greeting")), 2)
	w.equal("the subjects", w.git(w.clone(after.Branch), "log", "-2", "--format=%s"), "Add a word (#2)\nGreet the world (#2)")
	w.calls("scout", 2)
}
