package role

import (
	"context"
	"encoding/json"

	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/render"
)

// task is all that an agent would be given.
type task struct{ tree, digest string }

// taskOf counts a person's retry as something new.
func (s *Play) taskOf(ctx context.Context, node *pipeline.Node, role part) (t task, err error) {
	if t.tree, err = s.Dir.Repo.Tree(ctx, role.from); err != nil {
		return t, err
	}
	told, err := s.briefing(ctx, node, s.newsFor(node.Role))
	if err != nil {
		return t, err
	}
	// More words about the same work, the agent's own among them, are no new task.
	told.TesterSaid, told.BuilderSaid, told.Standing, told.Replies, told.LastReview, told.Verdict = "", "", nil, nil, nil, nil
	prompt, err := render.Prompt(told)
	given, _ := json.Marshal([]any{t.tree, prompt, s.Variables(node), s.Run.Endings}) // plain data
	t.digest = run.Digest(given)
	return t, err
}

// noteIdle remembers a task to which the agent's answer was to change nothing.
func (s *Play) noteIdle(t task, left string) {
	round := s.Run.Round()
	delete(round.Idle, s.Run.Node)
	if left != t.tree {
		return
	}
	if round.Idle == nil {
		round.Idle = map[string]string{}
	}
	round.Idle[s.Run.Node] = t.digest
}

// repeatAnswer stands in for a call that would tell the agent nothing new.
func (s *Play) repeatAnswer(ctx context.Context, node *pipeline.Node, role part, t task) (run.Outcome, error) {
	s.takeNews(node.Role)
	s.Record.Summary = "The " + node.Role + " was not called again, since it has seen all of this."
	return role.accept(ctx, s.Run.Outputs[s.Run.Node], t.tree)
}
