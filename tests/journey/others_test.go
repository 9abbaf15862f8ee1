package journey_test

import (
	"proofmill/forge"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

// propose opens a pull request of a person's own.
func (w *world) propose(branch string) (number int, head string) {
	head = w.push(branch, standin.Files{branch + ".txt": "Mine.\n"})
	return w.repo.OpenPull(writer, forge.Proposal{Branch: branch, Base: "main", Title: "Mine"}), head
}

func (w *world) passesThrough(head string) {
	w.Helper()
	check := w.judged(head)
	w.equal("the check", check.Conclusion, forge.Success)
	w.holds(check.Title, "Nothing was judged")
}

// refusedPull is the run's pull request, once a person has broken it.
func (w *world) refusedPull() standin.Pull {
	pull := w.published()
	pull.Head = w.push(pull.Branch, standin.Files{"src/greeting": "goodbye\n"})
	w.equal("the summary check", w.judged(pull.Head).Conclusion, forge.Failure)
	return pull
}

func othersPass(w *world) {
	_, head := w.propose("mine")
	w.passesThrough(head)
	w.passesThrough(w.push("mine", standin.Files{"more": "More.\n"}))
	_, head = w.propose("proofmill/mine")
	w.passesThrough(head)
	w.calls("planner", 0)
}

var othersPulls = []scenario{
	{name: "other people's pull requests pass unjudged", play: othersPass},
	{name: "other people's pull requests pass unjudged, with polling", polls: true, play: othersPass},
	{name: "a second pull request does not cover a refusal", play: func(w *world) {
		pull := w.refusedPull()
		w.push("other-base", nil)
		w.repo.OpenPull(writer, forge.Proposal{Branch: pull.Branch, Base: "other-base", Title: "The same commit"})
		_, later := w.propose("later")
		w.passesThrough(later)
		w.settled(w.issue)
		w.equal("the summary check", w.judged(pull.Head).Conclusion, forge.Failure)
	}},
}

func (w *world) enqueue(number int) string {
	head, err := w.github.Enqueue(writer, number)
	harness.Must(w.T, err)
	return head
}

func queuePasses(w *world) {
	refused := w.refusedPull()
	first, _ := w.propose("first")
	last, _ := w.propose("last")
	w.passesThrough(w.enqueue(first))
	for _, entry := range []string{w.enqueue(refused.Number), w.enqueue(last)} {
		w.equal("an entry that holds the refused commit", w.judged(entry).Conclusion, forge.Failure)
		w.holds(w.judged(entry).Summary, refused.Head[:12])
	}
}

var mergeQueues = []scenario{
	{name: "the queue passes unless it holds a refused commit", play: queuePasses},
	{name: "the queue passes unless it holds a refused commit, with polling", polls: true, play: queuePasses},
	{name: "the queue passes our accepted commit, and forks and bots pass", play: func(w *world) {
		w.passesThrough(w.enqueue(w.published().Number))
		fork := w.push("proofmill/fork", standin.Files{"fork": "x\n"})
		w.github.OpenFromFork(reader, forge.Proposal{Branch: "proofmill/fork", Base: "main", Title: "From a fork"})
		w.passesThrough(fork)
		bump := w.push("bump", standin.Files{"bump": "x\n"})
		w.repo.OpenPull("updater[bot]", forge.Proposal{Branch: "bump", Base: "main", Title: "Bump"})
		w.passesThrough(bump)
	}},
}
