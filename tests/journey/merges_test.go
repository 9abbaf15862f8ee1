package journey_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"proofmill/forge"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

// wordy adds a line to the greeting, with its test. It is clean alone, and breaks oneLine without a conflict.
var wordy = standin.Files{"src/greeting": "hello\nworld\n", "tests/world.sh": "grep -q world src/greeting\n"}

func strictly(more string) standin.Files {
	return standin.Files{".proofmill/config.yml": checksAll[".proofmill/config.yml"] + more}
}

// required waits until the required check on a commit has a conclusion, and some words in its title.
func (w *world) required(head string, want forge.Conclusion, words string) {
	w.Helper()
	w.until(fmt.Sprintf("the check on %s is %s and says %q", head, want, words), func() bool {
		check := w.latestCheck(head)
		return check.Conclusion == want && strings.Contains(check.Title, words)
	})
}

func (w *world) latestCheck(head string) (latest forge.CheckRun) {
	for _, check := range w.repo.Checks(head) {
		if check.Name == forge.CheckPrefix {
			latest = check
		}
	}
	return latest
}

func (w *world) forcePush(branch, commit string) {
	w.Helper()
	harness.Must(w.T, w.repo.ForcePush(writer, branch, commit))
}

var merges = []scenario{
	{name: "a check tests the merge, and follows the base as it moves", files: checksAll, play: func(w *world) {
		head := w.push("mine", wordy)
		tip := w.push("main", oneLine)
		w.issue = w.repo.OpenPull(writer, forge.Proposal{Branch: "mine", Base: "main", Title: "Mine"})
		w.required(head, forge.Failure, tip[:12])
		w.hears(w.issue, "one-line")

		w.required(head, forge.Success, w.push("main", standin.Files{"tests/one-line.sh": standin.Deleted})[:12])
		w.required(head, forge.Success, w.push("main", standin.Files{"README": "A greeter.\n"})[:12])
		w.required(head, forge.Failure, w.push("main", oneLine)[:12])
	}},
	{name: "a run's own pull request turns red when the base moves and its merge breaks", play: func(w *world) {
		w.agent.Play("builder", wordyBuild, harness.Built)
		pull := w.published()
		tip := w.push("main", standin.Files{"README": "A greeter.\n"})
		w.required(pull.Head, forge.Success, tip[:12])
		w.until("the pull request names the tip", func() bool { return strings.Contains(w.pull().Body, "`main` at `"+tip[:12]) })
		w.holds(w.evidence(w.clone("main"), pull.Head), `"tip":"`+tip)

		w.required(pull.Head, forge.Failure, w.push("main", oneLine)[:12])
		w.holds(w.hears(pull.Number, "would now break it").Body, "/proofmill resolve")
		w.calls("builder", 1)
	}},
	{name: "an old branch is held to the tip's gates and protected paths", files: checksAll, play: func(w *world) {
		number, head := w.contribute("mine", provedFix)
		w.required(head, forge.Success, "Clean")
		w.push("main", strictly("protected: [src/greeting]\n"))
		w.required(head, forge.ActionRequired, "Review")
		w.repo.Comment(second, number, "/proofmill sign-off")
		w.required(head, forge.Success, second)

		rules := strictly("protected: [src/greeting]\ngates: {terse: {run: sh terse}}\n")
		rules["terse"] = "! grep -n world src/greeting\n"
		w.push("main", rules)
		w.required(head, forge.Failure, "Refused")
		w.hears(number, "terse")
	}},
}

