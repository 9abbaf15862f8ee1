// Package role holds the steps in which an agent plays a role.
//
// Nothing that an agent says counts as evidence, and only the changes that its role may make are kept.
package role

import (
	"context"
	"errors"

	"proofmill/internal/agent"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/config"
	"proofmill/internal/git"
	"proofmill/internal/operator"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/workflow/amend"
	"proofmill/internal/workflow/judging"
	"proofmill/internal/workflow/render"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workflow/survey"
	"proofmill/internal/workflow/workdir"
	"proofmill/internal/workspace"
)

// Play has an agent play the role of the current node.
type Play struct {
	*step.Visit
	Dir     *workdir.Dir
	Base    survey.Base
	Judge   judging.Judge
	Amender amend.Amender
	Store   *store.Store
	Agents  map[string]*agent.Agent
	Budget  operator.Budget

	// question is set while the agent answers a person's question.
	question *render.Question
}

// part is what sets one role apart.
type part struct {
	// from is the commit that the agent works on.
	from string
	// may says which changes are kept; nil keeps none.
	may    func(git.Change) bool
	check  func(ctx context.Context, fields map[string]any) error
	accept func(ctx context.Context, fields map[string]any, tree string) (run.Outcome, error)
}

func (s *Play) partFor(ctx context.Context, node *pipeline.Node) (part, error) {
	work := s.Run.Round().Work
	switch node.Role {
	case envelope.Planner:
		return part{from: work, check: s.checkPlan, accept: s.acceptPlan}, nil
	case envelope.Tester:
		return s.tester(ctx)
	case envelope.Builder:
		// What lies outside the plan is kept for the scope gate to refuse, or for a person to allow.
		return part{from: work, may: func(git.Change) bool { return true }, check: checkWork, accept: s.acceptWork}, nil
	case envelope.Documenter:
		may := func(c git.Change) bool { return s.Dir.Bench.Paths().IsDoc(c.Path) && s.Dir.InScope(c.Path) }
		return part{from: work, may: may, check: checkWork, accept: s.acceptWork}, nil
	case envelope.Reviewer:
		return part{from: s.reviewed(), accept: s.acceptReview}, nil
	}
	return part{from: work, check: s.checkReport, accept: s.acceptReport}, nil
}

// Do calls the agent, unless the role has no work.
func (s *Play) Do(ctx context.Context) (run.Outcome, error) {
	node := s.Node()
	if _, err := s.Dir.Workbench(ctx); err != nil {
		return nil, err
	}
	if why, err := s.whyNotNeeded(ctx, node.Role); why != "" || err != nil {
		s.skip(node.Role, why)
		return nil, err
	}
	role, err := s.partFor(ctx, node)
	if err != nil {
		return nil, err
	}
	task, err := s.taskOf(ctx, node, role)
	if err != nil {
		return nil, err
	}
	if s.Run.Round().Idle[s.Run.Node] == task.digest {
		return s.repeatAnswer(ctx, node, role, task)
	}
	fields, tree, outcome, err := s.perform(ctx, node, role)
	if err != nil || outcome != nil {
		return outcome, err
	}
	if tree, err = s.rollBack(ctx, node, role, tree); err != nil {
		return nil, err
	}
	if role.may != nil {
		if fields, err = s.Dir.HideSecrets(ctx, fields, tree); err != nil {
			return nil, err
		}
	}
	s.noteIdle(task, tree)
	s.Run.Outputs[s.Run.Node] = fields
	s.Record.Summary = step.FirstLine(pipeline.Text(fields["summary"]))
	return role.accept(ctx, fields, tree)
}

// perform has the agent work in a fresh checkout, and takes the tree that it leaves.
func (s *Play) perform(ctx context.Context, node *pipeline.Node, role part) (fields map[string]any, tree string, outcome run.Outcome, err error) {
	talk := &conversation{Play: s, node: node, check: role.check}
	if talk.agent, err = s.agentFor(node); err != nil {
		return nil, "", step.Misconfigured("The agent for this node is gone.", "The operator must add it again.", err), nil
	}
	if talk.schema, err = envelope.For(node.Role, node.Outputs); err != nil {
		return nil, "", nil, err
	}
	description := talk.agent.Describe()
	s.Record.Role, s.Record.Agent = node.Role, &description
	talk.workspace, err = s.Dir.Bench.Open(ctx, role.from, s.setsUp(node))
	if failed, ok := errors.AsType[*workspace.SetupError](err); ok {
		err = s.Note(node.Role, "setup-failed", failed.Output)
	}
	if talk.workspace != nil {
		defer func() { _ = talk.workspace.Close() }() // what is left is swept at the next start
	}
	if err != nil {
		return nil, "", nil, err
	}
	return talk.work(ctx, role)
}

// work tells an agent that its changes are too large while it still has its checkout.
func (c *conversation) work(ctx context.Context, role part) (fields map[string]any, tree string, outcome run.Outcome, err error) {
	for corrections := 0; ; corrections++ {
		fields, outcome, err = c.converse(ctx)
		if err != nil || outcome != nil {
			return nil, "", outcome, err
		}
		if tree, err = c.workspace.Snapshot(ctx); err != nil {
			return nil, "", step.GiveUp("The "+c.node.Role+" left files that git cannot take.", "", err.Error()), nil
		}
		if role.may == nil {
			return fields, tree, nil, nil
		}
		err = c.Dir.CheckSize(ctx, tree, func(change git.Change) bool { return role.keeps(c.node, change) })
		size, tooLarge := errors.AsType[*workdir.SizeError](err)
		switch {
		case !tooLarge && err == nil:
			tree, err = c.format(ctx, role, tree)
			return fields, tree, nil, err
		case !tooLarge:
			return nil, "", nil, err
		case corrections == maxCorrections:
			return nil, "", size.Failure(), nil
		}
		c.Journal.Add(agent.EventRefused, size.Error())
		if err := c.Note(c.node.Role, "too-large", size.Error()); err != nil {
			return nil, "", nil, err
		}
	}
}

func (p part) keeps(node *pipeline.Node, change git.Change) bool {
	return p.may != nil && p.may(change) && (len(node.Writes) == 0 || config.Matches(node.Writes, change.Path))
}

// rollBack undoes the changes that a role may not make, and tells the role which.
func (s *Play) rollBack(ctx context.Context, node *pipeline.Node, role part, tree string) (kept string, err error) {
	kept, s.Record.RolledBack, err = s.Dir.RollBack(ctx, role.from, tree, func(change git.Change) bool { return role.keeps(node, change) })
	if err != nil || len(s.Record.RolledBack) == 0 {
		return kept, err
	}
	return kept, s.Note(node.Role, "rolled-back", s.Record)
}
