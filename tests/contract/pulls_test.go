package contract_test

import (
	"slices"
	"strconv"

	"proofmill/forge"
	"proofmill/internal/testkit/standin"
)

var wordy = standin.Files{"greeting": "hello\nworld\n"}

func (b bench) contribute(branch string) (number int, head string) {
	head = must(b.people.Push(writer, branch, wordy))
	return b.people.OpenPull(writer, forge.Proposal{Branch: branch, Base: "main", Title: "Mine"}), head
}

func (b bench) propose(body string) forge.Pull {
	const branch = forge.BranchPrefix + "1-greet"
	must(b.people.Push(writer, branch, wordy))
	return must(b.adapter.OpenPull(b.Context(), b.repo, forge.Proposal{Branch: branch, Base: "main", Title: "Greet", Body: body}))
}

func (b bench) stands(number int, what string, holds func(forge.Contribution) bool) {
	b.Helper()
	b.eventually(what, func() bool { return holds(must(b.adapter.Contribution(b.Context(), b.at(number)))) })
}

var ofPulls = []clause{
	{"a pull request is read as it stands, through all that can happen to it", func(b bench) {
		number, first := b.contribute("mine")
		b.stands(number, "it is new", func(c forge.Contribution) bool {
			return c.Open && c.Head == first && c.Into == "main" && c.Branch == "mine" && c.Author.Login == writer && c.MergeCommit == ""
		})
		later := must(b.people.Push(writer, "mine", standin.Files{"README": "A greeter.\n"}))
		b.stands(number, "it has a later head", func(c forge.Contribution) bool { return c.Head == later })
		b.ok(b.people.ForcePush(writer, "mine", first))
		b.stands(number, "it was forced back", func(c forge.Contribution) bool { return c.Head == first })
		must(b.people.Push(writer, "release", standin.Files{"VERSION": "1\n"}))
		b.people.Retarget(writer, number, "release")
		b.stands(number, "it has another base", func(c forge.Contribution) bool { return c.Into == "release" })
		b.people.Close(writer, number)
		b.stands(number, "it is closed", func(c forge.Contribution) bool { return !c.Open && c.MergeCommit == "" })
		b.people.Reopen(writer, number)
		b.ok(b.people.Merge(writer, number))
		b.stands(number, "it is merged", func(c forge.Contribution) bool {
			return !c.Open && c.MergeCommit == must(b.adapter.Tip(b.Context(), b.repo, "release"))
		})
	}},
	{"a fork's pull request has no branch here, and an issue is no pull request", func(b bench) {
		number, _ := b.people.Fork(reader, wordy)
		b.stands(number, "it is a fork's", func(c forge.Contribution) bool { return c.Open && c.Branch == "" && c.Author.Login == reader })
		b.isGone("an issue", errorOf(b.adapter.Contribution(b.Context(), b.at(b.people.OpenIssue(reader, "Greet", "")))))
	}},
	{"the bot's pull request is opened once, and is found from its issue", func(b bench) {
		issue := b.people.OpenIssue(reader, "Greet", "")
		body := "Fixes #" + strconv.Itoa(issue)
		pull := b.propose(body)
		again := must(b.adapter.OpenPull(b.Context(), b.repo, forge.Proposal{Branch: forge.BranchPrefix + "1-greet", Base: "main", Title: "Greet", Body: body}))
		b.equal("the number", again.Number, pull.Number)
		b.stands(pull.Number, "it is the bot's own", func(c forge.Contribution) bool { return c.IsOwn(must(b.adapter.Self(b.Context()))) })
		b.ok(b.adapter.EditPull(b.Context(), b.at(pull.Number), body+"\n\nProved."))
		b.ok(b.adapter.RequestReview(b.Context(), b.at(pull.Number), writer))
		shown := b.people.Pulls()[0]
		b.equal("what people see", []any{shown.Body, shown.Reviewers}, []any{body + "\n\nProved.", []string{writer}})
		b.eventually("it fixes the issue", func() bool {
			return slices.ContainsFunc(must(b.adapter.Fixes(b.Context(), b.at(issue))), func(fix forge.Pull) bool { return fix.Number == pull.Number })
		})
	}},
	{"a review shows whole once it is submitted, and its threads take replies", func(b bench) {
		pull := b.propose("")
		pending := b.people.StartReview(writer, pull.Number)
		pending.Add(forge.Annotation{Path: "greeting", Line: 2, Message: "Say dear."})
		b.equal("remarks of a pending review", len(must(b.adapter.Remarks(b.Context(), b.at(pull.Number)))), 0)
		pending.Add(forge.Annotation{Path: "greeting", Line: 1, Message: "Be polite."})
		pending.RequestChanges("Be warmer.")

		onLines := slices.DeleteFunc(must(b.adapter.Remarks(b.Context(), b.at(pull.Number))), func(r forge.Remark) bool { return r.Thread.Path == "" })
		if len(onLines) != 2 || onLines[0].Request == 0 || onLines[1].Request != onLines[0].Request {
			b.Fatalf("the remarks are %+v", onLines)
		}
		review := must(b.adapter.Review(b.Context(), b.at(pull.Number), onLines[0].Request, onLines[0].Author))
		b.equal("the review", []any{review.Author.Login, review.Body, review.Standing}, []any{writer, "Be warmer.", true})
		for _, remark := range onLines {
			b.ok(b.adapter.Reply(b.Context(), b.at(pull.Number), remark.Thread, "Done: "+remark.Body))
		}
		thread := b.people.Thread(pull.Number, "greeting")
		b.equal("a thread's reply", thread[1:], []string{"Done: " + thread[0]})

		b.people.Review(pull.Number, standin.Review{Author: review.Author, Body: "Good."})
		b.equal("it stands after an approval", must(b.adapter.Review(b.Context(), b.at(pull.Number), review.ID, review.Author)).Standing, false)
		approvals := must(b.adapter.Approvals(b.Context(), b.at(pull.Number)))
		if len(approvals) != 1 || approvals[0].By.Login != writer || approvals[0].Head != pull.Head || approvals[0].At.IsZero() {
			b.Errorf("the approvals of %s are %+v", pull.Head, approvals)
		}
		b.people.Review(pull.Number, standin.Review{Author: review.Author, Body: "No, wait.", Standing: true})
		b.equal("approvals after a request for changes", len(must(b.adapter.Approvals(b.Context(), b.at(pull.Number)))), 0)
	}},
}
