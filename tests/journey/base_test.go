package journey_test

import (
	"fmt"
	"strings"

	"proofmill/forge"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

// token has the shape of a GitHub token, and is split so that no scanner takes this file for a leak.
const token = "ghp_" + "Zq3xK9mW2vB7nL5cR8tY1uJ4hG6fD0sAe2Pi"

// oneLine is a test of somebody else's, which wordyBuild breaks without a conflict.
var oneLine = standin.Files{"tests/one-line.sh": `test "$(wc -l <src/greeting)" = 1` + "\n"}

const wordyBuild = "echo world >>src/greeting"

// meanwhile approves the plan, and does something while a role is at work.
func (w *world) meanwhile(role string, do func()) {
	w.Helper()
	release := w.agent.Hold(role)
	w.approve()
	w.called(role, 1)
	do()
	release()
}

func (w *world) leak() string {
	return w.push("main", standin.Files{"deploy.env": "TOKEN=" + token + "\n", "NOTES": "Deploying.\n"})
}

func (w *world) purge() string {
	tip, err := w.repo.Amend(writer, "main", standin.Files{"deploy.env": standin.Deleted})
	harness.Must(w.T, err)
	return tip
}

// addsOnlyItsOwn checks a branch that must hold one commit on top of the base's tip.
func (w *world) addsOnlyItsOwn(branch, tip string) {
	w.Helper()
	clone := w.clone(branch)
	w.equal("the parent", w.git(clone, "log", "-1", "--format=%P"), tip)
	w.equal("the paths", w.git(clone, "diff", "--name-only", tip, "HEAD"), "src/greeting\ntests/world.sh")
	w.lacks(w.git(clone, "log", "-p"), token)
}

func purgedDuring(role string) scenario {
	return scenario{name: "a commit that is purged while the " + role + " works does not come back", play: func(w *world) {
		w.leak()
		w.planned()
		var tip string
		w.meanwhile(role, func() { tip = w.purge() })
		pull := w.opened()
		w.passes(pull, "secrets")
		w.addsOnlyItsOwn(pull.Branch, tip)
		w.calls("builder", 1)
	}}
}

var movingBases = []scenario{
	purgedDuring("builder"),
	purgedDuring("reviewer"),
	{name: "a base with a whole new history takes the work", play: func(w *world) {
		w.planned()
		var tip string
		w.meanwhile("builder", func() { tip = w.purgeRoot() })
		w.addsOnlyItsOwn(w.opened().Branch, tip)
	}},
	{name: "a commit that is purged under an open pull request is refused, and resolve drops it", play: func(w *world) {
		w.leak()
		pull := w.published()
		tip := w.purge()
		w.repo.Comment(writer, pull.Number, "/proofmill recheck")
		w.holds(w.hears(pull.Number, "The gates refuse").Body, "secret", "/proofmill resolve")
		w.equal("the summary check", w.judged(pull.Head).Conclusion, forge.Failure)
		w.repo.Comment(writer, pull.Number, "/proofmill resolve")
		w.addsOnlyItsOwn(w.followedUp(pull).Branch, tip)
	}},
	{name: "a base that moved harmlessly is tested with the change, and named", play: func(w *world) {
		w.planned()
		var tip string
		w.meanwhile("reviewer", func() { tip = w.push("main", oneLine) })
		pull := w.opened()
		w.passes(pull)
		w.holds(pull.Body, "`main` at `"+tip[:12], "Merged with main at "+tip[:12])
		w.calls("reviewer", 1)
	}},
	{name: "a change that breaks what was merged meanwhile goes back to the builder", play: func(w *world) {
		w.agent.Play("builder", `if [ -e tests/one-line.sh ]; then `+harness.Build+"; else "+wordyBuild+"; fi", harness.Built)
		w.planned()
		var tip string
		w.meanwhile("builder", func() { tip = w.push("main", oneLine) })
		pull := w.opened()
		w.holds(w.called("builder", 2).Prompt, "one-line")
		w.addsOnlyItsOwn(pull.Branch, tip)
		w.passes(pull)
	}},
	{name: "a recheck tests the merged tree", play: func(w *world) {
		w.agent.Play("builder", wordyBuild, harness.Built)
		pull := w.published()
		tip := w.push("main", oneLine)
		w.repo.Comment(writer, pull.Number, "/proofmill recheck")
		w.holds(w.hears(pull.Number, "The gates refuse").Body, tip[:12], "one-line", "/proofmill resolve")
		w.equal("the summary check", w.judged(pull.Head).Conclusion, forge.Failure)
		w.agent.Play("builder", harness.Build, harness.Built)
		w.repo.Comment(writer, pull.Number, "/proofmill resolve")
		w.holds(w.git(w.clone(w.followedUp(pull).Branch), "log", "-1", "--format=%P"), pull.Head, tip)
	}},
	{name: "commits belong to the bot's account", play: func(w *world) {
		author := w.git(w.clone(w.published().Branch), "log", "-1", "--format=%an <%ae>, %cn <%ce>")
		address := w.bot + "@example.com"
		if w.sim != nil {
			address = fmt.Sprintf("%d+%s@users.noreply.127.0.0.1", w.sim.UserID(w.bot), w.bot)
		}
		w.equal("the author and the committer", strings.Count(author, w.bot+" <"+address+">"), 2)
	}},
}

// purgeRoot rewrites a base that has one commit, so that no history is shared.
func (w *world) purgeRoot() string {
	tip, err := w.repo.Amend(writer, "main", standin.Files{"NOTES": "Begun again.\n"})
	harness.Must(w.T, err)
	return tip
}
