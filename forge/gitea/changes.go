package gitea

import (
	"cmp"
	"context"
	"slices"
	"time"

	sdk "code.gitea.io/sdk/gitea"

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

func (at place) items(options sdk.ListIssueOption) (items []hosted.Item, now time.Time, err error) {
	issues, err := all(func(page sdk.ListOptions) ([]*sdk.Issue, *sdk.Response, error) {
		options.ListOptions = page
		issues, resp, err := at.client.ListRepoIssues(at.owner, at.name, options)
		if err == nil && now.IsZero() {
			now = hosted.Clock(resp.Header)
		}
		return issues, resp, err
	})
	slices.Reverse(issues)
	return hosted.Map(issues, func(issue *sdk.Issue) hosted.Item {
		return hosted.Item{
			Number: int(issue.Index), IsPull: issue.PullRequest != nil, Open: issue.State == sdk.StateOpen,
			Author: user(issue.Poster), Labels: labelNames(issue), Updated: issue.Updated,
		}
	}), now, err
}

func (at place) Updated(_ context.Context, since time.Time) ([]hosted.Item, time.Time, error) {
	return at.items(sdk.ListIssueOption{State: sdk.StateAll, Since: since})
}

// Labelled reads every open issue, as the label may be the repository's or its organisation's.
func (at place) Labelled(context.Context) ([]hosted.Item, time.Time, error) {
	items, now, err := at.items(sdk.ListIssueOption{State: sdk.StateOpen, Type: sdk.IssueTypeIssue})
	return slices.DeleteFunc(items, func(item hosted.Item) bool { return !slices.ContainsFunc(item.Labels, hosted.OurLabel) }), now, err
}

func (at place) Posts(_ context.Context, since time.Time) ([]hosted.Post, error) {
	comments, err := all(func(page sdk.ListOptions) ([]*sdk.Comment, *sdk.Response, error) {
		return at.client.ListRepoIssueComments(at.owner, at.name, sdk.ListIssueCommentOptions{ListOptions: page, Since: since})
	})
	return hosted.Map(comments, func(c *sdk.Comment) hosted.Post {
		return hosted.Post{Comment: comment(c), On: cmp.Or(c.IssueURL, c.PRURL)}
	}), err
}
