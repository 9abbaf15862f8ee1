package github

import (
	"context"

	gh "github.com/google/go-github/v62/github"

	"proofmill/forge"
	"proofmill/forge/hosted"
)

func comment(c *gh.IssueComment) forge.Comment {
	return forge.Comment{
		ID: c.GetID(), Author: user(c.GetUser()), Body: c.GetBody(), URL: c.GetHTMLURL(),
		Created: c.GetCreatedAt().Time, Edited: c.GetUpdatedAt().After(c.GetCreatedAt().Time),
	}
}

// Comments lists every comment, oldest first.
func (f *Forge) Comments(ctx context.Context, ref forge.Ref) ([]forge.Comment, error) {
	at, err := f.at(ctx, ref.Repo)
	if err != nil {
		return nil, err
	}
	comments, err := all(func(page gh.ListOptions) ([]*gh.IssueComment, *gh.Response, error) {
		return at.client.Issues.ListComments(ctx, at.owner, at.name, ref.Number, &gh.IssueListCommentsOptions{ListOptions: page})
	})
	return hosted.Map(comments, comment), err
}

// PostComment comments on an issue or a pull request.
func (f *Forge) PostComment(ctx context.Context, ref forge.Ref, body string) (forge.Comment, error) {
	at, err := f.at(ctx, ref.Repo)
	if err != nil {
		return forge.Comment{}, err
	}
	posted, _, err := at.client.Issues.CreateComment(ctx, at.owner, at.name, ref.Number, &gh.IssueComment{Body: new(hosted.Body(body))})
	return comment(posted), err
}

// EditComment replaces a comment's body.
func (f *Forge) EditComment(ctx context.Context, repo forge.Repo, id int64, body string) error {
	at, err := f.at(ctx, repo)
	if err == nil {
		_, _, err = at.client.Issues.EditComment(ctx, at.owner, at.name, id, &gh.IssueComment{Body: new(hosted.Body(body))})
	}
	return err
}

// DeleteComment removes a comment.
func (f *Forge) DeleteComment(ctx context.Context, repo forge.Repo, id int64) error {
	at, err := f.at(ctx, repo)
	if err == nil {
		_, err = at.client.Issues.DeleteComment(ctx, at.owner, at.name, id)
	}
	return err
}

// React puts a thumbs-up on a comment.
func (f *Forge) React(ctx context.Context, repo forge.Repo, commentID int64) error {
	at, err := f.at(ctx, repo)
	if err == nil {
		_, _, err = at.client.Reactions.CreateIssueCommentReaction(ctx, at.owner, at.name, commentID, "+1")
	}
	return err
}
