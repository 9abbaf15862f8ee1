package gitea

import (
	"context"
	"fmt"
	"slices"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"proofmill/forge"
	"proofmill/forge/hosted"
)

func labelNames(issue *sdk.Issue) []string {
	return hosted.Map(issue.Labels, func(label *sdk.Label) string { return label.Name })
}

// Issue gives forge.ErrGone for an issue that was deleted, or is a pull request.
func (f *Forge) Issue(ctx context.Context, ref forge.Ref) (forge.Issue, error) {
	at, err := f.at(ctx, ref.Repo)
	if err != nil {
		return forge.Issue{}, err
	}
	issue, _, err := at.client.GetIssue(at.owner, at.name, int64(ref.Number))
	if err != nil {
		return forge.Issue{}, err
	}
	if issue.PullRequest != nil {
		return forge.Issue{}, fmt.Errorf("issue %d: %w", ref.Number, forge.ErrGone)
	}
	return forge.Issue{
		Title: issue.Title, Body: issue.Body, URL: issue.HTMLURL, Author: user(issue.Poster), Open: issue.State == sdk.StateOpen, Labels: labelNames(issue),
	}, nil
}

type moment struct {
	ID         int64
	Type, Body string
	User       hosted.Person
	Label      hosted.Label
	Action     string     `json:"ref_action"`
	Source     *sdk.Issue `json:"ref_issue"`
	Review     int64      `json:"review_id"`
	Created    time.Time  `json:"created_at"`
}

func (f *Forge) timeline(ctx context.Context, ref forge.Ref) ([]moment, error) {
	at, err := f.at(ctx, ref.Repo)
	if err != nil {
		return nil, err
	}
	return all(func(page sdk.ListOptions) (moments []moment, _ *sdk.Response, err error) {
		err = f.get(ctx, fmt.Sprintf("repos/%s/issues/%d/timeline?page=%d&limit=%d", at.Name, ref.Number, page.Page, page.PageSize), &moments)
		return moments, nil, err
	})
}

// Labellings lists the times that a label was added, oldest first.
func (f *Forge) Labellings(ctx context.Context, ref forge.Ref) ([]forge.Labelling, error) {
	moments, err := f.timeline(ctx, ref)
	// The body of a removal is empty.
	moments = slices.DeleteFunc(moments, func(m moment) bool { return m.Type != "label" || m.Body != "1" })
	return hosted.Map(moments, func(m moment) forge.Labelling {
		return forge.Labelling{ID: m.ID, Label: m.Label.Name, Actor: m.User.User()}
	}), err
}

func openIn(repo forge.Repo, issue *sdk.Issue) bool {
	return issue != nil && issue.State == sdk.StateOpen && issue.Repository != nil && issue.Repository.ID == repo.ID
}

// Fixes lists the open pull requests of the same repository that say they close the issue.
func (f *Forge) Fixes(ctx context.Context, ref forge.Ref) ([]forge.Pull, error) {
	moments, err := f.timeline(ctx, ref)
	var pulls []forge.Pull
	for _, m := range moments {
		if m.Action != "closes" || !openIn(ref.Repo, m.Source) || m.Source.PullRequest == nil {
			continue
		}
		if pull := (forge.Pull{Number: int(m.Source.Index), URL: m.Source.HTMLURL, Open: true}); !slices.Contains(pulls, pull) {
			pulls = append(pulls, pull)
		}
	}
	return pulls, err
}

// Blockers lists the open issues of the same repository on which this issue depends.
func (f *Forge) Blockers(ctx context.Context, ref forge.Ref) ([]int, error) {
	at, err := f.at(ctx, ref.Repo)
	if err != nil {
		return nil, err
	}
	issues, err := all(func(page sdk.ListOptions) ([]*sdk.Issue, *sdk.Response, error) {
		return at.client.ListIssueDependencies(at.owner, at.name, int64(ref.Number), sdk.ListIssueDependenciesOptions{ListOptions: page})
	})
	issues = slices.DeleteFunc(issues, func(issue *sdk.Issue) bool { return !openIn(ref.Repo, issue) })
	return hosted.Map(issues, func(issue *sdk.Issue) int { return int(issue.Index) }), hosted.Optional(err)
}

// CloseIssue closes an issue.
func (f *Forge) CloseIssue(ctx context.Context, ref forge.Ref) error {
	at, err := f.at(ctx, ref.Repo)
	if err == nil {
		_, _, err = at.client.EditIssue(at.owner, at.name, int64(ref.Number), sdk.EditIssueOption{State: new(sdk.StateClosed)})
	}
	return err
}

// AddLabels adds labels to an issue or a pull request. Gitea ignores labels that do not exist.
func (f *Forge) AddLabels(ctx context.Context, ref forge.Ref, labels []string) error {
	at, err := f.at(ctx, ref.Repo)
	if err != nil {
		return err
	}
	return f.post(ctx, fmt.Sprintf("repos/%s/issues/%d/labels", at.Name, ref.Number), map[string]any{"labels": labels})
}
