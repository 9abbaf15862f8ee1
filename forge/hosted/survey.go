package hosted

import (
	"context"
	"fmt"
	"slices"
	"time"

	"proofmill/forge"
)

// The pull requests that were open before the first poll each cost a write. At this pace
// they stay under GitHub's hourly limit on writes, and leave room for runs.
const (
	surveyBatch    = 25
	surveyInterval = 5 * time.Minute
)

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

// queues reports the entries of merge queues, which wait for our check without being a pull request.
func (l *look) queues(ctx context.Context) error {
	queue, ok := l.feed.(queueFeed)
	if !ok {
		return nil
	}
	entries, err := queue.Queue(ctx)
	for _, entry := range entries {
		l.report(entry.Key, entry)
	}
	return Optional(err)
}

func (l *look) goOnSurveying(ctx context.Context) error {
	if l.Survey.Done || l.now.Before(l.Survey.Next) {
		return nil
	}
	open, err := l.feed.OpenPulls(ctx)
	if err != nil {
		return Optional(err)
	}
	open = slices.DeleteFunc(open, func(p forge.Pull) bool { return l.Survey.Below > 0 && p.Number >= l.Survey.Below })
	slices.SortFunc(open, func(a, b forge.Pull) int { return b.Number - a.Number })
	l.Survey = survey{Done: len(open) <= surveyBatch, Next: l.now.Add(surveyInterval).UTC()}
	for _, pull := range open[:min(len(open), surveyBatch)] {
		l.report(fmt.Sprint("open:", pull.Number), forge.Event{Kind: forge.PullChanged, Number: pull.Number, Head: pull.Head})
		l.Survey.Below = pull.Number
	}
	return nil
}
