package dashboard

import (
	"encoding/json"
	"net/http"
	"slices"

	"proofmill/internal/judge"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/record/run"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workspace"
)

// attempt is what one step saw, whatever later steps did.
type attempt struct {
	Bar bar
	run.Report
	Logs []toolLog
}

// toolLog is the end of what a command printed.
type toolLog struct {
	workspace.Execution
	Tail string
}

const (
	logsShown = 3
	logTail   = 8 << 10
)

// failedCommands lists the commands that failed on the change itself. On the base, some are meant to fail.
func failedCommands(verdict *judge.Verdict) (failed []workspace.Execution) {
	if verdict == nil {
		return nil
	}
	for _, result := range verdict.Results {
		for _, command := range result.Commands {
			listed := slices.ContainsFunc(failed, func(other workspace.Execution) bool { return other.Log == command.Log })
			if result.Blocks() && command.ExitCode != 0 && command.Tree == verdict.Tree && !listed {
				failed = append(failed, command)
			}
		}
	}
	return failed[:min(len(failed), logsShown)]
}

// Reports lists the steps that kept a verdict or a failure's output.
func (r runView) Reports() (bars []bar) {
	for i, step := range r.Steps {
		if step.Reported {
			bars = append(bars, bar{Step: step, Index: i})
		}
	}
	return bars
}

func (d *Dashboard) attempt(v *visit) (a attempt, err error) {
	span, _ := v.span()
	if span.Step >= len(v.run.Steps) || !v.run.Steps[span.Step].Reported {
		return a, errNoFile
	}
	a.Bar = bar{Step: v.run.Steps[span.Step], Index: span.Step}
	stored, err := d.Store.File(v.Context(), v.run.ID, run.ReportFile(span.Step))
	if err == nil {
		err = json.Unmarshal(stored, &a.Report)
	}
	return a, err
}

func (d *Dashboard) attemptPage(v *visit) error {
	a, err := d.attempt(v)
	if err != nil {
		return err
	}
	for _, command := range failedCommands(a.Verdict) {
		log, err := d.Store.Shared(v.run.RepoKey()).Blob(v.Context(), command.Log)
		if err != nil {
			return err
		}
		if len(log) > 0 { // or else it was pruned
			a.Logs = append(a.Logs, toolLog{command, usertext.Tail(testresult.Plain(string(log)), logTail)})
		}
	}
	return v.page("attempt", a)
}

func (d *Dashboard) attemptJSON(v *visit) error {
	a, err := d.attempt(v)
	if err != nil {
		return err
	}
	return v.json(http.StatusOK, a.Report)
}
