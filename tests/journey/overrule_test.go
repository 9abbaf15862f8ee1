package journey_test

import (
	"strings"

	"proofmill/forge"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

// wrongGate refuses the very word that the issue asks for.
const wrongGate = "gates:\n  style: {run: '! grep world src/greeting'}\n"

// refused has the builder keep its work, and say why.
func (w *world) refused() forge.Comment {
	w.Helper()
	w.agent.Play("builder", harness.Build, `{"summary": "Name the world", "gate_disputes": [{"gate": "style", "reason": "The issue asks for that word, @olive."}]}`)
	w.planned()
	w.approve()
	return w.hears(w.issue, "No pull request was opened")
}

func waivesARun(w *world) {
	stopped := w.refused().Body
	w.holds(stopped, "The builder disputes `style`", "The issue asks for that word", "`/proofmill draft`", "`/proofmill waive style`")
	w.lacks(stopped, " @olive")
	w.repo.Comment(writer, w.issue, "/proofmill waive style It is fine.")
	w.hears(w.issue, "A waiver takes an admin")
	w.equal("pull requests", len(w.repo.Pulls()), 0)

	w.push("main", standin.Files{"NEWS": "Meanwhile.\n"})
	w.repo.Comment(owner, w.issue, "\r\n/Proofmill WAIVE Style\r\n\r\nThe rule is **wrong**, @rosa | fixes #9\r\n")
	pull := w.opened()
	w.holds(w.concludes(pull.Head, forge.CheckPrefix, forge.Success).Title, "waived by "+owner, "The rule is")
	w.holds(w.concludes(pull.Head, forge.CheckPrefix+" / style", forge.Success).Title, "waived by "+owner, "The rule is")
	w.concludes(pull.Head, forge.CheckPrefix+" / red-green", forge.Success)
	w.holds(pull.Body, "`style` failed", "by `"+owner+"`", "The rule is")
	w.lacks(pull.Body, "**wrong**", " @rosa", "fixes #9")
	w.holds(w.evidence(w.clone(pull.Branch), pull.Head), `"by":"`+owner+`"`, "The rule is **wrong**", `"accepted":true`)
	w.calls("builder", 2)
	get, page := w.dashboard(), "/runs/"+w.runID()
	w.holds(get(page), "<b>Waived</b> by "+owner)
	w.holds(get(page+"/evidence"), "<b>Waived</b> by "+owner)

	// The waiver outlasts a base that moves, but not a new head.
	tip := w.push("main", standin.Files{"README": "More.\n"})
	w.until("the new tip is tested", func() bool { return strings.Contains(w.judged(pull.Head).Title, tip[:12]) })
	w.equal("the summary check", w.judged(pull.Head).Conclusion, forge.Success)
	head := w.push(pull.Branch, standin.Files{"src/greeting": "hello world!\n"})
	w.concludes(head, forge.CheckPrefix, forge.Failure)
}

func draftsARun(w *world) {
	w.refused()
	w.repo.Comment(writer, w.issue, "/proofmill draft")
	w.hears(w.issue, "It is in draft pull request")
	pull := w.pull()
	w.equal("it is a draft", pull.Draft, true)
	w.holds(pull.Body, "a draft that the gates refuse", "`style` **failed**", "The builder disputes `style`")
	w.concludes(pull.Head, forge.CheckPrefix, forge.Failure)
	w.concludes(pull.Head, forge.CheckPrefix+" / style", forge.Failure)
	w.holds(w.evidence(w.clone(pull.Branch), pull.Head), `"accepted":false`)

	w.hears(pull.Number, "`/proofmill waive style`")
	w.repo.Comment(second, pull.Number, "/proofmill waive style The rule is wrong.")
	w.holds(w.concludes(pull.Head, forge.CheckPrefix, forge.Success).Title, "waived by "+second)
	w.concludes(pull.Head, forge.CheckPrefix+" / tests", forge.Success)
	w.holds(w.evidence(w.clone(pull.Branch), pull.Head), `"accepted":true`, "The rule is wrong.")
	w.equal("the head", w.pull().Head, pull.Head)
	w.calls("builder", 2)
}

func waivesACheck(w *world) {
	number, head := w.contribute("mine", standin.Files{"src/greeting": "goodbye\n", "tests/bye.sh": "grep -q goodbye src/greeting\n"})
	w.concludes(head, forge.CheckPrefix, forge.Failure)
	w.hears(number, "`/proofmill waive tests`")
	w.repo.Comment(owner, number, "/proofmill waive tests We say goodbye now.\n/proofmill waive test-integrity The same.")
	w.holds(w.concludes(head, forge.CheckPrefix, forge.Success).Title, "waived by "+owner, "We say goodbye now.")
	w.hears(number, "“We say goodbye now.”")

	// The same failure on a new tip is the one that was waived. Another is not.
	tip := w.push("main", standin.Files{"README": "More.\n"})
	w.until("the new tip is tested", func() bool { return strings.Contains(w.judged(head).Title, tip[:12]) })
	w.equal("the required check", w.judged(head).Conclusion, forge.Success)
	w.push("main", standin.Files{"tests/also.sh": "grep -q hel src/greeting\n"})
	w.concludes(head, forge.CheckPrefix, forge.Failure)
}

func signsOffByReview(w *world) {
	review := func(number int, by string, approves bool) {
		w.repo.Review(number, standin.Review{Author: forge.User{Login: by}, Body: "I have read it.", Standing: !approves})
	}
	number, head := w.contribute("mine", untestedFix)
	w.hears(number, "or approves that commit in a review")
	review(number, reader, true)
	w.repo.Comment(writer, number, "/proofmill status")
	w.holds(w.hears(number, "judges its latest commit").Body, "a person must look")
	review(number, second, true)
	w.holds(w.concludes(head, forge.CheckPrefix, forge.Success).Title, second, "signed it off")
	review(number, second, false)
	w.concludes(head, forge.CheckPrefix, forge.ActionRequired)
	review(number, second, true)
	w.concludes(head, forge.CheckPrefix, forge.Success)

	head = w.push("mine", standin.Files{"src/greeting": "hello again\n"})
	w.concludes(head, forge.CheckPrefix, forge.ActionRequired)
	w.hears(number, "/proofmill sign-off "+head[:12])
}

var overrulings = []scenario{
	{name: "an admin waives a gate of a run, for that head only", files: configured(wrongGate), play: waivesARun},
	{name: "refused work becomes a draft, whose gate a named person waives", files: configured(wrongGate + "approval: {waivers: ['@Wade']}\n"), play: draftsARun},
	{name: "an admin waives the gates of a checked pull request", files: configured("check_pull_requests: true\n"), play: waivesACheck},
	{name: "an approving review is the sign-off while it stands", files: configured("check_pull_requests: true\napproval: {sign_off_by_review: true}\n"), play: signsOffByReview},
}
