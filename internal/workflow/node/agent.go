package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"proofmill/internal/agent"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/operator"
	"proofmill/internal/record/brief"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/render"
)

// maxCorrections is how often a malformed envelope goes back to its agent.
const maxCorrections = 2

// conversation is one agent node's calls, in one workspace.
type conversation struct {
	*Session
	node      *pipeline.Node
	workspace *testrun.Workspace
	agent     *agent.Agent
	schema    envelope.Schema
	// check finds what is wrong with an envelope that matches its schema.
	check func(ctx context.Context, fields map[string]any) error
}

func (s *Session) agentFor(node *pipeline.Node) (*agent.Agent, error) {
	if name := cmp.Or(s.r.OnlyAgent, node.Agent, s.r.Setup.Config.Roster[node.Role]); name != "" {
		if s.Agents[name] == nil {
			return nil, fmt.Errorf("the operator's config has no agent %q", name)
		}
		return s.Agents[name], nil
	}
	return cmp.Or(s.Agents[node.Role], s.Agents[operator.DefaultAgent]), nil
}

// converse returns a checked envelope, or else the outcome that ends the node.
func (c *conversation) converse(ctx context.Context) (map[string]any, Outcome, error) {
	call, err := c.firstCall(ctx)
	if err != nil {
		return nil, Outcome{}, err
	}
	task := call.Prompt
	for corrections := 0; ; corrections++ {
		reply, outcome, err := c.call(ctx, call)
		if err != nil || outcome.Stop != nil {
			return nil, outcome, err
		}
		fields, problem := c.read(ctx, reply.Envelope)
		if problem == nil {
			if len(reply.Session) > 0 {
				c.files[c.sessionFile()] = reply.Session
			}
			return fields, Outcome{}, nil
		}
		c.trace.add(agent.EventLog, "The envelope was refused: "+problem.Error())
		if corrections == maxCorrections {
			reason := fmt.Sprintf("The %s gave no usable envelope in %d tries.", c.node.Role, corrections+1)
			return nil, Outcome{Stop: &run.Stop{Reason: reason, Output: problem.Error()}}, nil
		}
		if call.FollowUp, err = render.Note("correction", problem.Error()); err != nil {
			return nil, Outcome{}, err
		}
		call.Prompt, call.Session = task+"\n\n"+call.FollowUp, reply.Session
	}
}

// sessionFile changes with the round and the plan, whose news an old session would lack.
func (c *conversation) sessionFile() string {
	return fmt.Sprintf("session/%s/%d/%d", c.r.Node, len(c.r.Rounds), len(c.r.Plans))
}

func (c *conversation) firstCall(ctx context.Context) (agent.Call, error) {
	role := c.node.Role
	news := slices.DeleteFunc(append(c.r.Notes[role], cmp.Or(c.r.Tell[role], c.r.Tell[""])), func(text string) bool { return text == "" })
	delete(c.r.Notes, role)
	c.r.Tell = nil
	call := agent.Call{Role: role, Env: slices.Concat(c.workspace.Env, []string{c.workspace.SearchPath()}, c.variables(c.node)), Services: c.workspace.Services}
	var err error
	if call.Schema, err = c.schema.JSON(); err != nil {
		return call, err
	}
	if call.Prompt, err = c.prompt(ctx, c.node, news); err != nil {
		return call, err
	}
	if len(news) > 0 && role != envelope.Planner && role != envelope.Reviewer {
		call.FollowUp = strings.Join(news, "\n\n")
		call.Session, err = c.Store.File(ctx, c.r.ID, c.sessionFile())
	}
	return call, ignoreMissing(err)
}

// values is what ${{ }} can name.
func (s *Session) values() pipeline.Outputs {
	values := maps.Clone(s.r.Outputs)
	values[pipeline.BriefNode] = map[string]any{"change": s.slug(), "title": s.r.Brief.Title}
	return values
}

