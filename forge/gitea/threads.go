package gitea

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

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
	if err != nil {
		return nil, err
	}
	var notes []hosted.Note
	for _, verdict := range verdicts {
		if verdict.Pending {
			continue
		}
		listed, _, err := at.client.ListPullReviewComments(at.owner, at.name, int64(number), verdict.ID)
		if err != nil {
			return nil, err
		}
		notes = append(notes, hosted.Map(listed, note)...)
	}
	return hosted.Remarks(verdicts, threaded(notes)), nil
}

// note has the key of an ordinary comment, since Gitea delivers a reply in a thread as one.
func note(c *sdk.PullReviewComment) hosted.Note {
	thread := forge.Thread{Path: c.Path, Line: int(cmp.Or(c.LineNum, c.OldLineNum)), Old: c.LineNum == 0}
	return hosted.Note{
		Comment: forge.Comment{ID: c.ID, Author: user(c.Reviewer), Body: c.Body, URL: c.HTMLURL, Thread: thread, Created: c.Created},
		Key:     fmt.Sprint("comment:", c.ID), Review: c.ReviewID, Updated: c.Updated,
	}
}

// threaded gives each note its thread's id. To Gitea a thread is all that was said about one line.
func threaded(notes []hosted.Note) []hosted.Note {
	slices.SortFunc(notes, func(a, b hosted.Note) int { return cmp.Compare(a.ID, b.ID) })
	first := map[forge.Thread]int64{}
	for i, note := range notes {
		first[note.Thread] = cmp.Or(first[note.Thread], note.ID)
		notes[i].Thread.ID = first[note.Thread]
	}
	return notes
}

// Reply adds a comment to a thread. A server before 1.27 has no route for that, and is sent a comment on the same line.
func (f *Forge) Reply(ctx context.Context, ref forge.Ref, thread forge.Thread, body string) error {
	at, err := f.at(ctx, ref.Repo)
	if err != nil {
		return err
	}
	body = hosted.Body(body)
	var server struct{ Version string }
	if err := f.get(ctx, "version", &server); err != nil {
		return err
	}
	if takesReplies(server.Version) {
		return f.post(ctx, fmt.Sprintf("repos/%s/pulls/%d/comments/%d/replies", at.Name, ref.Number, thread.ID), map[string]string{"body": body})
	}
	reply := sdk.CreatePullReviewComment{Path: thread.Path, Body: body, NewLineNum: int64(thread.Line)}
	if thread.Old {
		reply.OldLineNum, reply.NewLineNum = reply.NewLineNum, 0
	}
	return f.post(ctx, fmt.Sprintf("repos/%s/pulls/%d/reviews", at.Name, ref.Number),
		sdk.CreatePullReviewOptions{State: sdk.ReviewStateComment, Comments: []sdk.CreatePullReviewComment{reply}})
}

// takesReplies goes by the version, since an older server's answer to that route looks like a proxy's.
func takesReplies(version string) bool {
	if _, base, isFork := strings.Cut(version, "+gitea-"); isFork {
		version = base
	}
	var major, minor int
	_, _ = fmt.Sscanf(version, "%d.%d", &major, &minor) // one that cannot be read is taken for old
	return major > 1 || minor >= 27
}
