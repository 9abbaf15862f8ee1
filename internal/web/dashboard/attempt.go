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
			bars = append(bars, barAt(r.Run, i))
		}
	}
	return bars
}

func (d *Dashboard) attempt(v *visit) (a attempt, err error) {
	span, _ := v.span()
	if span.Step >= len(v.run.Steps) || !v.run.Steps[span.Step].Reported {
		return a, errNoFile
	}
	a.Bar = barAt(v.run, span.Step)
	a.Report, err = d.report(v, span.Step)
	return a, err
}

func (d *Dashboard) report(v *visit, step int) (report run.Report, err error) {
	stored, err := d.Store.File(v.Context(), v.run.ID, run.ReportFile(step))
	if err == nil {
		err = json.Unmarshal(stored, &report)
	}
	return report, err
}

// judgement is the attempt that a round's verdict comes from.
type judgement struct {
	bar
	RunID string
	// Overtaken is set when an agent has worked on the change since, so that the findings are about other lines.
	Overtaken bool
}

// judgementOf is nil if no step of the round kept a verdict, or the round was published as it was judged.
func judgementOf(r run.Run, round *run.Round) *judgement {
	if round == nil || round.Verdict == nil || round.Head != "" {
		return nil
	}
	overtaken := false
	for i, step := range slices.Backward(r.Steps) {
		if step.Round == round.Number && step.Reported && step.Role == "" {
			return &judgement{barAt(r, i), r.ID, overtaken}
		}
		node := r.Setup.Pipeline.Nodes[step.Node]
		overtaken = overtaken || (node != nil && node.Writer() && !step.Failed)
	}
	return nil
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
