package journey_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proofmill/forge"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

// said lists the bot's comments on a thread that hold a text.
func (w *world) said(on int, text string) []forge.Comment {
	return slices.DeleteFunc(w.repo.Comments(on), func(c forge.Comment) bool { return c.Author.Login != w.bot || !strings.Contains(c.Body, text) })
}

func (w *world) hears(on int, text string) forge.Comment {
	w.Helper()
	var found []forge.Comment
	w.until(fmt.Sprintf("the bot says %q on #%d", text, on), func() bool {
		found = w.said(on, text)
		return len(found) > 0
	})
	return found[0]
}

// settled asks for the status, whose answer comes after those to all earlier comments.
func (w *world) settled(on int) string {
	w.Helper()
	return w.hears(on, fmt.Sprintf("/%d/status-reply", w.repo.Comment(writer, on, "/proofmill status"))).Body
}

func (w *world) ask(body string) {
	w.issue = w.repo.OpenIssue(reader, "The greeting names nobody", body)
	w.repo.Label(writer, w.issue, forge.Label)
}

func (w *world) plan(on, number int) forge.Comment {
	w.Helper()
	return w.hears(on, fmt.Sprintf("## Plan %d:", number))
}

func (w *world) planned() forge.Comment {
	w.Helper()
	w.ask("It should greet the world.")
	return w.plan(w.issue, 1)
}

func (w *world) approve() int64 { return w.repo.Comment(writer, w.issue, "/approve") }

// opened waits for the run's pull request, with all its checks.
func (w *world) opened() standin.Pull {
	w.Helper()
	w.hears(w.issue, "**Opened**")
	return w.pull()
}

func (w *world) pull() standin.Pull {
	pulls := w.repo.Pulls()
	return pulls[len(pulls)-1]
}

func (w *world) published() standin.Pull {
	w.Helper()
	w.planned()
	w.approve()
	return w.opened()
}

// judged waits for the summary check on a commit to be other than pending.
func (w *world) judged(head string) (summary forge.CheckRun) {
	w.Helper()
	w.until("the gates report on "+head, func() bool {
		for _, check := range w.repo.Checks(head) {
			if check.Name == forge.CheckPrefix {
				summary = check
			}
		}
		return summary.Name != "" && summary.Conclusion != forge.Pending
	})
	return summary
}

// followedUp waits for a new commit of the bot's that passed its gates.
func (w *world) followedUp(before standin.Pull) (after standin.Pull) {
	w.Helper()
	w.until("the pull request has a new head", func() bool {
		after = w.pull()
		return after.Head != before.Head
	})
	w.hears(after.Number, "**Pushed `"+after.Head[:7])
	w.equal("the summary check", w.judged(after.Head).Conclusion, forge.Success)
	return after
}

func (w *world) push(branch string, files standin.Files) string {
	w.Helper()
	commit, err := w.repo.Push(writer, branch, files)
	harness.Must(w.T, err)
	return commit
}

func (w *world) clone(branch string) standin.Git {
	w.Helper()
	dir := w.TempDir()
	harness.Must(w.T, w.repo.Clone(branch, dir))
	return standin.Git{Dir: dir}
}

func (w *world) git(in standin.Git, args ...string) string {
	w.Helper()
	out, err := in.Run(args...)
	harness.Must(w.T, err)
	return out
}

func (w *world) file(branch, path string) string {
	w.Helper()
	content, err := os.ReadFile(filepath.Join(w.clone(branch).Dir, path))
	harness.Must(w.T, err)
	return string(content)
}

// called waits for a role's nth call.
func (w *world) called(role string, n int) harness.Call {
	w.Helper()
	w.until(fmt.Sprintf("the %s has call %d", role, n), func() bool { return len(w.agent.Calls(role)) >= n })
	return w.agent.Calls(role)[n-1]
}

func (w *world) calls(role string, want int) {
	w.Helper()
	w.equal("calls of the "+role, len(w.agent.Calls(role)), want)
}

func (w *world) equal(what string, got, want any) {
	w.Helper()
	if got != want {
		w.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (w *world) holds(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Errorf("%q is missing from:\n%.3000s", part, text)
		}
	}
}

func (w *world) lacks(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			w.Errorf("%q should not be in:\n%.3000s", part, text)
		}
	}
}

// evidence fetches a commit's signed statement, as the pull request says to.
func (w *world) evidence(clone standin.Git, head string) string {
	w.Helper()
	w.git(clone, "fetch", "-q", "origin", "refs/proofmill/evidence/"+head)
	var envelope struct{ Payload []byte }
	harness.Must(w.T, json.Unmarshal([]byte(w.git(clone, "show", "FETCH_HEAD:evidence.json")), &envelope))
	return string(envelope.Payload)
}
