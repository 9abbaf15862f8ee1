package runner

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"proofmill/forge"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/workflow/render"
)

// write is one thing that is owed to a forge. One of the fields after Thread is set.
type write struct {
	Forge  string     `json:"forge"`
	Repo   forge.Repo `json:"repo"`
	Run    string     `json:"run,omitempty"`
	Number int        `json:"number,omitempty"`
	// Thread is where a Comment goes, if not into the conversation.
	Thread forge.Thread `json:"thread,omitzero"`

	Comment  string       `json:"comment,omitempty"`
	ReactTo  int64        `json:"react_to,omitempty"`
	Check    *forge.Check `json:"check,omitempty"`
	PullBody string       `json:"pull_body,omitempty"`
	Close    bool         `json:"close,omitempty"`
	// Reviewer is asked to review a pull request.
	Reviewer string `json:"reviewer,omitempty"`
	// Labels are added to an issue or a pull request.
	Labels []string `json:"labels,omitempty"`
	// Waive is a commit of somebody else's, which is to get a passing check unless it has a real one.
	Waive string `json:"waive,omitempty"`
	// Retract deletes the comment that was posted under the same key, if there is one.
	Retract bool `json:"retract,omitempty"`
	// Repair is the key of another write, which may have been made once too often.
	Repair string `json:"mend,omitempty"`
}

// marker starts a comment, so that it can be found again by its key.
func marker(key string) string { return forge.MarkerPrefix + key + " -->" }

func topic(repoKey string, number int) string { return fmt.Sprintf("%s/%d", repoKey, number) }

func (d *decision) view() render.View { return d.site.View(d.Run) }

// conversation is where the run's people now talk.
func (d *decision) conversation() int {
	if d.Pull != nil {
		return d.Pull.Number
	}
	return d.Issue
}

// write owes the forge something under a key. The same key with other content is an edit.
func (d *decision) write(key string, owed write) {
	if d.Local() {
		return
	}
	owed.Forge, owed.Repo, owed.Run = d.Forge, d.Repo, d.ID
	body, err := json.Marshal(owed)
	d.err = errors.Join(d.err, err)
	d.effects.Writes = append(d.effects.Writes, store.Task{Key: key, Topic: topic(d.RepoKey(), d.Issue), Body: body})
}

func (d *decision) text(template string, about any) string {
	text, err := d.view().About(about).Render(template)
	if template == "handoff" {
		text, err = d.view().Handoff()
	}
	d.err = errors.Join(d.err, err)
	return text
}

// comment returns the body that it posts.
func (d *decision) comment(key string, on int, template string, about any) string {
	if d.Local() {
		return key
	}
	body := marker(key) + "\n" + d.text(template, about)
	d.write(key, write{Number: on, Comment: body})
	return body
}

func statusKey(runID string) string { return "status " + runID }

func (d *decision) updateStatus() { d.comment(statusKey(d.ID), d.Issue, "status", nil) }

// acknowledge shows that a command was taken. In a review, where not everything takes a reaction, it does so in words.
func (d *decision) acknowledge(c commanded) {
	if c.comment.InReview {
		d.reply(c, "taken-up", nil)
	}
	d.react(c)
}

func (d *decision) react(c commanded) {
	if c.comment.ID != 0 && !c.comment.InReview {
		d.write(fmt.Sprintf("reaction %s/%d", d.RepoKey(), c.comment.ID), write{ReactTo: c.comment.ID})
	}
}

func (d *decision) reply(c commanded, template string, about any) {
	key := fmt.Sprintf("reply %s/%d/%s", d.RepoKey(), c.comment.ID, template)
	if c.comment.InReview {
		key += fmt.Sprint("/review/", c.comment.Thread.ID)
	}
	d.replyUnder(key, c, template, about)
}

// replyOnce answers each person once, so that nobody can make the bot flood a thread.
func (d *decision) replyOnce(c commanded, template string, about any) {
	d.replyUnder(fmt.Sprintf("reply %s/%d/%s/%d", d.RepoKey()+d.ID, c.on, template, c.by.ID), c, template, about)
}

func (d *decision) replyUnder(key string, c commanded, template string, about any) {
	switch {
	case c.comment.ID == 0:
		d.said = append(d.said, d.text(template, about))
	case c.comment.Thread.ID != 0:
		d.write(key, write{Number: c.on, Thread: c.comment.Thread, Comment: marker(key) + "\n" + d.text(template, about)})
	default:
		d.comment(key, c.on, template, about)
	}
}

func (d *decision) inform(c commanded, template string) {
	if c.canWrite {
		d.reply(c, template, nil)
	} else {
		d.replyOnce(c, template, nil)
	}
}

func (d *decision) decline(c commanded, template string, about any) {
	d.declined = true
	d.reply(c, template, about)
}

func (d *decision) declineOnce(c commanded, template string, about any) {
	d.declined = true
	d.replyOnce(c, template, about)
}

func (d *decision) postReport() {
	if !d.view().Publishes() {
		d.comment(fmt.Sprintf("report %s/%d", d.ID, d.Endings), d.Issue, "report", nil)
	}
}

// report posts what the gates saw on the published commit.
func (d *decision) report() {
	if d.Pull == nil {
		return
	}
	d.postChecks()
	// The pull request was opened with the body of its first report.
	if opening := len(d.Rounds) == 1 && d.Setup.Pipeline.Nodes[d.Node].Action != ""; !opening {
		d.rewritePull()
		return
	}
	settings := d.Setup.Config.Pull
	if len(settings.Labels) > 0 {
		d.write("labels "+d.ID, write{Number: d.Pull.Number, Labels: settings.Labels})
	}
	for _, reviewer := range settings.Reviewers { // one by one, since a forge refuses them all for one that it does not know
		d.write("reviewer "+d.ID+"/"+reviewer, write{Number: d.Pull.Number, Reviewer: strings.TrimPrefix(reviewer, "@")})
	}
}

func (d *decision) rewritePull() {
	if d.Pull != nil {
		d.write("pull "+d.ID, write{Number: d.Pull.Number, PullBody: d.text("pull", nil)})
	}
}

func (d *decision) postChecks() {
	if d.Local() {
		return
	}
	checks, err := d.view().Checks()
	d.err = errors.Join(d.err, err)
	for _, check := range checks {
		d.write("check "+check.Key, write{Check: &check})
	}
}

// unowned decides what to say on an issue or pull request that has no run.
func unowned(forgeName string, ref forge.Ref, at setting) *decision {
	return &decision{Run: run.Run{Forge: forgeName, Repo: ref.Repo, Issue: ref.Number}, setting: at}
}
