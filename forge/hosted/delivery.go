package hosted

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proofmill/forge"
	"proofmill/internal/workflow/command"
)

var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Read hands a payload to the reader of its event. If the event has no reader, the payload is only validated.
func Read[D any](reader func(*D) []forge.Event, payload []byte) ([]forge.Event, error) {
	if reader == nil {
		return nil, decode(payload, &struct{}{})
	}
	var delivery D
	if err := decode(payload, &delivery); err != nil {
		return nil, err
	}
	return reader(&delivery), nil
}

// decode is faster than encoding/json at skipping unused fields, which most fields are.
func decode(payload []byte, into any) error {
	if !bytes.HasPrefix(bytes.TrimSpace(payload), []byte("{")) {
		return errors.New("the payload is not a JSON object")
	}
	return json.Unmarshal(payload, into, lenient)
}

// Person is an account as forges describe it.
type Person struct {
	ID    int64  `json:"id"`
	Login string `json:"login"`
	Type  string `json:"type"`
}

// User gives the zero User for a deleted account. Gitea's own actors have negative ids.
func (p Person) User() forge.User {
	if p.Login == "" || strings.EqualFold(p.Login, "ghost") {
		return forge.User{}
	}
	return forge.User{ID: p.ID, Login: p.Login, Bot: p.Type == "Bot" || p.ID < 0 || strings.HasSuffix(p.Login, "[bot]")}
}

// Label is a label in a payload.
type Label struct {
	Name string `json:"name"`
}

// Ours reports whether the label starts a run.
func (l Label) Ours() bool { return OurLabel(l.Name) }

// OurLabel reports whether a label of this name starts a run.
func OurLabel(name string) bool {
	_, ours := forge.ParseLabel(name)
	return ours
}

// OurCheck reports whether a check of this name is one that the bot reports.
func OurCheck(name string) bool { return strings.HasPrefix(name, forge.CheckPrefix) }

// Delivery holds the fields that the payloads of GitHub and Gitea share.
type Delivery struct {
	Action       string `json:"action"`
	Ref          string `json:"ref"`
	Sender       Person `json:"sender"`
	Installation struct {
		ID int64 `json:"id"`
	} `json:"installation"`
	Repository struct {
		ID       int64  `json:"id"`
		FullName string `json:"full_name"`
	} `json:"repository"`
	Issue struct {
		Number int       `json:"number"`
		Labels []Label   `json:"labels"`
		Pull   *struct{} `json:"pull_request"`
	} `json:"issue"`
	Comment struct {
		ID   int64  `json:"id"`
		User Person `json:"user"`
		Body string `json:"body"`
		URL  string `json:"html_url"`
		// Created is text, so that an unknown date format loses no comment.
		Created string `json:"created_at"`
	} `json:"comment"`
	Pull struct {
		Number int `json:"number"`
		Head   struct {
			Ref  string `json:"ref"`
			SHA  string `json:"sha"`
			Repo struct {
				ID int64 `json:"id"`
			} `json:"repo"`
		} `json:"head"`
	} `json:"pull_request"`
}

// Is reports whether the delivery's action is one of these.
func (d *Delivery) Is(actions ...string) bool { return slices.Contains(actions, d.Action) }

// Repo is the repository that the delivery is about.
func (d *Delivery) Repo() forge.Repo {
	return forge.Repo{ID: d.Repository.ID, Name: d.Repository.FullName, Installation: d.Installation.ID}
}

// Hint returns the delivery's event, or no event if the condition is false or the delivery names no repository.
func (d *Delivery) Hint(holds bool, event forge.Event) []forge.Event {
	if !holds || d.Repository.ID == 0 {
		return nil
	}
	event.Repo = d.Repo()
	if event.Comment == nil {
		event.Actor = d.Sender.User()
	}
	return []forge.Event{event}
}

// Labelled reports whether the delivery's issue carries our label.
func (d *Delivery) Labelled() bool { return slices.ContainsFunc(d.Issue.Labels, Label.Ours) }

// IssueChanged is the event about the delivery's issue, if that concerns us.
func (d *Delivery) IssueChanged(concerns bool) []forge.Event {
	return d.Hint(concerns && d.Issue.Number > 0 && d.Issue.Pull == nil, forge.Event{Kind: forge.IssueChanged, Number: d.Issue.Number})
}

