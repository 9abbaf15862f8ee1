package journey_test

import (
	"slices"
	"strings"

	"proofmill/forge"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

var (
	provedFix   = standin.Files{"src/greeting": "hello world\n", "tests/world.sh": "grep -q world src/greeting\n"}
	untestedFix = standin.Files{"src/greeting": "hello there\n"}
	breaking    = standin.Files{"src/greeting": "goodbye\n"}
	// hangs keeps the suite from ending for longer than a scenario lasts.
	hangs = standin.Files{"tests/hangs.sh": "sleep 300\n"}

	checksAll = standin.Files{".proofmill/config.yml": harness.Project()[".proofmill/config.yml"] + "  timeout: 10m\ncheck_pull_requests: true\napproval: {not_author: true}\n"}
)

const askedCheck = forge.CheckPrefix + " / check"

func (w *world) contribute(branch string, files standin.Files) (number int, head string) {
	head = w.push(branch, files)
	w.issue = w.repo.OpenPull(writer, forge.Proposal{Branch: branch, Base: "main", Title: "Mine"})
	return w.issue, head
}

// concludes waits until the latest check of a name on a commit has a conclusion.
func (w *world) concludes(head, name string, want forge.Conclusion) (latest forge.CheckRun) {
	w.Helper()
	w.until(name+" is "+string(want)+" on "+head, func() bool {
		for _, check := range w.repo.Checks(head) {
			if check.Name == name {
				latest = check
			}
		}
		return latest.Conclusion == want
	})
	return latest
}

func (w *world) reports(on int) []forge.Comment { return w.said(on, "No model had a part") }

func checksOnRequest(w *world) {
	number, head := w.contribute("mine", breaking)
	w.passesThrough(head)
	w.repo.Comment(reader, number, "/proofmill check")
	w.hears(number, "write access")
	w.repo.Comment(writer, number, "/proofmill check")
	w.concludes(head, askedCheck, forge.Failure)
	w.holds(w.hears(number, "Refused").Body, "greets passed on the base and now fails")
	w.passesThrough(head)

	head = w.push("mine", untestedFix)
	w.passesThrough(head)
	w.repo.Comment(writer, number, "/proofmill check")
	w.concludes(head, askedCheck, forge.Neutral)
	w.hears(number, "a person must look")
	w.equal("reports", len(w.reports(number)), 1)

	head = w.push("mine", provedFix)
	w.passesThrough(head)
	w.repo.Comment(writer, number, "/proofmill check")
	w.concludes(head, askedCheck, forge.Success)
	w.until("the report is gone", func() bool { return len(w.reports(number)) == 0 })

	issue := w.repo.OpenIssue(reader, "A question", "")
	w.repo.Comment(writer, issue, "/proofmill check")
	w.hears(issue, "this is not one")
	w.calls("planner", 0)
}

func checksEveryPull(w *world) {
	number, slow := w.contribute("mine", hangs)
	w.concludes(slow, forge.CheckPrefix, forge.Pending)
	head := w.push("mine", standin.Files{"tests/hangs.sh": "true\n", "src/greeting": untestedFix["src/greeting"]})
	w.holds(w.concludes(slow, forge.CheckPrefix, forge.ActionRequired).Title, "Not judged")
	w.holds(w.concludes(head, forge.CheckPrefix, forge.ActionRequired).Title, "/proofmill sign-off")

	offer := "/proofmill sign-off " + head[:12]
	w.hears(number, offer)
	w.repo.Comment(writer, number, offer)
	w.hears(number, "not the pull request's author")
	w.repo.Review(number, standin.Review{Author: forge.User{Login: second}, Body: "I have read it.\n\n" + offer})
	w.holds(w.concludes(head, forge.CheckPrefix, forge.Success).Title, second)

	head = w.push("mine", breaking)
	w.concludes(head, forge.CheckPrefix, forge.Failure)
	w.repo.Comment(second, number, "/proofmill sign-off")
	w.hears(number, "Nothing was signed off: a gate failed")
	w.concludes(head, forge.CheckPrefix, forge.Failure)
	w.equal("reports", len(w.reports(number)), 1)
}

func checksAFork(w *world) {
	number, push := w.repo.Fork(reader, provedFix)
	w.issue = number
	first := w.pull().Head
	w.holds(w.concludes(first, forge.CheckPrefix, forge.Pending).Title, "/proofmill check "+first[:12])
	w.repo.Comment(reader, number, "/proofmill status")
	w.hears(number, "has not been judged as it now stands")
	w.repo.Comment(writer, number, "@"+strings.TrimSuffix(w.bot, "[bot]")+" check")
	w.concludes(first, forge.CheckPrefix, forge.Success)

	// What was asked for one commit does not reach the next.
	second := push(breaking)
	w.holds(w.concludes(second, forge.CheckPrefix, forge.Pending).Title, "write access")
	w.repo.Comment(writer, number, "/proofmill check "+first[:12])
	w.hears(number, "/proofmill check "+second[:12])
	w.equal("verdicts on the second commit", slices.ContainsFunc(w.repo.Checks(second), func(c forge.CheckRun) bool { return c.Conclusion != forge.Pending }), false)
	w.repo.Comment(writer, number, "/proofmill check "+strings.ToUpper(second[:12]))
	w.concludes(second, forge.CheckPrefix, forge.Failure)
}

var pullChecks = []scenario{
	{name: "a writer has any pull request checked", play: checksOnRequest},
	{name: "every pull request is checked, and review waits for a second person", files: checksAll, play: checksEveryPull},
	{name: "a fork's commit is checked only when a writer asks", files: checksAll, play: checksAFork},
	{name: "checks that hang do not hold up a run", files: checksAll, play: func(w *world) {
		var heads []string
		for _, branch := range []string{"a", "b", "c"} {
			_, head := w.contribute(branch, standin.Files{"tests/" + branch + ".sh": hangs["tests/hangs.sh"]})
			heads = append(heads, head)
		}
		w.equal("our own pull request", w.judged(w.published().Head).Conclusion, forge.Success)
		w.concludes(heads[2], forge.CheckPrefix, forge.Pending)
	}},
}

var checkedQueues = []scenario{
	{name: "the queue carries the verdicts of checks", files: checksAll, play: func(w *world) {
		clean, head := w.contribute("clean", provedFix)
		w.concludes(head, forge.CheckPrefix, forge.Success)
		w.concludes(w.enqueue(clean), forge.CheckPrefix, forge.Success)
		unasked, _ := w.repo.Fork(reader, standin.Files{"src/more": "More.\n"})
		w.concludes(w.enqueue(unasked), forge.CheckPrefix, forge.Failure)
	}},
	{name: "with polling, every pull request is checked", files: checksAll, polls: true, play: func(w *world) {
		number, head := w.contribute("mine", untestedFix)
		w.concludes(head, forge.CheckPrefix, forge.ActionRequired)
		w.repo.Review(number, standin.Review{Author: forge.User{Login: second}, Body: "/proofmill sign-off"})
		w.concludes(head, forge.CheckPrefix, forge.Success)
	}},
}
