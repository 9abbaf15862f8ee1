package role

import (
	"context"
	"slices"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workflow/render"
)

const maxPromptDiff = 128 << 10

// prompt gives each role only what it may know. The tester's envelope names
// held-out tests, so no other role is shown any of it.
func (s *Play) prompt(ctx context.Context, node *pipeline.Node, news []string) (string, error) {
	round, setup := s.Run.Round(), s.Run.Setup
	task := render.Task{
		Role: node.Role, Method: setup.Pipeline.Prompts[node.PromptName()], Instructions: s.Values().Expand(node.Instructions),
		Brief: s.Run.Brief, Feedback: s.Run.Feedback, Setup: setup, Plan: s.Run.Plan(), TestCommand: s.Dir.Bench.TestCommand(),
		Request: round.Request, Hints: round.Hints, Writes: node.Writes, News: news, Issue: s.Run.Issue, Question: s.question,
	}
	if task.Plan != nil && task.Plan.Amendment != nil && s.question == nil {
		task.Plan = s.Run.Approved()
	}
	var err error
	if task.LocalGuidance, err = s.Base.LocalGuidance(ctx, task.Plan); err != nil {
		return "", err
	}
	for _, name := range setup.Pipeline.Order(setup.Pipeline.Start) {
		if fields := s.Run.Outputs[name]; setup.Pipeline.Nodes[name].Role == envelope.Scout && fields != nil && name != s.Run.Node {
			report, _ := envelope.As[envelope.Report](fields) // it was checked when it was given
			task.Research = append(task.Research, report)
		}
	}
	for _, entry := range round.TesterFiles {
		if entry.Blob != "" && (node.Role == envelope.Tester || !slices.Contains(round.HeldOut, entry.Path)) {
			task.TestFiles = append(task.TestFiles, entry.Path)
		}
	}
	if err := s.addForRole(ctx, &task); err != nil {
		return "", err
	}
	return render.Prompt(task)
}

func (s *Play) addForRole(ctx context.Context, task *render.Task) error {
	round := s.Run.Round()
	role := task.Role
	if task.Question != nil { // it is shown what a reviewer is, and given no work
		role, task.Request = envelope.Reviewer, ""
	}
	switch role {
	case envelope.Planner:
		task.Setback = s.Run.Setback
		kept, err := s.cachedReport(ctx)
		if kept != nil {
			task.Research = append(task.Research, *kept)
		}
		return err
	case envelope.Tester:
		task.Proofs, task.HeldOut = round.Proofs, round.HeldOut
	case envelope.Reviewer, envelope.Documenter:
		if round.Work != round.Base {
			diff, err := s.Dir.Repo.DiffStart(ctx, round.Base, round.Work, maxPromptDiff+1)
			task.Diff = usertext.Clip(diff, maxPromptDiff)
			return err
		}
	}
	return nil
}
