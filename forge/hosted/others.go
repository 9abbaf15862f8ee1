package hosted

import (
	"context"
	"fmt"
	"slices"
	"time"

	"proofmill/forge"
)

// The pull requests that were open before the first look each cost a write. At this
// pace they stay under GitHub's hourly limit on writes, and leave room for runs.
const (
	surveyBatch    = 25
	surveyInterval = 5 * time.Minute
)

// Proposal is an open pull request of anybody's.
type Proposal struct {
	Number int
	Head   string
	// Branch is empty for a fork's.
	Branch string
	Author forge.User
}

func (p Proposal) event() forge.Event {
	return forge.Event{Kind: forge.Proposed, Key: fmt.Sprintf("proposed:%d:%s", p.Number, p.Head), Number: p.Number, Head: p.Head, Branch: p.Branch, Actor: p.Author}
}

// queueFeed is a feed of a forge that has merge queues.
type queueFeed interface {
	// Queue gives a Queued event for each entry.
	Queue(ctx context.Context) ([]forge.Event, error)
}

// survey is how far the pull requests that were already open have been reported, newest first.
type survey struct {
	Below int       `json:"below,omitempty"`
	Next  time.Time `json:"next,omitzero"`
	Done  bool      `json:"done,omitempty"`
}

// others reports the commits that wait for our check without being ours.
func (l *look) others(ctx context.Context, updated []Item) error {
	for _, item := range updated {
		if !item.IsPull || !item.Open {
			continue
		}
		proposal, err := l.feed.Proposal(ctx, item.Number)
		if Optional(err) != nil {
			return err
		}
		if err == nil {
			l.propose(proposal)
		}
	}
	if queue, ok := l.feed.(queueFeed); ok {
		entries, err := queue.Queue(ctx)
		if Optional(err) != nil {
			return err
		}
		for _, entry := range entries {
			l.report(entry.Key, entry)
		}
	}
	return l.goOnSurveying(ctx)
}

func (l *look) propose(proposal Proposal) {
	if event := proposal.event(); event.Head != "" && !event.IsOwnPull(l.self) {
		l.report(event.Key, event)
	}
}

func (l *look) goOnSurveying(ctx context.Context) error {
	if l.Survey.Done || l.now.Before(l.Survey.Next) {
		return nil
	}
	open, err := l.feed.Proposals(ctx)
	if err != nil {
		return Optional(err)
	}
	open = slices.DeleteFunc(open, func(p Proposal) bool { return l.Survey.Below > 0 && p.Number >= l.Survey.Below })
	slices.SortFunc(open, func(a, b Proposal) int { return b.Number - a.Number })
	l.Survey = survey{Done: len(open) <= surveyBatch, Next: l.now.Add(surveyInterval).UTC()}
	for _, proposal := range open[:min(len(open), surveyBatch)] {
		l.propose(proposal)
		l.Survey.Below = proposal.Number
	}
	return nil
}