var rarerMerges = []scenario{
	{name: "the worst verdict holds while a commit heads two pull requests", files: checksAll, play: func(w *world) {
		head := w.push("mine", wordy)
		w.push("side", nil)
		w.push("main", oneLine)
		w.issue = w.repo.OpenPull(writer, forge.Proposal{Branch: "mine", Base: "main", Title: "Mine"})
		w.required(head, forge.Failure, "Refused")
		w.repo.OpenPull(writer, forge.Proposal{Branch: "mine", Base: "side", Title: "The same commit"})
		w.required(head, forge.Failure, fmt.Sprintf("#%d: Refused", w.issue))
		w.repo.Close(writer, w.issue)
		w.required(head, forge.Success, "(side at")
		w.repo.Reopen(writer, w.issue)
		w.required(head, forge.Failure, "(main at")
	}},
	{name: "a pull request that is pointed at another base is judged again", play: func(w *world) {
		number, push := w.repo.Fork(reader, wordy)
		w.issue = number
		head := w.pull().Head
		w.passesThrough(head)
		w.push("release", checksAll)
		w.repo.Retarget(reader, number, "release")
		w.required(head, forge.Pending, "/proofmill check")
		w.repo.Comment(writer, number, "/proofmill check "+head[:12])
		w.required(head, forge.Success, "(release at")

		w.push("strict", checksAll)
		w.push("strict", oneLine)
		w.repo.Retarget(reader, number, "strict")
		w.required(head, forge.Failure, "(strict at")

		w.required(push(untestedFix), forge.Pending, "/proofmill check")
		w.repo.Comment(second, number, "/proofmill sign-off")
		w.lacks(w.hears(number, "Nothing was signed off").Body, "signed it off")
	}},
	{name: "a run's own pull request is judged again for another base and other rules", play: func(w *world) {
		w.agent.Play("builder", wordyBuild, harness.Built)
		pull := w.published()
		w.push("release", oneLine)
		w.repo.Retarget(writer, pull.Number, "release")
		w.required(pull.Head, forge.Failure, "(release at")
		w.repo.Retarget(writer, pull.Number, "main")
		w.required(pull.Head, forge.Success, "(main at")
		w.required(pull.Head, forge.Failure, w.push("main", configured("gates: {terse: {run: '! grep -n world src/greeting'}}\n"))[:12])
		w.calls("builder", 1)
	}},
	{name: "a gate that is added while the builder works judges the work", play: func(w *world) {
		w.planned()
		w.meanwhile("builder", func() { w.push("main", configured("protected: [src/greeting]\n")) })
		w.holds(w.hears(w.issue, "No pull request was opened").Body, "scope", "protected")
	}},
	{name: "a forced push back is judged, and a sign-off is for that commit", files: checksAll, play: func(w *world) {
		number, first := w.contribute("mine", untestedFix)
		w.required(first, forge.ActionRequired, "Review")
		later := w.push("mine", standin.Files{"src/greeting": "hello again\n"})
		w.required(later, forge.ActionRequired, "Review")
		seen := len(w.repo.Checks(first))
		w.forcePush("mine", first)
		w.until("the first commit is judged again", func() bool { return len(w.repo.Checks(first)) > seen })
		w.required(first, forge.ActionRequired, "Review")
		w.repo.Comment(second, number, "/proofmill sign-off")
		w.required(first, forge.Success, second)
		w.equal("the later commit", w.latestCheck(later).Conclusion, forge.ActionRequired)

		w.repo.Close(writer, number)
		w.issue = w.repo.OpenPull(writer, forge.Proposal{Branch: "mine", Base: "main", Title: "Once more"})
		w.required(first, forge.ActionRequired, "Review")
		w.hears(w.issue, "/proofmill sign-off "+first[:12])
	}},
	{name: "a cancelled commit that comes back is judged", files: checksAll, play: func(w *world) {
		gate := filepath.Join(harness.Dir(w.T), "open")
		_, slow := w.contribute("mine", standin.Files{"tests/waits.sh": "until [ -e " + gate + " ]; do sleep 0.1; done\n"})
		w.required(slow, forge.Pending, "at work")
		w.push("mine", standin.Files{"tests/waits.sh": "true\n"})
		w.required(slow, forge.ActionRequired, "Not judged")
		harness.Must(w.T, os.WriteFile(gate, nil, 0o644))
		w.forcePush("mine", slow)
		w.required(slow, forge.Success, "Clean")
	}},
	{name: "one that was closed unseen and is reopened is judged", files: checksAll, play: func(w *world) {
		w.service.Stop()
		number, head := w.contribute("mine", breaking)
		w.repo.Close(writer, number)
		w.service.Start()
		w.repo.Comment(writer, number, "/proofmill check")
		w.hears(number, "this is not one")
		w.repo.Reopen(writer, number)
		w.required(head, forge.Failure, "Refused")
	}},
	{name: "a pull request that was open before checks were asked for is judged", play: func(w *world) {
		_, head := w.contribute("mine", breaking)
		w.passesThrough(head)
		w.push("main", checksAll)
		w.required(head, forge.Failure, "Refused")
	}},
}

var stacks = []scenario{
	{name: "a pull request in a stack is held to the trunk's rules", play: func(w *world) {
		w.push("below", standin.Files{"README": "A greeter.\n"})
		w.forcePush("above", w.git(w.clone("below"), "rev-parse", "HEAD"))
		head := w.push("above", breaking)
		w.push("main", checksAll)
		w.issue = w.repo.OpenPull(writer, forge.Proposal{Branch: "above", Base: "below", Title: "The upper layer"})
		w.passesThrough(head)
		w.github.Stack(writer, w.issue, "main")
		w.required(head, forge.Failure, "(main at")
	}},
}
