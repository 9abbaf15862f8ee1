package gitea

import (
	"context"

	sdk "code.gitea.io/sdk/gitea"

	"proofmill/forge"
	"proofmill/forge/hosted"
)

func comment(c *sdk.Comment) forge.Comment {
	return forge.Comment{ID: c.ID, Author: user(c.Poster), Body: c.Body, URL: c.HTMLURL, Created: c.Created, Edited: c.Updated.After(c.Created)}
}

// Comments lists every comment, oldest first.
func (f *Forge) Comments(ctx context.Context, ref forge.Ref) ([]forge.Comment, error) {
	at, err := f.at(ctx, ref.Repo)
	if err != nil {
		return nil, err
	}
	comments, err := all(func(page sdk.ListOptions) ([]*sdk.Comment, *sdk.Response, error) {
		return at.client.ListIssueComments(at.owner, at.name, int64(ref.Number), sdk.ListIssueCommentOptions{ListOptions: page})
	})
	return hosted.Map(comments, comment), err
}

// PostComment comments on an issue or a pull request.
func (f *Forge) PostComment(ctx context.Context, ref forge.Ref, body string) (forge.Comment, error) {
	at, err := f.at(ctx, ref.Repo)
	if err != nil {
		return forge.Comment{}, err
	}
	posted, _, err := at.client.CreateIssueComment(at.owner, at.name, int64(ref.Number), sdk.CreateIssueCommentOption{Body: hosted.Body(body)})
	if err != nil {
		return forge.Comment{}, err
	}
	return comment(posted), nil
}

// EditComment replaces a comment's body.
func (f *Forge) EditComment(ctx context.Context, repo forge.Repo, id int64, body string) error {
	at, err := f.at(ctx, repo)
	if err == nil {
		_, _, err = at.client.EditIssueComment(at.owner, at.name, id, sdk.EditIssueCommentOption{Body: hosted.Body(body)})
	}
	return err
}

// DeleteComment removes a comment.
func (f *Forge) DeleteComment(ctx context.Context, repo forge.Repo, id int64) error {
	at, err := f.at(ctx, repo)
	if err == nil {
		_, err = at.client.DeleteIssueComment(at.owner, at.name, id)
	}
	return err
}

// React puts a thumbs-up on a comment.
func (f *Forge) React(ctx context.Context, repo forge.Repo, commentID int64) error {
	at, err := f.at(ctx, repo)
	if err == nil {
		_, _, err = at.client.PostIssueCommentReaction(at.owner, at.name, commentID, "+1")
	}
	return err
}
