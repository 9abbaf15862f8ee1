package github_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"proofmill/forge"
	"proofmill/forge/github"
	"proofmill/internal/testkit/githubsim"
	"proofmill/internal/testkit/standin"
)

// watch returns a check that the next look finds these events. Each look is
// another process's, and no key may come twice.
func (f fixture) watch() func(want ...string) {
	cursor, keys := "", map[string]bool{"": true}
	return func(want ...string) {
		f.Helper()
		events, next, err := must(github.New(f.sim.Forge(), nil)).Changes(f.Context(), f.repo, cursor)
		f.ok(err)
		var got []string
		for _, event := range events {
			got = append(got, fmt.Sprint(event.Kind, " ", event.Number))
			if keys[event.Key] {
				f.Errorf("the key %q is empty or repeated", event.Key)
			}
			keys[event.Key] = true
		}
		for _, event := range want {
			if !slices.Contains(got, event) {
				f.Errorf("%q is missing from %q", event, got)
			}
		}
		// An issue or a pull request may be hinted at more often than it changes.
		rest := slices.DeleteFunc(got, func(event string) bool {
			return slices.Contains(want, event) || event[:4] == "issu" || event[:4] == "pull"
		})
		cursor = next
		if len(rest) > 0 {
			f.Errorf("unexpected events: %q", rest)
		}
	}
}

func TestChangesOfIssues(t *testing.T) {
	f := setUp(t)
	labelled := f.hub.OpenIssue("olive", "Labelled", "", "proofmill:strict")
	f.hub.Comment("olive", labelled, "/approve")
	f.sim.Advance(time.Hour)
	f.hub.Comment("olive", f.issue.Number, "/approve")
	finds := f.watch()
	finds("issue 2")

	f.hub.Comment("olive", labelled, "An answer, in the cursor's own second.")
	chatter := f.hub.Comment("olive", f.issue.Number, "Chatter.")
	f.hub.Comment("other[bot]", f.issue.Number, "/approve")
	finds("comment 2")
	finds()

	late := f.hub.Comment("olive", f.issue.Number, "More chatter.")
	f.sim.Advance(time.Minute)
	f.hub.EditComment("olive", chatter, "/approve")
	f.hub.EditComment("olive", late, "/approve")
	f.hub.Unlabel("olive", labelled, "proofmill:strict")
	finds("issue 2")

	// A whole run, from label to no label, between two looks.
	f.hub.Label("olive", f.issue.Number, forge.Label)
	f.hub.Comment(githubsim.Bot, f.issue.Number, forge.MarkerPrefix+"status 1 -->")
	f.hub.Unlabel("olive", f.issue.Number, forge.Label)
	finds("issue 1", "echo 1")
}

func TestChangesOfOurPullRequests(t *testing.T) {
	f := setUp(t)
	finds := f.watch()
	finds()
	f.branch()
	number := must(f.app.OpenPull(t.Context(), f.repo, proposal)).Number
	finds("pull 2")
	head := must(f.hub.Push("olive", proposal.Branch, standin.Files{"a": "c\n"}))
	f.hub.Review(number, standin.Review{Author: forge.User{Login: "olive"}, Standing: true})
	finds("pull 2", "review 2")
	f.sim.Advance(time.Hour)
	finds()
	f.hub.FailStatus(head, "jenkins", "It broke")
	finds("ci-failed 2")
	finds()
	f.ok(f.hub.Merge("olive", number))
	finds("pull 2")
}

func TestLookingCostsNoQuotaWhileIdle(t *testing.T) {
	f := setUp(t)
	f.branch()
	must(f.app.OpenPull(t.Context(), f.repo, proposal))
	f.hub.Label("olive", f.issue.Number, forge.Label)
	var cursor string
	look := func() []forge.Event {
		f.sim.Advance(time.Minute)
		f.equal(must(f.app.Repositories(t.Context())), []forge.Repo{f.repo})
		events, next, err := f.app.Changes(t.Context(), f.repo, cursor)
		f.ok(err)
		cursor = next
		return events
	}
	f.sim.Advance(-time.Minute)
	for range 3 {
		look()
	}
	reads := f.sim.Calls().Reads
	f.equal([]int{len(look()), len(look()), f.sim.Calls().Reads}, []int{0, 0, reads})
}

func TestPullRequestsThatWereAlreadyOpenAreFoundAFewAtATime(t *testing.T) {
	f := setUp(t)
	f.branch()
	var numbers []string
	for range 30 {
		numbers = append(numbers, fmt.Sprint("pull ", f.hub.OpenPull("olive", proposal)))
	}
	f.sim.Advance(time.Hour)
	finds := f.watch()
	finds(numbers[5:]...)
	finds()
	f.sim.Advance(10 * time.Minute)
	finds(numbers[:5]...)
}