// Commented is the event for a new comment that may be a command, a question or an answer.
func (d *Delivery) Commented() []forge.Event {
	comment := forge.Comment{ID: d.Comment.ID, Author: d.Comment.User.User(), Body: d.Comment.Body, URL: d.Comment.URL}
	comment.Created, _ = time.Parse(time.RFC3339, d.Comment.Created)
	expected := d.Labelled()
	if d.Issue.Pull != nil {
		expected = asks(comment.Body)
	}
	if d.Action != "created" || d.Issue.Number <= 0 || !worthReading(comment, expected) {
		return nil
	}
	return d.Hint(true, commented(d.Issue.Number, comment))
}

// OnPull completes an event about the delivery's pull request, if that is from a branch of ours and not a fork's.
func (d *Delivery) OnPull(concerns bool, event forge.Event) []forge.Event {
	head := d.Pull.Head
	event.Number, event.Head = d.Pull.Number, head.SHA
	fork := head.Repo.ID != 0 && head.Repo.ID != d.Repository.ID
	return d.Hint(concerns && d.Pull.Number > 0 && !fork && forge.IsRunBranch(head.Ref), event)
}

// Remarked is the event for words in a review: any on a pull request of ours, and a command on anybody's.
func (d *Delivery) Remarked(concerns bool, words string) []forge.Event {
	if concerns && d.Pull.Number > 0 && hasCommand(words) {
		return d.Hint(true, forge.Event{Kind: forge.Remarked, Number: d.Pull.Number})
	}
	return d.OnPull(concerns, forge.Event{Kind: forge.Remarked})
}

// PullChanged is the event about anybody's pull request, if the delivery concerns us.
func (d *Delivery) PullChanged(concerns bool) []forge.Event {
	return d.Hint(concerns && d.Pull.Number > 0, forge.Event{Kind: forge.PullChanged, Number: d.Pull.Number, Head: d.Pull.Head.SHA})
}

// ApprovalsChanged is the event for a review that may give or take back the sign-off of anybody's pull request.
// It names no head, since a review does not announce one.
func (d *Delivery) ApprovalsChanged(concerns bool) []forge.Event {
	return d.Hint(concerns && d.Pull.Number > 0, forge.Event{Kind: forge.PullChanged, Number: d.Pull.Number})
}

func worthReading(comment forge.Comment, expected bool) bool {
	if comment.Author.Login == "" || comment.Author.Bot || strings.HasPrefix(comment.Body, forge.MarkerPrefix) {
		return false
	}
	return expected || hasCommand(comment.Body)
}

// hasCommand spares most comments the Markdown parser.
func hasCommand(body string) bool {
	return strings.ContainsAny(body, `/\@`) && len(command.AnyBot.Parse(body)) > 0
}

func asks(body string) bool {
	return strings.ContainsAny(body, command.QuestionMarks) && command.AnyBot.IsQuestion(body)
}

// Pushed is the event for a push to a branch that pull requests may be bound for.
// Reconciling finds the pull requests bound for a run's own branch.
func (d *Delivery) Pushed() []forge.Event {
	branch, isBranch := strings.CutPrefix(d.Ref, "refs/heads/")
	return d.Hint(isBranch && !forge.IsRunBranch(branch), forge.Event{Kind: forge.BaseMoved, Branch: branch})
}

func commented(number int, comment forge.Comment) forge.Event {
	return forge.Event{Kind: forge.Commented, Key: fmt.Sprint("comment:", comment.ID), Number: number, Actor: comment.Author, Comment: &comment}
}

// Reviewed is the event for a review that requests changes.
func Reviewed(id int64) forge.Event {
	return forge.Event{Kind: forge.Reviewed, Key: fmt.Sprint("review:", id), ReviewID: id}
}

// CIFailed is the event for a failed check. A check that is run again and fails again is no news.
func CIFailed(repo forge.Repo, head, name string) forge.Event {
	return forge.Event{Kind: forge.CIFailed, Key: fmt.Sprintf("ci:%d:%s:%s", repo.ID, head, name), Head: head}
}
