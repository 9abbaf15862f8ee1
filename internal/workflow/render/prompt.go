package render

import (
	"encoding/json"

	"proofmill/forge"
	"proofmill/internal/agent/envelope"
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
	TestCommand  string
	Writes       []string

	// LocalGuidance is the repository's guidance for the planned paths.
	LocalGuidance string

	Issue    int
	Question *Question
	// Setback is the failure that a new plan follows.
	Setback  *run.Stop
	Brief    brief.Brief
	Feedback []brief.Remark
	Request  string
	Hints    []string
	Research []envelope.Report
	Plan     *run.Plan

	TestFiles, HeldOut []string
	Proofs             []envelope.CriterionTests
	Diff               string
	// News is what happened since the role was last called.
	News []string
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
	all, err := json.Marshal([]any{task.Brief, task.Feedback, task.Request, task.Diff, task.Research, task.Question, task.Setback})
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
