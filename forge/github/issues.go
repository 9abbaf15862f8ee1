package github

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"proofmill/forge"
	"proofmill/forge/hosted"
)

// holds reports whether an issue is in this repository.
func (at place) holds(issue *gh.Issue) bool {
	home := strings.ToLower(issue.GetRepositoryURL())
	return home == "" || strings.HasSuffix(home, "/"+strings.ToLower(at.Name))
}

// Issue gives forge.ErrGone for an issue that was deleted or transferred, or is a pull request.
func (f *Forge) Issue(ctx context.Context, ref forge.Ref) (forge.Issue, error) {
	at, err := f.at(ctx, ref.Repo)
	if err != nil {
		return forge.Issue{}, err
	}
	issue, _, err := at.client.Issues.Get(ctx, at.owner, at.name, ref.Number)
	if err == nil && !at.holds(issue) {
		// Both a transferred issue and a renamed repository redirect.
		f.places.Forget(at.ID)
		at, err = f.at(ctx, at.Repo)
	}
	if err != nil {
		return forge.Issue{}, err
	}
	if !at.holds(issue) || issue.IsPullRequest() {
		return forge.Issue{}, fmt.Errorf("issue %d: %w", ref.Number, forge.ErrGone)
	}
	return forge.Issue{
		Title: issue.GetTitle(), Body: issue.GetBody(), URL: issue.GetHTMLURL(), Author: user(issue.User),
		Open: issue.GetState() == "open", Labels: hosted.Map(issue.Labels, (*gh.Label).GetName),
	}, nil
}

// Labellings lists the times that a label was added, oldest first.
func (f *Forge) Labellings(ctx context.Context, ref forge.Ref) ([]forge.Labelling, error) {
	at, err := f.at(ctx, ref.Repo)
	if err != nil {
		return nil, err
	}
	events, err := all(func(page gh.ListOptions) ([]*gh.IssueEvent, *gh.Response, error) {
		return at.client.Issues.ListIssueEvents(ctx, at.owner, at.name, ref.Number, &page)
	})
	events = slices.DeleteFunc(events, func(event *gh.IssueEvent) bool { return event.GetEvent() != "labeled" })
	return hosted.Map(events, func(event *gh.IssueEvent) forge.Labelling {
		return forge.Labelling{ID: event.GetID(), Label: event.GetLabel().GetName(), Actor: user(event.Actor)}
	}), err
}

// list reads a route for which go-github has no method.
func list[T any](ctx context.Context, at place, route string) ([]T, error) {
	return all(func(page gh.ListOptions) (items []T, resp *gh.Response, err error) {
		address := fmt.Sprintf("repos/%s/%s?per_page=%d&page=%d", at.Name, route, page.PerPage, page.Page)
		req, err := at.client.NewRequest(http.MethodGet, address, nil)
		if err == nil {
			resp, err = at.client.Do(ctx, req, &items)
		}
		return items, resp, err
	})
}

// Blockers lists the open issues of the same repository that block this issue.
func (f *Forge) Blockers(ctx context.Context, ref forge.Ref) ([]int, error) {
	at, err := f.at(ctx, ref.Repo)
	if err != nil {
		return nil, err
	}
	issues, err := list[*gh.Issue](ctx, at, fmt.Sprintf("issues/%d/dependencies/blocked_by", ref.Number))
	issues = slices.DeleteFunc(issues, func(issue *gh.Issue) bool { return issue.GetState() != "open" || !at.holds(issue) })
	return hosted.Map(issues, (*gh.Issue).GetNumber), hosted.Optional(err)
}

// Fixes lists the open pull requests of the same repository whose bodies close the issue.
func (f *Forge) Fixes(ctx context.Context, ref forge.Ref) ([]forge.Pull, error) {
	at, err := f.at(ctx, ref.Repo)
	if err != nil {
		return nil, err
	}
	timeline, err := list[struct{ Source struct{ Issue *gh.Issue } }](ctx, at, fmt.Sprintf("issues/%d/timeline", ref.Number))
	closes := regexp.MustCompile(fmt.Sprintf(`(?i)\b(close[sd]?|fix(e[sd])?|resolve[sd]?):?\s+(#|%[1]s#|https?://\S+/%[1]s/issues/)%d\b`,
		regexp.QuoteMeta(at.Name), ref.Number))
	var pulls []forge.Pull
	for _, event := range timeline {
		source := event.Source.Issue
		pull := forge.Pull{Number: source.GetNumber(), URL: source.GetHTMLURL(), Open: source.GetState() == "open"}
		if pull.Open && source.IsPullRequest() && at.holds(source) && closes.MatchString(source.GetBody()) && !slices.Contains(pulls, pull) {
			pulls = append(pulls, pull)
		}
	}
	return pulls, hosted.Optional(err)
}

// CloseIssue closes an issue as completed.
func (f *Forge) CloseIssue(ctx context.Context, ref forge.Ref) error {
	at, err := f.at(ctx, ref.Repo)
	if err == nil {
		_, _, err = at.client.Issues.Edit(ctx, at.owner, at.name, ref.Number, &gh.IssueRequest{State: new("closed"), StateReason: new("completed")})
	}
	return err
}

// AddLabels adds labels to an issue or a pull request. GitHub creates those that are missing.
func (f *Forge) AddLabels(ctx context.Context, ref forge.Ref, labels []string) error {
	at, err := f.at(ctx, ref.Repo)
	if err != nil {
		return err
	}
	// go-github sends a bare list, which GitHub's description does not allow.
	req, err := at.client.NewRequest(http.MethodPost, fmt.Sprintf("repos/%s/issues/%d/labels", at.Name, ref.Number), map[string]any{"labels": labels})
	if err == nil {
		_, err = at.client.Do(ctx, req, nil)
	}
	return err
}
