package journey_test

import (
	"proofmill/forge"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

var repositories = []scenario{
	{name: "any default branch, and a base with an unusual name", branch: "trunk", play: func(w *world) {
		const base = "fix/#12-機能"
		w.push(base, standin.Files{"README": "On the side.\n"})
		w.push(forge.BranchPrefix+"1-the-greeting-names-nobody", standin.Files{"LEFTOVER": "From long ago.\n"})
		w.holds(w.planned().Body, "`trunk`")
		w.ask("---\nbase_branch: \"" + base + "\"\n---\nIt should greet the world.")
		w.plan(w.issue, 1)
		w.approve()
		pull := w.opened()
		w.equal("the base", pull.Base, base)
		harness.Must(w.T, w.repo.Merge(writer, pull.Number))
		w.until("the bot closes the issue, which the forge does not", func() bool { return !w.repo.Issue(w.issue).Open })
	}},
	{name: "a branch named proofmill is in the way", play: func(w *world) {
		w.push("proofmill", standin.Files{"README": "On the side.\n"})
		w.planned()
		w.approve()
		pull := w.opened()
		w.holds(pull.Branch, forge.FlatBranchPrefix+"1-")
		w.passes(pull)
		harness.Must(w.T, w.repo.Merge(writer, pull.Number))
		w.hears(w.issue, "**Merged**")
	}},
	{name: "a repository is renamed while a plan waits", play: func(w *world) {
		w.planned()
		w.repo.Rename(owner + "/renamed")
		w.approve()
		w.passes(w.opened())
	}},
	{name: "an empty repository is explained", empty: true, play: func(w *world) {
		w.ask("It should greet the world.")
		w.hears(w.issue, "has no commits")
		w.calls("planner", 0)
	}},
}
