package render

import (
	"encoding/json"

	"proofmill/forge"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge"
	"proofmill/internal/record/brief"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/convention"
)

// Task is all that one agent is told.
type Task struct {
	Role string
	// Method is the role's prompt.
	Method string
	// Instructions are the node's own.
	Instructions string
	Setup        *run.Setup
	Tools        Tools
	Writes       []string

	// LocalGuidance is the repository's guidance for the planned paths.
	LocalGuidance string

	Issue    int
	Question *Question
	// Setback is the failure that a new plan follows.
	Setback *run.Stop
	// Replanned says why the last plan no longer fits the base.
	Replanned string
	Brief     brief.Brief
	Feedback  []brief.Remark
	Request   string
	Hints     []string
	Research  []envelope.Report
	Plan      *run.Plan

	TestFiles, HeldOut []string
	Proofs             []envelope.CriterionTests
	Diff               string
	// Base and Published are set in a follow-up: the commits before the change, and before this round.
	Base, Published string

	TesterSaid, BuilderSaid string
	Standing                []run.Note
	Replies                 []envelope.Reply
	Verdict                 *judge.Verdict
	LastReview              *envelope.Review

	// News is what happened since the role was last called.
	News []string
	// Again says why the role is called again, where there is no news.
	Again string
}

// Tools are the commands that work in an agent's sandbox, and those of the repository's guide that do not.
type Tools struct {
	Tests []string
	// Registries are the arguments that proofmill-versions takes.
	Registries []string
	AppURL     string
	Unusable   []Unusable
}

// Unusable is a command with the reason why it cannot work.
type Unusable struct{ Command, Why string }

// Again is the step after which a role is called again.
type Again struct {
	run.Step
	// Own is set if that was the role's last turn.
	Own bool
}

// Amended is what a role is told of its amendment.
type Amended struct {
	*run.Amendment
	RolledBack []string
}

// Question is a thread's earlier comments, followed by the person's question.
type Question struct {
	Talk   []brief.Remark
	Thread forge.Thread
}

// Headings lists the headings of the pull request's template that the builder is to fill in.
func (t Task) Headings() (titles []string) {
	for _, section := range convention.Sections(t.Setup.PullTemplate) {
		if section.AsksBuilder() {
			titles = append(titles, section.Title)
		}
	}
	return titles
}

// Prompt writes an agent's prompt.
func Prompt(task Task) (string, error) {
	// The tag that fences data off is derived from that data, so the data cannot contain the tag.
	all, err := json.Marshal([]any{
		task.Brief, task.Feedback, task.Request, task.Diff, task.Research, task.Question, task.Setback,
		task.TesterSaid, task.BuilderSaid, task.Standing, task.Replies, task.Verdict, task.LastReview,
	})
	if err != nil {
		return "", err
	}
	return whole(prompts, "frame", struct {
		Task
		Tag string
	}{task, "data-" + run.Digest(all)[:12]})
}

// Note writes one message for an agent.
func Note(name string, data any) (string, error) { return whole(prompts, name, data) }
