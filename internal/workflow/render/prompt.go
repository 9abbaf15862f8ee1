package render

import (
	"encoding/json"
	"fmt"
	"strings"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/record/brief"
	"proofmill/internal/record/run"
	"proofmill/internal/text/usertext"
)

// Task is all that one agent is told.
type Task struct {
	Role string
	// Method is the role's prompt, and Instructions are the node's own.
	Method, Instructions string
	Setup                *run.Setup
	TestCommand          string
	Writes               []string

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

// Prompt writes an agent's prompt.
func Prompt(task Task) (string, error) {
	// The tag that fences data off depends on that data, so the data cannot hold it.
	all, err := json.Marshal([]any{task.Brief, task.Feedback, task.Request, task.Diff, task.Research})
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

// Title is the title of a run's pull request.
func Title(r run.Run) string { return subject(r.Approved().Body.Summary, 200) }

func subject(text string, limit int) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return usertext.Clip(strings.TrimSuffix(plainLine(line), "."), limit)
}

// CommitMessage describes the round's change, and names who approved it.
func CommitMessage(r run.Run) (string, error) {
	round := r.Round()
	title, body := r.Approved().Body.Summary, round.Summary
	switch {
	case round.Replaces != "": // it holds the whole change again
	case round.Cause == run.Conflict:
		title = fmt.Sprintf("Merge %s into %s", r.Setup.BaseBranch, r.Branch)
	case round.Cause != "" && body != "":
		title = body
	}
	if _, rest, _ := strings.Cut(strings.TrimSpace(body), "\n"); subject(body, 1000) == subject(title, 1000) && len(subject(title, 1000)) <= 100 {
		body = rest
	}
	return whole(comments, "commit", map[string]any{"Run": r, "Subject": subject(title, 100), "Body": usertext.Clip(strings.TrimSpace(body), 8<<10)})
}
