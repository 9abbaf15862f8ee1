package node

import (
	"context"
	"errors"
	"strings"

	"proofmill/internal/agent"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/config"
	"proofmill/internal/git"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/record/pipeline"
)

// part is what sets one role apart.
type part struct {
	// from is the commit that the agent works on.
	from string
	// may says which changes are kept; nil keeps none.
	may    func(git.Change) bool
	check  func(ctx context.Context, fields map[string]any) error
	accept func(ctx context.Context, fields map[string]any, tree string) (Outcome, error)
}

func (s *Session) partFor(ctx context.Context, node *pipeline.Node) (part, error) {
	work := s.r.Round().Work
	switch node.Role {
	case envelope.Planner:
		return part{from: work, check: s.checkPlan, accept: s.acceptPlan}, nil
	case envelope.Tester:
		return s.tester(ctx)
	case envelope.Builder:
		// What lies outside the plan is kept for the scope gate to refuse, or for a person to allow.
		return part{from: work, may: func(git.Change) bool { return true }, check: checkWork, accept: s.acceptWork}, nil
	case envelope.Documenter:
		may := func(c git.Change) bool { return s.bench.Paths().IsDoc(c.Path) && s.inScope(c.Path) }
		return part{from: work, may: may, check: checkWork, accept: s.acceptWork}, nil
	case envelope.Reviewer:
		return part{from: work, accept: s.acceptReview}, nil
	}
	return part{from: work, check: s.checkReport, accept: s.acceptReport}, nil
}

func (s *Session) inScope(path string) bool {
	return s.bench.InScope(s.r.Approved().Body.Writes, path)
}

// play runs an agent node.
func (s *Session) play(ctx context.Context, node *pipeline.Node) (Outcome, error) {
	if catches(node) {
		return s.catchFaults(ctx, node)
	}
	if node.Role == envelope.Tester && !s.needsTester() {
		s.step.Summary = "No criterion needs a new test."
		delete(s.r.Notes, envelope.Tester)
		return Outcome{}, nil
	}
	if _, err := s.workbench(ctx); err != nil {
		return Outcome{}, err
	}
	role, err := s.partFor(ctx, node)
	if err != nil {
		return Outcome{}, err
	}
	fields, tree, outcome, err := s.perform(ctx, node, role)
	if err != nil || outcome.Stop != nil {
		return outcome, err
	}
	if tree, err = s.hold(ctx, node, role, tree); err != nil {
		return Outcome{}, err
	}
	if role.may != nil {
		if fields, err = s.hideSecrets(ctx, fields, tree); err != nil {
			return Outcome{}, err
		}
	}
	s.r.Outputs[s.r.Node] = fields
	s.step.Summary = firstLine(pipeline.Text(fields["summary"]))
	return role.accept(ctx, fields, tree)
}

// perform has the agent work in a fresh checkout, and takes the tree that it leaves.
func (s *Session) perform(ctx context.Context, node *pipeline.Node, role part) (fields map[string]any, tree string, outcome Outcome, err error) {
	talk := &conversation{Session: s, node: node, check: role.check}
	if talk.agent, err = s.agentFor(node); err != nil {
		return nil, "", misconfigured("The agent for this node is gone.", "The operator must add it again.", err), nil
	}
	if talk.schema, err = envelope.For(node.Role, node.Outputs); err != nil {
		return nil, "", Outcome{}, err
	}
	description := talk.agent.Describe()
	s.step.Role, s.step.Agent = node.Role, &description
	talk.workspace, err = s.bench.Open(ctx, role.from, node.Writer())
	if failed, ok := errors.AsType[*testrun.SetupError](err); ok {
		err = s.note(node.Role, "setup-failed", failed.Output)
	}
	if talk.workspace != nil {
		defer func() { _ = talk.workspace.Close() }() // what is left is swept at the next start
	}
	if err != nil {
		return nil, "", Outcome{}, err
	}
	return talk.work(ctx, role)
}

// work tells an agent that left too much while it still has its checkout.
func (c *conversation) work(ctx context.Context, role part) (fields map[string]any, tree string, outcome Outcome, err error) {
	for corrections := 0; ; corrections++ {
		fields, outcome, err = c.converse(ctx)
		if err != nil || outcome.Stop != nil {
			return nil, "", outcome, err
		}
		if tree, err = c.workspace.Snapshot(ctx); err != nil {
			return nil, "", giveUp("The "+c.node.Role+" left files that git cannot take.", "", err.Error()), nil
		}
		if role.may == nil {
			return fields, tree, Outcome{}, nil
		}
		err = c.checkSize(ctx, tree, func(change git.Change) bool { return role.keeps(c.node, change) })
		size, tooLarge := errors.AsType[*sizeError](err)
		switch {
		case !tooLarge && err == nil:
			tree, err = c.format(ctx, role, tree)
			return fields, tree, Outcome{}, err
		case !tooLarge:
			return nil, "", Outcome{}, err
		case corrections == maxCorrections:
			return nil, "", size.outcome(), nil
		}
		c.trace.add(agent.EventRefused, size.text)
		if err := c.note(c.node.Role, "too-large", size.text); err != nil {
			return nil, "", Outcome{}, err
		}
	}
}

func (p part) keeps(node *pipeline.Node, change git.Change) bool {
	return p.may != nil && p.may(change) && (len(node.Writes) == 0 || config.Matches(node.Writes, change.Path))
}

// hold rolls back the changes that a role may not make, and names them to it.
func (s *Session) hold(ctx context.Context, node *pipeline.Node, role part, tree string) (string, error) {
	from, err := s.repo.Tree(ctx, role.from)
	if err != nil {
		return "", err
	}
	changes, err := s.repo.Changes(ctx, from, tree)
	if err != nil {
		return "", err
	}
	var undo []git.Entry
	for _, change := range changes {
		if !role.keeps(node, change) {
			undo = append(undo, change.Old)
			s.step.RolledBack = append(s.step.RolledBack, change.Path)
		}
	}
	if len(undo) == 0 {
		return tree, nil
	}
	s.step.RolledBack = s.step.RolledBack[:min(len(undo), 100)]
	s.trace.add(agent.EventRefused, "Rolled back: "+strings.Join(s.step.RolledBack, ", "))
	if node.Role != "" {
		if err := s.note(node.Role, "rolled-back", s.step); err != nil {
			return "", err
		}
	}
	return s.repo.Edit(ctx, tree, undo)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line)
}
