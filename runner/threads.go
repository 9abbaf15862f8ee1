package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"proofmill/forge"
	"proofmill/internal/record/brief"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workflow/command"
)

const (
	// remarkAge bounds what a delivery can be about, since the keys of older remarks may have been pruned.
	remarkAge = time.Hour
	// maxAnswered bounds the replies to one review, each of which is a write.
	maxAnswered = 30
	maxEarlier  = 10
)

// takeRemarks turns what reviews say into comments. Each has a key, so those that were seen before are dropped.
func (h handler) takeRemarks(ctx context.Context, pull forge.Ref) error {
	remarks, err := h.host.Remarks(ctx, pull)
	var events []forge.Event
	for _, remark := range remarks {
		if remark.Request == 0 && time.Since(remark.Shown) < remarkAge && !strings.HasPrefix(remark.Body, forge.MarkerPrefix) {
			events = append(events, remark.Event(h.Repo, pull.Number))
		}
	}
	if err != nil || len(events) == 0 {
		return err
	}
	return h.Receive(h.Forge, "", events)
}

// placeInThread finds a comment among the reviews, if it is one of theirs, with what writers and the bot said before it.
func (h handler) placeInThread(ctx context.Context, c *commanded) error {
	remarks, err := h.host.Remarks(ctx, h.ref())
	at := slices.IndexFunc(remarks, func(remark forge.Remark) bool { return remark.Key == h.Key })
	if err != nil || at < 0 || remarks[at].Thread.ID == 0 {
		return err
	}
	c.comment.InReview, c.comment.Thread = true, remarks[at].Thread
	earlier := slices.DeleteFunc(remarks[:at], func(remark forge.Remark) bool { return remark.Thread.ID != c.comment.Thread.ID })
	self, err := h.host.Self(ctx)
	for _, remark := range earlier[max(0, len(earlier)-maxEarlier):] {
		trusted := remark.Author.ID == self.ID
		if !trusted && err == nil {
			trusted, err = h.isWriter(ctx, remark.Author)
		}
		if trusted {
			c.earlier = append(c.earlier, brief.Remark{Author: remark.Author.Login, Text: usertext.Clip(command.Words(remark.Body), 4<<10)})
		}
	}
	return err
}

// reviewed is the follow-up that a request for changes asks for.
func (h handler) reviewed(ctx context.Context, pull forge.Ref, review forge.Review) (event, error) {
	remarks, err := h.host.Remarks(ctx, pull)
	followUp := run.FollowUp{Cause: run.Review, By: h.Actor, Request: review.Author.Login + " requests changes: " + command.Words(review.Body)}
	for _, remark := range remarks {
		if remark.Request == review.ID && remark.Thread.ID != 0 {
			addRemark(&followUp, remark.Comment, command.Words(remark.Body))
		}
	}
	followUp.Request = usertext.Clip(followUp.Request, maxRequest)
	return followUpAsked{followUp}, err
}

func addRemark(followUp *run.FollowUp, comment forge.Comment, words string) {
	followUp.Request += fmt.Sprintf("\n\nComment %d, on %s:%d: %s", comment.ID, comment.Thread.Path, comment.Thread.Line, words)
	followUp.Remarks = append(followUp.Remarks, forge.Comment{ID: comment.ID, InReview: true, Thread: comment.Thread})
}

// answerRemarks tells each thread what a round made of it: once that it stopped, and once what was pushed.
func (d *decision) answerRemarks() {
	round := d.Round()
	if round == nil || !d.PullIsOpen() {
		return
	}
	for _, remark := range round.Remarks[:min(len(round.Remarks), maxAnswered)] {
		key := fmt.Sprintf("remark %s/%d/%t", d.ID, remark.ID, round.Head != "")
		d.replyUnder(key, commanded{comment: remark, on: d.conversation()}, "remark-reply", remark.ID)
	}
}

// deliverReply never edits: a key that has its reply is done.
func deliverReply(ctx context.Context, host Hosted, task store.Task, owed write) error {
	ref := forge.Ref{Repo: owed.Repo, Number: owed.Number}
	if task.Claims > 1 {
		self, err := host.Self(ctx)
		if err != nil {
			return err
		}
		remarks, err := host.Remarks(ctx, ref)
		posted := func(r forge.Remark) bool {
			return r.Author.ID == self.ID && strings.HasPrefix(r.Body, marker(task.Key))
		}
		if err != nil || slices.ContainsFunc(remarks, posted) {
			return err
		}
	}
	return host.Reply(ctx, ref, owed.Thread, owed.Comment)
}
