package hosted_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"proofmill/forge"
	"proofmill/forge/hosted"
)

var (
	bot        = forge.User{ID: 1, Login: "proofmill"}
	maintainer = forge.User{ID: 2, Login: "maintainer"}
)

// feed is a repository in memory, with a clock that only a test moves.
type feed struct {
	*testing.T
	now      time.Time
	items    []hosted.Item
	posts    []hosted.Post
	verdicts []hosted.Verdict
	open     []forge.Pull
	failures []string
	err      error
	cursor   string
}

func (f *feed) Updated(_ context.Context, since time.Time) ([]hosted.Item, time.Time, error) {
	return slices.DeleteFunc(slices.Clone(f.items), func(item hosted.Item) bool { return item.Updated.Before(since) }), f.now, nil
}

func (f *feed) Labelled(context.Context) ([]hosted.Item, time.Time, error) {
	return slices.DeleteFunc(slices.Clone(f.items), func(item hosted.Item) bool { return !slices.Contains(item.Labels, forge.Label) }), f.now, nil
}

func (f *feed) Posts(_ context.Context, since time.Time) ([]hosted.Post, error) {
	return slices.DeleteFunc(slices.Clone(f.posts), func(post hosted.Post) bool { return post.Created.Before(since) }), f.err
}

func (f *feed) Pull(_ context.Context, number int) (forge.Pull, error) {
	return forge.Pull{Number: number, Head: "cafe", Open: true}, nil
}

func (f *feed) OpenPulls(context.Context) ([]forge.Pull, error) {
	return slices.Clone(f.open), nil
}
func (f *feed) Verdicts(context.Context, int) ([]hosted.Verdict, error) { return f.verdicts, nil }
func (f *feed) Failures(context.Context, string) ([]string, error)      { return f.failures, nil }

func (f *feed) Remarks(context.Context, int) ([]forge.Remark, error) {
	return hosted.Remarks(f.verdicts, nil), nil
}

// newFeed has issue 1 with our label and issue 2 without, both last changed long ago.
func newFeed(t *testing.T) *feed {
	return &feed{T: t, now: time.Unix(1_700_000_000, 0), items: []hosted.Item{
		{Number: 1, Open: true, Labels: []string{forge.Label}},
		{Number: 2, Open: true, Labels: []string{"bug"}},
	}}
}

func (f *feed) post(on int, comment forge.Comment) {
	comment.ID, comment.Created = int64(len(f.posts)+1), f.now
	f.posts = append(f.posts, hosted.Post{Comment: comment, On: fmt.Sprint("https://forge.example/issues/", on)})
}

func event(kind any, number int) string { return fmt.Sprint(kind, " #", number) }

// finds takes a look, a second after which the test goes on.
func (f *feed) finds(what string, want ...string) {
	f.Helper()
	events, next, err := hosted.Watch{Feed: f, Self: bot}.Changes(f.Context(), f.cursor)
	got := hosted.Map(events, func(e forge.Event) string { return event(e.Kind, e.Number) })
	if err != nil || !slices.Equal(got, want) {
		f.Errorf("%s: got %q, %v; want %q", what, got, err, want)
	}
	f.cursor, f.now = next, f.now.Add(time.Second)
}

func TestTheFirstLookFindsLabelledIssuesAndObeysNoOldCommand(t *testing.T) {
	for _, cursor := range []string{"", "damaged"} {
		f := newFeed(t)
		f.cursor = cursor
		f.post(1, forge.Comment{Author: maintainer, Body: "/approve"})
		f.finds("the first look", event(forge.IssueChanged, 1))
		f.finds("the second look")
	}
}

func TestAQuietRepositoryKeepsItsCursor(t *testing.T) {
	f := newFeed(t)
	f.finds("the first look", event(forge.IssueChanged, 1))
	f.finds("the second look")
	before := f.cursor
	f.now = f.now.Add(time.Hour)
	f.finds("an hour later")
	if f.cursor != before {
		t.Errorf("the cursor went from %s to %s, so no read could be revalidated", before, f.cursor)
	}
}

func TestWhichCommentsAreReported(t *testing.T) {
	for _, tc := range []struct {
		name    string
		on      int
		comment forge.Comment
		want    []string
	}{
		{"words on a labelled issue", 1, forge.Comment{Author: maintainer, Body: "Yes."}, []string{event(forge.Commented, 1)}},
		{"words elsewhere", 2, forge.Comment{Author: maintainer, Body: "Yes."}, nil},
		{"a command elsewhere", 2, forge.Comment{Author: maintainer, Body: "/proofmill help"}, []string{event(forge.Commented, 2)}},
		{"a command that may have been edited in", 1, forge.Comment{Author: maintainer, Body: "/approve", Edited: true}, nil},
		{"another bot's command", 1, forge.Comment{Author: forge.User{Login: "updater", Bot: true}, Body: "/approve"}, nil},
		{"a deleted account's command", 1, forge.Comment{Body: "/approve"}, nil},
		{"our own", 1, forge.Comment{Author: bot, Body: "/approve"}, []string{event(forge.Echoed, 1)}},
	} {
		f := newFeed(t)
		f.finds("the first look", event(forge.IssueChanged, 1))
		f.post(tc.on, tc.comment)
		f.finds(tc.name, tc.want...)
		f.finds(tc.name + ", in the overlap")
	}
}

