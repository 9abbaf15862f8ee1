package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	gh "github.com/google/go-github/v62/github"

	"proofmill/forge"
	"proofmill/forge/hosted"
)

// Remarks lists what a pull request's reviews say, oldest first.
func (f *Forge) Remarks(ctx context.Context, ref forge.Ref) ([]forge.Remark, error) {
	at, err := f.at(ctx, ref.Repo)
	if err != nil {
		return nil, err
	}
	return at.Remarks(ctx, ref.Number)
}

func (at place) Remarks(ctx context.Context, number int) ([]forge.Remark, error) {
	verdicts, err := at.Verdicts(ctx, number)
	if err != nil || len(verdicts) == 0 {
		return nil, err
	}
	// A review's own list of comments gives positions in the diff, and no lines.
	notes, err := all(func(page gh.ListOptions) ([]*gh.PullRequestComment, *gh.Response, error) {
		return at.client.PullRequests.ListComments(ctx, at.owner, at.name, number, &gh.PullRequestListCommentsOptions{ListOptions: page})
	})
	return hosted.Remarks(verdicts, hosted.Map(notes, note)), err
}

func note(c *gh.PullRequestComment) hosted.Note {
	thread := forge.Thread{ID: cmp.Or(c.GetInReplyTo(), c.GetID()), Path: c.GetPath(), Line: cmp.Or(c.GetLine(), c.GetOriginalLine()), Old: c.GetSide() == "LEFT"}
	return hosted.Note{
		Comment: forge.Comment{ID: c.GetID(), Author: user(c.User), Body: c.GetBody(), URL: c.GetHTMLURL(), Thread: thread, Created: c.GetCreatedAt().Time},
		Key:     fmt.Sprint("remark:", c.GetID()), Review: c.GetPullRequestReviewID(), Updated: c.GetUpdatedAt().Time,
	}
}

// Reply adds a comment to a thread.
func (f *Forge) Reply(ctx context.Context, ref forge.Ref, thread forge.Thread, body string) error {
	at, err := f.at(ctx, ref.Repo)
	if err != nil {
		return err
	}
	address := fmt.Sprintf("repos/%s/pulls/%d/comments/%d/replies", at.Name, ref.Number, thread.ID)
	req, err := at.client.NewRequest(http.MethodPost, address, map[string]string{"body": hosted.Body(body)})
	if err == nil {
		_, err = at.client.Do(ctx, req, nil)
	}
	return err
}
