package hosted

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"time"

	"proofmill/forge"
)

// overlap is how far a cursor stays behind the forge's clock. Times are whole
// seconds, and a write may show in lists a little after the time it bears.
const overlap = 5 * time.Second

// Feed is what finding changes needs to read of one repository.
type Feed interface {
	// Updated lists the issues and pull requests updated at or after a time, and gives the forge's clock from before it looked.
	Updated(ctx context.Context, since time.Time) (items []Item, now time.Time, err error)
	// Labelled lists the open issues that carry our label, and gives the clock likewise.
	Labelled(ctx context.Context) (items []Item, now time.Time, err error)
	// Posts lists the comments made or edited at or after a time, oldest first.
	Posts(ctx context.Context, since time.Time) ([]Post, error)
	Pull(ctx context.Context, number int) (forge.Pull, error)
	OpenPulls(ctx context.Context) ([]forge.Pull, error)
	Verdicts(ctx context.Context, number int) ([]Verdict, error)
	Remarks(ctx context.Context, number int) ([]forge.Remark, error)
	// Failures names the checks other than ours that stand failed on a commit.
	Failures(ctx context.Context, head string) ([]string, error)
}

// Item is an issue or a pull request in a list.
type Item struct {
	Number       int
	IsPull, Open bool
	Author       forge.User
	Labels       []string
	Updated      time.Time
}

// Post is a comment in a repository's list.
type Post struct {
	forge.Comment
	// On is the address of the issue or pull request.
	On string
}

// cursor is all that one poll leaves for the next, which another process may make.
type cursor struct {
	Since time.Time `json:"since"`
	// Serial keeps the keys of recurring states distinct.
	Serial int `json:"serial"`
	// Seen is what the last poll found, so that the overlap is not reported twice.
	Seen []string `json:"seen,omitempty"`
	// Issues holds the open issues that carry our label.
	Issues map[int]bool `json:"issues"`
	// Pulls maps each of our open pull requests to its head.
	Pulls  map[int]string `json:"pulls"`
	Survey survey         `json:"open_pulls"`
}

type look struct {
	cursor
	feed   Feed
	self   forge.User
	repo   forge.Repo
	now    time.Time
	before []string
	events []forge.Event
}

// Watch finds one repository's changes by polling.
type Watch struct {
	Feed Feed
	Self forge.User
	Repo forge.Repo
}

// Changes returns the events since a cursor. While nothing happens the cursor,
// and so every address that is asked for, stays the same.
func (w Watch) Changes(ctx context.Context, from string) (events []forge.Event, next string, err error) {
	ctx = Repeated(ctx)
	l := look{feed: w.Feed, self: w.Self, repo: w.Repo}
	first := json.Unmarshal([]byte(from), &l.cursor) != nil || l.Issues == nil || l.Pulls == nil
	l.before, l.Seen = l.Seen, nil
	if first {
		if err := l.begin(ctx); err != nil {
			return nil, from, err
		}
	}
	if err := l.scan(ctx); err != nil {
		return nil, from, err
	}
	if first {
		l.events = slices.DeleteFunc(l.events, func(event forge.Event) bool { return event.Comment != nil })
	}
	if len(l.events) > 0 {
		l.Serial++
	}
	encoded, err := json.Marshal(l.cursor)
	return l.events, string(encoded), err
}

func (l *look) begin(ctx context.Context) error {
	items, now, err := l.feed.Labelled(ctx)
	l.now, l.cursor = now, cursor{Since: now.Add(-overlap).UTC(), Issues: map[int]bool{}, Pulls: map[int]string{}}
	for _, item := range items {
		l.issue(item)
	}
	return err
}

func (l *look) scan(ctx context.Context) error {
	items, now, err := l.feed.Updated(ctx, l.Since)
	if err != nil {
		return err
	}
	posts, err := l.feed.Posts(ctx, l.Since)
	if err != nil {
		return err
	}
	l.now = now
	l.noteOwn(items, posts)
	heads, err := l.updated(ctx, items)
	if err != nil {
		return err
	}
	for _, post := range posts {
		l.post(post)
	}
	// A head comes after the comments of the same poll, which may have been written before it was pushed.
	for _, item := range items {
		if head, isPull := heads[item.Number]; isPull {
			l.report(l.sight(item, head), forge.Event{Kind: forge.PullChanged, Number: item.Number, Head: head})
		}
	}
	if err := errors.Join(l.queues(ctx), l.goOnSurveying(ctx)); err != nil {
		return err
	}
	// A check that fails does not count as an update of its pull request.
	for _, number := range slices.Sorted(maps.Keys(l.Pulls)) {
		if err := l.checks(ctx, number); err != nil {
			return err
		}
	}
	if since := now.Add(-overlap).UTC(); len(items)+len(posts) > 0 && since.After(l.Since) {
		l.Since = since
	}
	return nil
}

