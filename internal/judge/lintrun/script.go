package lintrun

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/git"
	"proofmill/internal/lang/lint"
	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/sandbox"
	"proofmill/internal/workspace"
)

// scriptOutcome is how a linter ended, with all that it printed.
type scriptOutcome struct {
	workspace.Outcome
	report string
}

func (o scriptOutcome) trouble() string {
	switch {
	case o.Stopped != "":
		return o.Stopped
	case o.ExitCode == noProgram:
		return "its program is missing"
	}
	return fmt.Sprint("it exited with status ", o.ExitCode)
}

// runAndDiff also returns the files that a formatter changed.
func (r *Runner) runAndDiff(ctx context.Context, ws *workspace.Workspace, linter lint.Linter, files []string) (outcome scriptOutcome, rewritten []git.Change, err error) {
	before := ""
	if linter.Formats {
		if before, err = ws.Worktree().Snapshot(ctx); err != nil {
			return outcome, nil, err
		}
	}
	outcome, err = r.runScript(ctx, ws, linter, files)
	if err != nil || !linter.Formats {
		return outcome, nil, err
	}
	after, err := ws.Worktree().Snapshot(ctx)
	if err != nil || after == before {
		return outcome, nil, err
	}
	rewritten, err = r.pool.Repo.Changes(ctx, before, after)
	return outcome, slices.DeleteFunc(rewritten, func(c git.Change) bool { return c.Old.Blob == "" || c.New.Blob == "" }), err
}

func (r *Runner) runScript(ctx context.Context, ws *workspace.Workspace, linter lint.Linter, files []string) (outcome scriptOutcome, err error) {
	var arguments []string
	for _, file := range files {
		if linter.TakesFiles && linter.Looks(file) {
			arguments = append(arguments, "./"+strings.TrimPrefix(file, linter.Dir+"/"))
		}
	}
	if linter.TakesFiles && len(arguments) == 0 {
		return outcome, nil
	}
	// Files carry both ways, since a script's length is limited and so is what a log keeps.
	const input, output = "check.sh", "check.out"
	text := "cd " + shell.Quote("./"+linter.Dir) + " || exit\nset -- " + shell.Quote(arguments...) + "\n" + linter.Script + "\n"
	if err := errors.Join(ws.Remove(linter.SARIF), ws.Box.Clear(sandbox.IO), ws.Box.WriteFile(sandbox.IO, input, []byte(text))); err != nil {
		return outcome, err
	}
	scratch := shell.Quote(ws.Box.Inside(sandbox.IO)) + "/"
	script := workspace.Script{Run: fmt.Sprintf("sh %[1]s </dev/null >%[2]s 2>&1\nstatus=$?\ncat %[2]s\nexit $status", scratch+input, scratch+output), Env: ws.GateEnv(), Timeout: linter.Timeout}
	var services []sandbox.Service
	if linter.Configured {
		services = ws.Services
	}
	outcome.Outcome, err = ws.Run(ctx, script, services, &workspace.Log{})
	if err == nil && outcome.ExitCode == noProgram && linter.Install != "" {
		r.pool.Trace("setup", linter.Install)
		outcome.Outcome, err = ws.Run(ctx, workspace.Script{Run: linter.Install, Env: workspace.Unattended, Network: sandbox.Setup}, nil, &workspace.Log{})
		if err != nil || outcome.ExitCode != 0 {
			outcome.Stopped = "its program could not be installed"
			return outcome, err
		}
		outcome.Outcome, err = ws.Run(ctx, script, nil, &workspace.Log{})
	}
	report, _ := ws.Box.ReadFile(sandbox.IO, output, workspace.MaxReport) // without the file, the exit status decides
	outcome.report = testresult.Plain(string(report))
	if outcome.Stopped != "" && outcome.Output == "" { // the script never got to print its file
		printed := &workspace.Log{}
		printed.Keep(report)
		outcome.Outcome = outcome.WithOutput(printed)
	}
	return outcome, err
}
