package github

import (
	"context"
	"slices"
	"time"

	gh "github.com/google/go-github/v62/github"

	"proofmill/forge"
	"proofmill/forge/hosted"
)

// Changes returns the events since a cursor that it gave earlier.
func (f *Forge) Changes(ctx context.Context, repo forge.Repo, cursor string) ([]forge.Event, string, error) {
	self, err := f.Self(ctx)
	if err != nil {
		return nil, cursor, err
	}
	at, err := f.at(ctx, repo)
	if err != nil {
		return nil, cursor, err
	}
	return hosted.Watch{Feed: at, Self: self, Repo: at.Repo}.Changes(ctx, cursor)
}

// items lists the newest first: an update during the paging then repeats an item rather than hiding it.
func (at place) items(ctx context.Context, options gh.IssueListByRepoOptions) (items []hosted.Item, now time.Time, err error) {
	options.Sort, options.Direction = "updated", "desc"
	issues, err := all(func(page gh.ListOptions) ([]*gh.Issue, *gh.Response, error) {
		options.ListOptions = page
		issues, resp, err := at.client.Issues.ListByRepo(ctx, at.owner, at.name, &options)
		if err == nil && now.IsZero() {
			now = hosted.Clock(resp.Header)
		}
		return issues, resp, err
	})
	slices.Reverse(issues)
	return hosted.Map(issues, func(issue *gh.Issue) hosted.Item {
		return hosted.Item{
			Number: issue.GetNumber(), IsPull: issue.IsPullRequest(), Open: issue.GetState() == "open", Author: user(issue.User),
			Labels: hosted.Map(issue.Labels, (*gh.Label).GetName), Updated: issue.GetUpdatedAt().Time,
		}
	}), now, err
}

func (at place) Updated(ctx context.Context, since time.Time) ([]hosted.Item, time.Time, error) {
	return at.items(ctx, gh.IssueListByRepoOptions{State: "all", Since: since})
}

// Labelled asks for each label apart, since a filter with several labels matches only issues that have them all.
func (at place) Labelled(ctx context.Context) (items []hosted.Item, now time.Time, err error) {
	labels, err := all(func(page gh.ListOptions) ([]*gh.Label, *gh.Response, error) {
		labels, resp, err := at.client.Issues.ListLabels(ctx, at.owner, at.name, &page)
		if err == nil && now.IsZero() {
			now = hosted.Clock(resp.Header)
		}
		return labels, resp, err
	})
	for _, label := range labels {
		if !hosted.OurLabel(label.GetName()) {
			continue
		}
		found, _, err := at.items(ctx, gh.IssueListByRepoOptions{State: "open", Labels: []string{label.GetName()}})
		if err != nil {
			return nil, now, err
		}
		items = append(items, slices.DeleteFunc(found, func(item hosted.Item) bool { return item.IsPull })...)
	}
	return items, now, err
}

func (at place) Posts(ctx context.Context, since time.Time) ([]hosted.Post, error) {
	comments, err := all(func(page gh.ListOptions) ([]*gh.IssueComment, *gh.Response, error) {
		return at.client.Issues.ListComments(ctx, at.owner, at.name, 0, &gh.IssueListCommentsOptions{Since: &since, ListOptions: page})
	})
	return hosted.Map(comments, func(c *gh.IssueComment) hosted.Post {
		return hosted.Post{Comment: comment(c), On: c.GetIssueURL()}
	}), err
}
