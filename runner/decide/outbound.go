package decide

import (
	"errors"
	"fmt"
	"time"

	"proofmill/forge"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/render"
)

// Outbound collects what is owed to a forge for one issue or pull request.
type Outbound struct {
	Writes []Write
	// Said holds the replies that have no comment to go to.
	Said []string
	// Declined is set when a command was not carried out.
	Declined bool
	// Err is set when a text could not be rendered.
	Err error

	run  *run.Run
	site render.Site
	now  time.Time
}

// WithoutRun collects what is owed on an issue or pull request, and belongs to no run.
func WithoutRun(forgeName string, ref forge.Ref, at Setting) *Outbound {
	return &Outbound{run: &run.Run{Forge: forgeName, Repo: ref.Repo, Issue: ref.Number}, site: at.Site, now: at.Now}
}

// owe adds a write under a key. The same key with other content is an edit.
func (o *Outbound) owe(key string, write Write) {
	if r := o.run; !r.Local() {
		write.Key, write.Topic, write.Forge, write.Repo, write.Run = key, Topic(r.RepoKey(), r.Issue), r.Forge, r.Repo, r.ID
		o.Writes = append(o.Writes, write)
	}
}

// UpdateRequiredCheck has the required check worked out again on a commit, and on the head of a pull request.
func (o *Outbound) UpdateRequiredCheck(pull int, commit string) {
	o.owe(fmt.Sprintf("required %s/%s", Topic(o.run.RepoKey(), o.run.Issue), commit), Write{Number: pull, Required: commit, Asked: o.now})
}

// UpdateLeftCommit is UpdateRequiredCheck for a commit that a pull request has left. A run that judged it has the last word.
func (o *Outbound) UpdateLeftCommit(pull int, commit, runID string) {
	o.UpdateRequiredCheck(pull, commit)
	o.Writes[len(o.Writes)-1].Run = runID
}

// Check reports a check that belongs to no run.
func (o *Outbound) Check(check forge.CheckRun) {
	o.owe("check "+o.run.RepoKey()+"/"+check.Key, Write{Check: &check})
}

func (o *Outbound) text(template string, about any) string {
	text, err := o.view().About(about).Render(template)
	if template == "handoff" {
		text, err = o.view().Handoff()
	}
	o.Err = errors.Join(o.Err, err)
	return text
}

// Comment returns the body that it posts.
func (o *Outbound) Comment(key string, on int, template string, about any) string {
	if o.run.Local() {
		return key
	}
	body := Marker(key) + "\n" + o.text(template, about)
	o.owe(key, Write{Number: on, Comment: body})
	return body
}

// acknowledge shows that a command was taken. In a review, where not everything takes a reaction, it does so in words.
func (o *Outbound) acknowledge(c Commanded) {
	if c.Comment.InReview {
		o.Reply(c, "taken-up", nil)
	}
	o.react(c)
}

func (o *Outbound) react(c Commanded) {
	if c.Comment.ID != 0 && !c.Comment.InReview {
		o.owe(fmt.Sprintf("reaction %s/%d", o.run.RepoKey(), c.Comment.ID), Write{ReactTo: c.Comment.ID})
	}
}

func (o *Outbound) Reply(c Commanded, template string, about any) {
	key := fmt.Sprintf("reply %s/%d/%s", o.run.RepoKey(), c.Comment.ID, template)
	if c.Comment.InReview {
		key += fmt.Sprint("/review/", c.Comment.Thread.ID)
	}
	o.replyUnder(key, c, template, about)
}

// replyOnce answers each person once, so that nobody can make the bot flood a thread.
func (o *Outbound) replyOnce(c Commanded, template string, about any) {
	o.replyUnder(fmt.Sprintf("reply %s/%d/%s/%d", o.run.RepoKey()+o.run.ID, c.On, template, c.By.ID), c, template, about)
}

func (o *Outbound) replyUnder(key string, c Commanded, template string, about any) {
	switch {
	case c.Comment.ID == 0:
		o.Said = append(o.Said, o.text(template, about))
	case c.Comment.Thread.ID != 0:
		o.owe(key, Write{Number: c.On, Thread: c.Comment.Thread, Comment: Marker(key) + "\n" + o.text(template, about)})
	default:
		o.Comment(key, c.On, template, about)
	}
}

func (o *Outbound) Inform(c Commanded, template string) {
	if c.CanWrite {
		o.Reply(c, template, nil)
	} else {
		o.replyOnce(c, template, nil)
	}
}

func (o *Outbound) Decline(c Commanded, template string, about any) {
	o.Declined = true
	o.Reply(c, template, about)
}

func (o *Outbound) DeclineOnce(c Commanded, template string, about any) {
	o.Declined = true
	o.replyOnce(c, template, about)
}
