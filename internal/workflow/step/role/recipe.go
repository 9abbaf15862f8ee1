package role

import (
	"context"
	"errors"
	"strings"

	"proofmill/internal/agent"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/config"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/sandbox"
	"proofmill/internal/text/markdown"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workflow/render"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workspace"
)

// RecipeScout has an agent find out how a base is set up and tested, when nothing else has worked.
type RecipeScout struct{ *Play }

// Propose implements survey.Proposer. A recipe that worked is tried first by later runs, until the one that failed changes.
func (s RecipeScout) Propose(ctx context.Context, problem *testrun.Problem) (whyNone string, err error) {
	node := &pipeline.Node{Role: envelope.Scout}
	scout, _ := s.agentFor(node) // a roster that names no agent has stopped the run before
	if scout == nil {
		return "", nil
	}
	results := s.Dir.Bench.Store
	key, err := workspace.Digest("proposed recipe", problem.Config)
	if err != nil {
		return "", err
	}
	kept, err := results.Result(ctx, key)
	if err != nil {
		return "", err
	}
	if len(kept) > 0 {
		if refusal, err := s.try(ctx, string(kept)); refusal == nil || err != nil {
			return "", err
		}
	}
	whyNone, err = s.ask(ctx, &conversation{Play: s.Play, node: node, agent: scout}, problem)
	if err != nil || s.Run.Setup.Proposed == nil {
		return whyNone, err
	}
	return "", results.CacheResult(ctx, key, []byte(s.Run.Setup.Proposed.YAML()))
}

// ask sends a recipe that fails back to its agent, as it would a malformed envelope.
func (s RecipeScout) ask(ctx context.Context, talk *conversation, problem *testrun.Problem) (whyNone string, err error) {
	call, err := s.open(ctx, talk, problem)
	if err != nil {
		return "", err
	}
	defer func() { _ = talk.workspace.Close() }() // what is left is swept at the next start
	var internal error
	talk.check = func(ctx context.Context, fields map[string]any) (refusal error) {
		if text := pipeline.Text(fields["config"]); strings.TrimSpace(text) != "" {
			refusal, internal = s.try(ctx, text)
		}
		return refusal
	}
	fields, outcome, err := talk.exchange(ctx, call)
	if failure, failed := outcome.(*run.Failure); failed {
		return "An agent found no recipe that works. " + failure.Stop.Reason, nil
	}
	said := usertext.Clip(step.FirstLine(pipeline.Text(fields["summary"])), 300)
	return "An agent found no recipe that works, and says " + markdown.Code(said) + ".", errors.Join(err, internal)
}

// open gives the conversation a checkout of the base with nothing installed, and returns its first call.
func (s RecipeScout) open(ctx context.Context, talk *conversation, problem *testrun.Problem) (call agent.Call, err error) {
	description := talk.agent.Describe()
	s.Record.Role, s.Record.Agent = envelope.Scout, &description
	call = agent.Call{Role: envelope.Scout, Network: sandbox.Setup}
	if talk.schema, err = envelope.ForRecipe(); err != nil {
		return call, err
	}
	if call.Schema, err = talk.schema.JSON(); err != nil {
		return call, err
	}
	if call.Prompt, err = render.RecipePrompt(s.setback(problem)); err != nil {
		return call, err
	}
	if talk.workspace, err = s.Dir.Bench.OpenBare(ctx, s.Run.Round().Base); err != nil {
		return call, err
	}
	call.Env = append([]string{talk.workspace.SearchPath()}, talk.workspace.Env...)
	return call, nil
}

func (s RecipeScout) setback(problem *testrun.Problem) render.Setback {
	return render.Setback{Cause: problem.Cause, Output: s.Journal.Redact(problem.Output), Config: problem.Config}
}

// try runs a recipe on the base, and makes it the run's if tests pass one by one. A refusal is in words for the recipe's author.
func (s RecipeScout) try(ctx context.Context, text string) (refusal, err error) {
	proposal, refusal := config.ParseProposal([]byte(text))
	if refusal != nil {
		return refusal, nil
	}
	without := s.Dir.Bench
	s.Run.Setup.Proposed, s.Dir.Bench = proposal, nil
	defer func() {
		if refusal != nil || err != nil {
			s.Run.Setup.Proposed, s.Dir.Bench = nil, without
		}
	}()
	bench, err := s.Dir.Workbench(ctx)
	if err != nil {
		return nil, err
	}
	base, err := bench.Baseline(ctx)
	if err != nil {
		return nil, err
	}
	problem := base.Problem
	if problem == nil && (base.Opaque() || base.Count(testresult.Passed) == 0) {
		problem = &testrun.Problem{Cause: "No single test was seen to pass; have the suite write a JUnit report."}
	}
	if problem == nil {
		return nil, nil
	}
	said, err := render.Note("recipe-failed", s.setback(problem))
	return errors.New(said), err
}
