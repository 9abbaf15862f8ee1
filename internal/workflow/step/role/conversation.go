package role

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"proofmill/internal/agent"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/operator"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workflow/journal"
	"proofmill/internal/workflow/render"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workflow/toolbox"
	"proofmill/internal/workspace"
)

// maxCorrections is how often a malformed envelope goes back to its agent.
const maxCorrections = 2

// conversation is one agent node's calls, in one workspace.
type conversation struct {
	*Play
	node      *pipeline.Node
	workspace *workspace.Workspace
	agent     *agent.Agent
	schema    envelope.Schema
	// check finds what is wrong with an envelope that matches its schema.
	check func(ctx context.Context, fields map[string]any) error
}

func (s *Play) agentFor(node *pipeline.Node) (*agent.Agent, error) {
	if name := cmp.Or(s.Run.OnlyAgent, node.Agent, s.Run.Setup.Config.Roster[node.Role]); name != "" {
		if s.Agents[name] == nil {
			return nil, fmt.Errorf("the operator's config has no agent %q", name)
		}
		return s.Agents[name], nil
	}
	return cmp.Or(s.Agents[node.Role], s.Agents[operator.DefaultAgent]), nil
}

// converse returns a checked envelope, or else the outcome that ends the node.
func (c *conversation) converse(ctx context.Context) (map[string]any, run.Outcome, error) {
	call, err := c.firstCall(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer c.toolbox().AnswerQuestions(ctx, c.workspace)()
	return c.exchange(ctx, call)
}

// exchange makes a call, and sends back each envelope that is refused.
func (c *conversation) exchange(ctx context.Context, call agent.Call) (map[string]any, run.Outcome, error) {
	task := call.Prompt
	for corrections := 0; ; corrections++ {
		reply, outcome, err := c.call(ctx, call)
		if err != nil || outcome != nil {
			return nil, outcome, err
		}
		fields, problem := c.read(ctx, reply.Envelope)
		if problem == nil {
			if len(reply.Session) > 0 {
				c.Files[c.sessionFile()] = reply.Session
			}
			return fields, nil, nil
		}
		c.Journal.Add(agent.EventLog, "The envelope was refused: "+problem.Error())
		if corrections == maxCorrections {
			reason := fmt.Sprintf("The %s gave no usable envelope in %d tries.", c.node.Role, corrections+1)
			return nil, &run.Failure{Stop: run.Stop{Reason: reason, Output: problem.Error()}}, nil
		}
		if call.FollowUp, err = render.Note("correction", problem.Error()); err != nil {
			return nil, nil, err
		}
		call.Prompt, call.Session = task+"\n\n"+call.FollowUp, reply.Session
	}
}

// sessionFile changes with the round and the plan, whose news an old session would lack.
func (c *conversation) sessionFile() string {
	return fmt.Sprintf("session/%s/%d/%d", c.Run.Node, len(c.Run.Rounds), len(c.Run.Plans))
}

// newsFor is what happened since a role was last called.
func (s *Play) newsFor(role string) []string {
	news := append(slices.Clone(s.Run.Notes[role]), cmp.Or(s.Run.Tell[role], s.Run.Tell[""]))
	return slices.DeleteFunc(news, func(text string) bool { return text == "" })
}

func (s *Play) takeNews(role string) []string {
	news := s.newsFor(role)
	delete(s.Run.Notes, role)
	s.Run.Tell = nil
	return news
}

func (c *conversation) firstCall(ctx context.Context) (agent.Call, error) {
	role := c.node.Role
	news := c.takeNews(role)
	call := agent.Call{Role: role, Services: c.workspace.Services}
	env, err := c.toolbox().Equip(c.workspace)
	if err != nil {
		return call, err
	}
	call.Env = slices.Concat(env, c.Variables(c.node))
	if call.Schema, err = c.schema.JSON(); err != nil {
		return call, err
	}
	if call.Prompt, err = c.wholePrompt(ctx, news, env); err != nil {
		return call, err
	}
	if len(news) > 0 && role != envelope.Planner && role != envelope.Reviewer {
		call.FollowUp = strings.Join(news, "\n\n")
		call.Session, err = c.Store.File(ctx, c.Run.ID, c.sessionFile())
	}
	return call, store.IgnoreNotFound(err)
}

// wholePrompt adds to the task what does not make it a new one: what cannot work in this checkout, and why the role is called again.
func (c *conversation) wholePrompt(ctx context.Context, news, env []string) (string, error) {
	task, err := c.briefing(ctx, c.node, news)
	if err != nil {
		return "", err
	}
	if len(news) == 0 {
		if task.Again, err = c.whyAgain(ctx, c.node.Role); err != nil {
			return "", err
		}
	}
	unusable, err := toolbox.UnusableIn(ctx, task.Setup.Guidance+"\n\n"+task.LocalGuidance, c.workspace, env)
	if err != nil {
		return "", err
	}
	for _, command := range unusable {
		task.Tools.Unusable = append(task.Tools.Unusable, render.Unusable(command))
	}
	return render.Prompt(task)
}

func (c *conversation) read(ctx context.Context, raw []byte) (map[string]any, error) {
	c.Journal.Add(journal.EventEnvelope, string(raw))
	fields, err := c.schema.Check([]byte(c.Journal.Redact(string(raw))))
	if err != nil {
		return nil, err
	}
	for _, field := range c.node.Require {
		if !pipeline.Filled(fields[field]) && !pipeline.Filled(fields["questions"]) && !pipeline.Filled(fields["no_change"]) {
			return nil, fmt.Errorf("this pipeline needs %q filled in", field)
		}
	}
	if c.check != nil {
		err = c.check(ctx, fields)
	}
	return fields, err
}

func (c *conversation) call(ctx context.Context, call agent.Call) (agent.Reply, run.Outcome, error) {
	left, err := c.allowance(ctx, c.node)
	if err != nil {
		return agent.Reply{}, nil, err
	}
	if what := left.exhausted(); what != "" {
		return agent.Reply{}, left.stop(what), nil
	}
	c.Run.Calls[call.Role]++
	call.Attempt, c.Record.Attempt = c.Run.Calls[call.Role], c.Run.Calls[call.Role]
	call.Limit = agent.Limit{Time: left.Time, Tokens: left.Tokens, USD: left.USD}
	var charged run.Spend
	call.Trace = func(event agent.Event) {
		c.Journal.Add(event.Kind, event.Text)
		// Charging as it happens keeps the count right through a crash.
		model, cost := usertext.Clip(c.Journal.Redact(event.Usage.Model), 100), run.Spend{Tokens: event.Usage.Tokens, USD: event.Usage.USD}
		c.Record.NoteCall(model, cost.USD)
		if cost != (run.Spend{}) && c.Store.ChargeCall(ctx, c.Run, model, cost) == nil {
			charged = charged.Plus(cost)
		}
	}
	c.Journal.Add(journal.EventPrompt, call.Prompt)
	started := time.Now()
	reply, runErr := c.agent.Run(ctx, c.workspace.Box, call)
	spent := run.Spend{Time: time.Since(started), Tokens: reply.Usage.Tokens, USD: reply.Usage.USD, Attempts: 1}
	if _, busy := errors.AsType[*agent.BusyError](runErr); busy {
		spent.Attempts, spent.Time = 0, 0
	}
	c.Record.Spent = c.Record.Spent.Plus(spent)
	c.Run.Spent = left.used.Plus(spent)
	spent.Tokens, spent.USD = spent.Tokens-charged.Tokens, max(0, spent.USD-charged.USD)
	charge := func() (struct{}, error) { return struct{}{}, c.Store.Charge(context.WithoutCancel(ctx), c.Run, spent) }
	if _, err := backoff.Retry(ctx, charge, backoff.WithBackOff(backoff.NewConstantBackOff(time.Second)), backoff.WithMaxElapsedTime(5*time.Minute)); err != nil {
		c.Journal.Add(agent.EventLog, "What this call used could not be recorded: "+err.Error())
	}
	outcome, err := explain(call.Role, runErr, left)
	return reply, outcome, err
}

func explain(role string, err error, left allowance) (run.Outcome, error) {
	if limit, ok := errors.AsType[*agent.LimitError](err); ok {
		outcome := left.stop(limit.What)
		outcome.Stop.Output = limit.Unpriced
		return outcome, nil
	}
	if exit, ok := errors.AsType[*agent.ExitError](err); ok {
		return &run.Failure{Stop: run.Stop{Reason: fmt.Sprintf("The %s exited with status %d.", role, exit.Code), Output: exit.Output}}, nil
	}
	if refused, ok := errors.AsType[*agent.RefusedError](err); ok {
		return step.GiveUp(fmt.Sprintf("The %s cannot work: %v.", role, refused.Cause),
			"The operator must mend that; `proofmill doctor` says how.", refused.Said), nil
	}
	return nil, err
}
