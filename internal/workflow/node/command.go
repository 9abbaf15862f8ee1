package node

import (
	"context"
	"errors"
	"fmt"
	"path"

	"proofmill/internal/agent"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/sandbox"
	"proofmill/internal/workflow/render"
)

const outputFile = "output.json"

// command runs a command node. Only with writes does it change the work.
func (s *Session) command(ctx context.Context, node *pipeline.Node) (Outcome, error) {
	bench, err := s.workbench(ctx)
	if err != nil {
		return Outcome{}, err
	}
	workspace, err := bench.Open(ctx, s.r.Round().Work, true)
	if workspace != nil {
		defer func() { _ = workspace.Close() }() // what is left is swept at the next start
	}
	if failed, ok := errors.AsType[*testrun.SetupError](err); ok {
		return s.commandFailed(ctx, "could not start, because set-up failed", failed.Output)
	}
	if err != nil {
		return Outcome{}, err
	}
	env := append(s.variables(node), "PROOFMILL_OUTPUT="+path.Join(workspace.Box.Inside(sandbox.IO), outputFile))
	ended, err := workspace.Shell(ctx, testrun.Script{Run: node.Run, Env: env, Timeout: node.Timeout})
	if err != nil {
		return Outcome{}, err
	}
	s.trace.add(agent.EventLog, ended.Output)
	if ended.ExitCode != 0 || ended.Stopped != "" {
		how := fmt.Sprintf("exited with status %d", ended.ExitCode)
		if ended.Stopped != "" {
			how = "did not finish: " + ended.Stopped
		}
		return s.commandFailed(ctx, how, ended.Output)
	}
	if s.r.Outputs[s.r.Node], err = s.readOutputs(node, workspace); err != nil {
		return s.commandFailed(ctx, "did not give its outputs", err.Error())
	}
	s.step.Summary = firstLine(s.Redactor.String(ended.Output))
	if !node.Writer() {
		return Outcome{}, nil
	}
	return Outcome{}, s.keepWrites(ctx, node, workspace)
}

func (s *Session) readOutputs(node *pipeline.Node, workspace *testrun.Workspace) (map[string]any, error) {
	if len(node.Outputs) == 0 {
		return map[string]any{}, nil
	}
	schema, err := envelope.For("", node.Outputs)
	if err != nil {
		return nil, err
	}
	raw, err := workspace.Box.ReadFile(sandbox.IO, outputFile, envelope.MaxSize)
	if err != nil {
		return nil, errors.New("it must write one JSON object to $PROOFMILL_OUTPUT")
	}
	return schema.Check([]byte(s.Redactor.String(string(raw))))
}

func (s *Session) keepWrites(ctx context.Context, node *pipeline.Node, workspace *testrun.Workspace) error {
	tree, err := workspace.Snapshot(ctx)
	if err != nil {
		return err
	}
	if tree, err = s.hold(ctx, node, part{from: s.r.Round().Work, may: func(git.Change) bool { return true }}, tree); err != nil {
		return err
	}
	return s.setWork(ctx, tree)
}

func (s *Session) commandFailed(ctx context.Context, how, output string) (Outcome, error) {
	stop := &run.Stop{Reason: fmt.Sprintf("The command of the node `%s` %s.", s.r.Node, how), Output: output}
	tree, err := s.repo.Tree(ctx, s.r.Round().Work)
	if err != nil {
		return Outcome{}, err
	}
	message, err := render.Note("command-failed", map[string]string{"Reason": stop.Reason, "Command": s.node().Run, "Output": s.Redactor.String(output)})
	if err != nil {
		return Outcome{}, err
	}
	return s.repeatable(Outcome{Stop: stop}, tree, map[string]string{"": message})
}