func TestARemovedLabelIsReported(t *testing.T) {
	f := newFeed(t)
	f.finds("the first look", event(forge.IssueChanged, 1))
	f.items[0].Labels, f.items[0].Updated, f.items[1].Updated = nil, f.now, f.now
	f.finds("its removal", event(forge.IssueChanged, 1))
	f.items[0].Updated = f.now
	f.finds("a later edit")
}

func TestAFailedLookLosesNothing(t *testing.T) {
	f := newFeed(t)
	f.finds("the first look", event(forge.IssueChanged, 1))
	f.post(1, forge.Comment{Author: maintainer, Body: "/approve"})
	f.now, f.err = f.now.Add(time.Hour), errors.New("the forge is down")
	_, next, err := hosted.Watch{Feed: f, Self: bot}.Changes(t.Context(), f.cursor)
	if !errors.Is(err, f.err) {
		t.Fatalf("got %v", err)
	}
	f.cursor, f.err = next, nil
	f.finds("the next look", event(forge.Commented, 1))
}

func TestOurPullRequestIsFollowed(t *testing.T) {
	f := newFeed(t)
	f.items = []hosted.Item{{Number: 3, IsPull: true, Open: true, Author: bot, Updated: f.now}}
	f.finds("it is opened", event(forge.PullChanged, 3))
	f.verdicts = []hosted.Verdict{{ID: 1, Approves: true, Submitted: f.now}, {ID: 2, Requests: true, Submitted: f.now}}
	f.finds("changes are requested", event(forge.Reviewed, 3))
	f.now = f.now.Add(time.Hour)
	f.finds("it leaves the overlap", event(forge.PullChanged, 3))
	f.finds("nothing happens")
	f.failures = []string{"build"}
	f.finds("CI fails, which is no update", event(forge.CIFailed, 3))
	f.finds("CI still fails")
	f.items[len(f.items)-1].Updated = f.now
	f.verdicts = append(f.verdicts,
		hosted.Verdict{ID: 3, Author: maintainer, Body: "Why?", Submitted: f.now},
		hosted.Verdict{ID: 4, Author: maintainer, Body: "Not sent yet?", Submitted: f.now, Pending: true})
	f.finds("a plain review", event(forge.Commented, 3), event(forge.PullChanged, 3))
}

func TestOlderPullRequestsAreSurveyedInBatches(t *testing.T) {
	f := newFeed(t)
	f.items = nil
	var want []string
	for number := 30; number > 0; number-- {
		f.open = slices.Insert(f.open, 0, forge.Pull{Number: number, Head: "cafe", Open: true})
		want = append(want, event(forge.PullChanged, number))
	}
	f.finds("the newest", want[:25]...)
	f.finds("too soon for more")
	f.now = f.now.Add(5 * time.Minute)
	f.finds("the rest", want[25:]...)
	f.now = f.now.Add(5 * time.Minute)
	f.finds("all are done")
}

func TestARequestForChangesStandsUntilItsAuthorApproves(t *testing.T) {
	owner := forge.User{ID: 3, Login: "owner"}
	verdicts := []hosted.Verdict{
		{ID: 1, Author: maintainer, Requests: true},
		{ID: 2, Author: owner, Requests: true},
		{ID: 3, Author: maintainer, Approves: true},
		{ID: 4, Author: owner},
	}
	for _, tc := range []struct {
		name   string
		id     int64
		author forge.User
		want   forge.Review
		err    error
	}{
		{name: "its author approved since", id: 1, want: forge.Review{ID: 1, Author: maintainer}},
		{name: "somebody else approved since", id: 2, want: forge.Review{ID: 2, Author: owner, Standing: true}},
		{name: "an author's latest, past a mere comment", author: owner, want: forge.Review{ID: 2, Author: owner, Standing: true}},
		{name: "a deleted one", id: 9, err: forge.ErrGone},
	} {
		got, err := hosted.FindReview(verdicts, tc.id, tc.author)
		if !errors.Is(err, tc.err) || got.ID != tc.want.ID || got.Author != tc.want.Author || got.Standing != tc.want.Standing {
			t.Errorf("%s: got %+v, %v", tc.name, got, err)
		}
	}
}
