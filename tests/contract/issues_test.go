package contract_test

import (
	"slices"
	"time"

	"proofmill/forge"
)

var ofIssues = []clause{
	{"an issue is read as it stands, until it is deleted", func(b bench) {
		number := b.people.OpenIssue(reader, "Grüße", "Say hello.")
		b.people.EditIssue(reader, number, "Say hello to the world.")
		issue := must(b.adapter.Issue(b.Context(), b.at(number)))
		b.equal("the issue", []any{issue.Title, issue.Body, issue.Author.Login, issue.Open}, []any{"Grüße", "Say hello to the world.", reader, true})
		b.ok(b.adapter.CloseIssue(b.Context(), b.at(number)))
		b.equal("it is open", b.people.Issue(number).Open, false)
		b.people.DeleteIssue(owner, number)
		b.isGone("a deleted issue", errorOf(b.adapter.Issue(b.Context(), b.at(number))))
	}},
	{"each labelling is told apart, with who did it", func(b bench) {
		b.ok(b.adapter.EnsureLabel(b.Context(), b.repo))
		number := b.people.OpenIssue(reader, "Greet", "")
		b.people.Label(writer, number, forge.Label)
		b.people.Unlabel(writer, number, forge.Label)
		b.people.Label(owner, number, forge.Label)
		labellings := must(b.adapter.Labellings(b.Context(), b.at(number)))
		if len(labellings) != 2 || labellings[0].Actor.Login != writer || labellings[1].Actor.Login != owner || labellings[0].ID >= labellings[1].ID {
			b.Errorf("the labellings are %+v", labellings)
		}
		b.people.Unlabel(writer, number, forge.Label)
		b.ok(b.adapter.AddLabels(b.Context(), b.at(number), []string{forge.Label}))
		b.equal("the labels", b.people.Issue(number).Labels, []string{forge.Label})
	}},
	{"comments come in order, dated, and say whether they were edited", func(b bench) {
		number := b.people.OpenIssue(reader, "Greet", "")
		edited := b.people.Comment(reader, number, "Please.")
		b.people.Comment(writer, number, "/approve")
		time.Sleep(1100 * time.Millisecond) // forges date an edit in whole seconds
		b.people.EditComment(reader, edited, "Please, soon.")
		comments := must(b.adapter.Comments(b.Context(), b.at(number)))
		if len(comments) != 2 || comments[0].ID >= comments[1].ID {
			b.Fatalf("the comments are %+v", comments)
		}
		b.equal("the first", []any{comments[0].Author.Login, comments[0].Body, comments[0].Edited}, []any{reader, "Please, soon.", true})
		b.equal("the second", []any{comments[1].Author.Login, comments[1].Edited, comments[1].Created.IsZero()}, []any{writer, false, false})
		b.ok(b.adapter.React(b.Context(), b.repo, comments[1].ID))
		b.ok(b.adapter.React(b.Context(), b.repo, comments[1].ID))
		b.equal("it has a reaction", b.people.Reacted(comments[1].ID), true)
	}},
	{"the bot's comment is its own, and is gone once it is deleted", func(b bench) {
		number := b.people.OpenIssue(reader, "Greet", "")
		posted := must(b.adapter.PostComment(b.Context(), b.at(number), forge.MarkerPrefix+"status 1 -->\nAt work."))
		b.ok(b.adapter.EditComment(b.Context(), b.repo, posted.ID, forge.MarkerPrefix+"status 1 -->\nDone."))
		shown := must(b.adapter.Comments(b.Context(), b.at(number)))[0]
		b.equal("the comment", []any{shown.ID, shown.Body}, []any{posted.ID, forge.MarkerPrefix + "status 1 -->\nDone."})
		b.equal("its author", shown.Author.ID, must(b.adapter.Self(b.Context())).ID)
		b.ok(b.adapter.DeleteComment(b.Context(), b.repo, posted.ID))
		b.equal("the comments", len(b.people.Comments(number)), 0)
		b.isGone("an edit of a deleted comment", b.adapter.EditComment(b.Context(), b.repo, posted.ID, "Again."))
	}},
	{"only an open issue blocks another", func(b bench) {
		blocked, blocker := b.people.OpenIssue(reader, "Second", ""), b.people.OpenIssue(reader, "First", "")
		b.people.Block(blocked, blocker)
		b.equal("the blockers", must(b.adapter.Blockers(b.Context(), b.at(blocked))), []int{blocker})
		b.people.Close(writer, blocker)
		b.equal("the blockers, once it is closed", len(must(b.adapter.Blockers(b.Context(), b.at(blocked)))), 0)
	}},
	{"asking for changes finds what deliveries would have told", func(b bench) {
		b.ok(b.adapter.EnsureLabel(b.Context(), b.repo))
		_, cursor, err := b.adapter.Changes(b.Context(), b.repo, "")
		b.ok(err)
		number := b.people.OpenIssue(reader, "Greet", "")
		b.people.Label(writer, number, forge.Label)
		approval := b.people.Comment(writer, number, "/approve")
		pull, head := b.contribute("mine")
		var found []forge.Event
		b.eventually("the label, the command and the pull request are found", func() bool {
			events, next, err := b.adapter.Changes(b.Context(), b.repo, cursor)
			b.ok(err)
			found, cursor = append(found, events...), next
			return slices.ContainsFunc(found, func(e forge.Event) bool { return e.Kind == forge.IssueChanged && e.Number == number }) &&
				slices.ContainsFunc(found, func(e forge.Event) bool { return e.Kind == forge.Commented && e.Comment.ID == approval }) &&
				slices.ContainsFunc(found, func(e forge.Event) bool { return e.Kind == forge.PullChanged && e.Number == pull && e.Head == head })
		})
	}},
}