// noteOwn tracks the issues on which the bot spoke: a run that a delivery started since the
// last poll may have lost its label again.
func (l *look) noteOwn(items []Item, posts []Post) {
	for _, post := range posts {
		listed := func(item Item) bool { return !item.IsPull && item.Number == post.number() }
		if post.Author.Login == l.self.Login && slices.ContainsFunc(items, listed) {
			l.Issues[post.number()] = true
		}
	}
}

// report adds an event unless the last poll saw the same.
func (l *look) report(sight string, event forge.Event) {
	if slices.Contains(l.Seen, sight) {
		return
	}
	l.Seen = append(l.Seen, sight)
	if slices.Contains(l.before, sight) {
		return
	}
	event.Repo = l.repo
	if event.Key == "" {
		event.Key = fmt.Sprintf("%s:%d:%d:%s", event.Kind, l.repo.ID, l.Serial, sight)
	}
	l.events = append(l.events, event)
}

// sight is a fingerprint of an item's state. It changes once more as the item leaves the
// overlap, since changes within one second may have cancelled out.
func (l *look) sight(item Item, state any) string {
	return fmt.Sprintf("%d@%d:%t:%v:%t", item.Number, item.Updated.Unix(), item.Open, state, item.Updated.Before(l.now.Add(-overlap)))
}

func (l *look) issue(item Item) {
	labels := slices.DeleteFunc(item.Labels, func(name string) bool { return !OurLabel(name) })
	if len(labels) > 0 || l.Issues[item.Number] {
		l.report(l.sight(item, labels), forge.Event{Kind: forge.IssueChanged, Number: item.Number})
	}
	l.Issues[item.Number] = true
	if len(labels) == 0 || !item.Open {
		delete(l.Issues, item.Number)
	}
}

// updated reports on the issues among some items, and on the reviews of our pull requests. It returns the heads of all pull requests.
func (l *look) updated(ctx context.Context, items []Item) (heads map[int]string, err error) {
	heads = map[int]string{}
	for _, item := range items {
		if !item.IsPull {
			l.issue(item)
			continue
		}
		pull, err := l.feed.Pull(ctx, item.Number)
		if err == nil && item.Author.Login == l.self.Login {
			err = l.ownPull(ctx, item.Number, pull)
		} else if err == nil && pull.Open {
			err = l.commandsInReviews(ctx, item.Number)
		}
		if Optional(err) != nil {
			return nil, err
		}
		heads[item.Number] = pull.Head
	}
	return heads, nil
}

func (l *look) ownPull(ctx context.Context, number int, pull forge.Pull) error {
	l.Pulls[number] = pull.Head
	if !pull.Open {
		delete(l.Pulls, number)
		return nil
	}
	verdicts, err := l.feed.Verdicts(ctx, number)
	for _, verdict := range verdicts {
		if verdict.Requests && !verdict.Submitted.Before(l.Since) {
			event := Reviewed(verdict.ID)
			event.Number, event.Actor, event.Head = number, verdict.Author, pull.Head
			l.report(event.Key, event)
		}
	}
	if err != nil || len(verdicts) == 0 {
		return err
	}
	return l.remarks(ctx, number, func(string) bool { return true })
}

// commandsInReviews is all that counts of the reviews of somebody else's pull request.
func (l *look) commandsInReviews(ctx context.Context, number int) error {
	verdicts, err := l.feed.Verdicts(ctx, number)
	if err != nil || !slices.ContainsFunc(verdicts, func(verdict Verdict) bool { return !verdict.Submitted.Before(l.Since) }) {
		return err
	}
	return l.remarks(ctx, number, hasCommand)
}

func (l *look) remarks(ctx context.Context, number int, counts func(body string) bool) error {
	remarks, err := l.feed.Remarks(ctx, number)
	for _, remark := range remarks {
		if remark.Request == 0 && !remark.Shown.Before(l.Since) && remark.Author.Login != l.self.Login && counts(remark.Body) {
			l.report(remark.Key, remark.Event(l.repo, number))
		}
	}
	return err
}

func (p Post) number() int {
	number, _ := strconv.Atoi(path.Base(p.On))
	return number
}

func (l *look) post(post Post) {
	event := commented(post.number(), post.Comment)
	switch {
	case event.Number == 0 || post.Created.Before(l.Since):
	case post.Author.Login == l.self.Login:
		event.Kind, event.Key = forge.Echoed, fmt.Sprint("echo:", post.ID)
		l.report(event.Key, event)
	case post.Edited && hasCommand(post.Body):
		// Anyone with write access can edit a command into another person's comment.
	case worthReading(post.Comment, l.Issues[event.Number] || (l.Pulls[event.Number] != "" && asks(post.Body))):
		l.report(event.Key, event)
	}
}

func (l *look) checks(ctx context.Context, number int) error {
	names, err := l.feed.Failures(ctx, l.Pulls[number])
	for _, name := range names {
		event := CIFailed(l.repo, l.Pulls[number], name)
		event.Number = number
		l.report(event.Key, event)
	}
	return Optional(err)
}