// slug names the change in a way that is safe in a path or a branch.
func (s *Session) slug() string {
	name := []rune(brief.Slug(cmp.Or(s.r.Brief.Change, s.r.Brief.Title)))
	return cmp.Or(strings.TrimRight(string(name[:min(len(name), 40)]), "-"), "change")
}

func (s *Session) variables(node *pipeline.Node) (env []string) {
	for _, name := range slices.Sorted(maps.Keys(node.Env)) {
		env = append(env, name+"="+strings.ReplaceAll(s.values().Expand(node.Env[name]), "\x00", ""))
	}
	return env
}

func (c *conversation) read(ctx context.Context, raw []byte) (map[string]any, error) {
	c.trace.add(EventEnvelope, string(raw))
	fields, err := c.schema.Check([]byte(c.Redactor.String(string(raw))))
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

func (c *conversation) call(ctx context.Context, call agent.Call) (agent.Reply, Outcome, error) {
	left, err := c.allowance(ctx, c.node)
	if err != nil {
		return agent.Reply{}, Outcome{}, err
	}
	if what := left.exhausted(); what != "" {
		return agent.Reply{}, left.stop(what), nil
	}
	c.r.Calls[call.Role]++
	call.Attempt, c.step.Attempt = c.r.Calls[call.Role], c.r.Calls[call.Role]
	call.Limit = agent.Limit{Time: left.Time, Tokens: left.Tokens, USD: left.USD}
	var charged run.Spend
	call.Trace = func(event agent.Event) {
		c.trace.add(event.Kind, event.Text)
		// Charging as it happens keeps the count right through a crash.
		if cost := (run.Spend{Tokens: event.Usage.Tokens, USD: event.Usage.USD}); cost != (run.Spend{}) && c.Store.Charge(ctx, c.r, cost) == nil {
			charged = charged.Plus(cost)
		}
	}
	c.trace.add(EventPrompt, call.Prompt)
	started := time.Now()
	reply, runErr := c.agent.Run(ctx, c.workspace.Box, call)
	spent := run.Spend{Time: time.Since(started), Tokens: reply.Usage.Tokens, USD: reply.Usage.USD, Attempts: 1}
	if _, busy := errors.AsType[*agent.BusyError](runErr); busy {
		spent.Attempts, spent.Time = 0, 0
	}
	c.step.Spent = c.step.Spent.Plus(spent)
	c.r.Spent = left.used.Plus(spent)
	spent.Tokens, spent.USD = spent.Tokens-charged.Tokens, max(0, spent.USD-charged.USD)
	charge := func() (struct{}, error) { return struct{}{}, c.Store.Charge(context.WithoutCancel(ctx), c.r, spent) }
	if _, err := backoff.Retry(ctx, charge, backoff.WithBackOff(backoff.NewConstantBackOff(time.Second)), backoff.WithMaxElapsedTime(5*time.Minute)); err != nil {
		c.trace.add(agent.EventLog, "What this call used could not be recorded: "+err.Error())
	}
	outcome, err := explain(call.Role, runErr, left)
	return reply, outcome, err
}

func explain(role string, err error, left allowance) (Outcome, error) {
	if limit, ok := errors.AsType[*agent.LimitError](err); ok {
		outcome := left.stop(limit.What)
		outcome.Stop.Output = limit.Unpriced
		return outcome, nil
	}
	if exit, ok := errors.AsType[*agent.ExitError](err); ok {
		return Outcome{Stop: &run.Stop{Reason: fmt.Sprintf("The %s exited with status %d.", role, exit.Code), Output: exit.Output}}, nil
	}
	if refused, ok := errors.AsType[*agent.RefusedError](err); ok {
		return giveUp(fmt.Sprintf("The %s cannot work: %v.", role, refused.Cause),
			"The operator must mend that; `proofmill doctor` says how.", refused.Said), nil
	}
	return Outcome{}, err
}
