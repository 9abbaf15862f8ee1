// Package script is the step that runs a pipeline's own command in the sandbox.
package script

import (
	"context"
	"errors"
	"fmt"
	"path"

	"proofmill/internal/agent"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/config"
	"proofmill/internal/git"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/sandbox"
	"proofmill/internal/workflow/render"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workflow/workdir"
	"proofmill/internal/workspace"
)

// Command runs a node's shell command.
type Command struct {
	*step.Visit
	Dir *workdir.Dir
}

const outputFile = "output.json"

// Do runs a command node. Only with writes does it change the work.
func (s Command) Do(ctx context.Context) (run.Outcome, error) {
	node := s.Node()
	bench, err := s.Dir.Workbench(ctx)
	if err != nil {
		return nil, err
	}
	ws, err := bench.Open(ctx, s.Run.Round().Work, true)
	if ws != nil {
		defer func() { _ = ws.Close() }() // what is left is swept at the next start
	}
	if failed, ok := errors.AsType[*workspace.SetupError](err); ok {
		return s.commandFailed(ctx, "could not start, because set-up failed", failed.Output)
	}
	if err != nil {
		return nil, err
	}
	env := append(s.Variables(node), "PROOFMILL_OUTPUT="+path.Join(ws.Box.Inside(sandbox.IO), outputFile))
	ended, err := ws.Shell(ctx, workspace.Script{Run: node.Run, Env: env, Timeout: node.Timeout})
	if err != nil {
		return nil, err
	}
	s.Journal.Add(agent.EventLog, ended.Output)
	if ended.ExitCode != 0 || ended.Stopped != "" {
		how := fmt.Sprintf("exited with status %d", ended.ExitCode)
		if ended.Stopped != "" {
			how = "did not finish: " + ended.Stopped
		}
		return s.commandFailed(ctx, how, ended.Output)
	}
	if s.Run.Outputs[s.Run.Node], err = s.readOutputs(node, ws); err != nil {
		return s.commandFailed(ctx, "did not give its outputs", err.Error())
	}
	s.Record.Summary = step.FirstLine(s.Journal.Redact(ended.Output))
	if !node.Writer() {
		return nil, nil
	}
	return nil, s.keepWrites(ctx, node, ws)
}

func (s Command) readOutputs(node *pipeline.Node, ws *workspace.Workspace) (map[string]any, error) {
	if len(node.Outputs) == 0 {
		return map[string]any{}, nil
	}
	schema, err := envelope.For("", node.Outputs)
	if err != nil {
		return nil, err
	}
	raw, err := ws.Box.ReadFile(sandbox.IO, outputFile, envelope.MaxSize)
	if err != nil {
		return nil, errors.New("it must write one JSON object to $PROOFMILL_OUTPUT")
	}
	return schema.Check([]byte(s.Journal.Redact(string(raw))))
}

func (s Command) keepWrites(ctx context.Context, node *pipeline.Node, ws *workspace.Workspace) error {
	tree, err := ws.Snapshot(ctx)
	if err != nil {
		return err
	}
	allowed := func(change git.Change) bool { return config.Matches(node.Writes, change.Path) }
	if tree, s.Record.RolledBack, err = s.Dir.RollBack(ctx, s.Run.Round().Work, tree, allowed); err != nil {
		return err
	}
	return s.Dir.SetWork(ctx, tree)
}

func (s Command) commandFailed(ctx context.Context, how, output string) (run.Outcome, error) {
	stop := run.Stop{Reason: fmt.Sprintf("The command of the node `%s` %s.", s.Run.Node, how), Output: output}
	tree, err := s.Dir.Repo.Tree(ctx, s.Run.Round().Work)
	if err != nil {
		return nil, err
	}
	message, err := render.Note("command-failed", map[string]string{"Reason": stop.Reason, "Command": s.Node().Run, "Output": s.Journal.Redact(output)})
	if err != nil {
		return nil, err
	}
	return s.CountRepeatedFailure(&run.Failure{Stop: stop}, tree, map[string]string{"": message}), nil
}
