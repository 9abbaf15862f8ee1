// Package step is what all steps of a run have in common. The packages below it hold the steps, by kind of work.
//
// A step changes a copy of the run and says how it ended; where the run goes next
// is not decided here. A step fails unless it finishes cleanly.
package step

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/journal"
	"proofmill/internal/workflow/render"
)

// MaxRestarts bounds, per round, the times that a step sends work round again by itself.
const MaxRestarts = 5

// Step does the work of one node. An error leaves the run as it was before.
type Step interface {
	Do(ctx context.Context) (run.Outcome, error)
}

// Visit is one step's copy of the run, and all that the step leaves to be stored.
type Visit struct {
	Run     run.Run
	Journal *journal.Journal
	// Record is the entry that the visit gets among the run's steps.
	Record run.Step
	// Files are stored with the run, by name.
	Files map[string][]byte
	// Results are those of every gate that the step ran.
	Results []judge.Result
	// Reported is set once evidence was signed for a commit on the forge.
	Reported bool

	lastVerdict *judge.Verdict
}

// NewVisit begins a visit to the run's current node.
func NewVisit(r run.Run, trace *journal.Journal) Visit {
	return Visit{Run: r, Journal: trace, Files: map[string][]byte{}, Record: run.Step{Node: r.Node, Round: len(r.Rounds), Started: time.Now()}}
}

func (v *Visit) Node() *pipeline.Node { return v.Run.Setup.Pipeline.Nodes[v.Run.Node] }

// Note keeps something to say to a role when it is next called.
func (v *Visit) Note(role, name string, data any) error {
	text, err := render.Note(name, data)
	v.Run.Notes[role] = append(v.Run.Notes[role], text)
	return err
}

// Restart sends the work to a node again at no cost to the pipeline's budgets, a bounded number of times.
func (v *Visit) Restart(node string) run.Outcome {
	round := v.Run.Round()
	round.Restarts++
	if round.Restarts > MaxRestarts {
		return GiveUp(fmt.Sprintf("The work had to start over more than %d times.", MaxRestarts), "", v.Record.Summary)
	}
	return run.Goto{Node: node}
}

// BriefName is what the run's people call the text that they would edit.
func (v *Visit) BriefName() string {
	if v.Run.Local() {
		return "the brief"
	}
	return "the issue"
}

func (v *Visit) BuilderNode() string {
	flow := v.Run.Setup.Pipeline
	return cmp.Or(flow.Playing(envelope.Builder), flow.First(flow.Start, (*pipeline.Node).Writer))
}

func (v *Visit) NothingToChange(why string) *run.Failure {
	outcome := GiveUp("Nothing was changed: "+why, "If that is wrong, say why.", "")
	outcome.Stop.Resume = run.Prepare
	return outcome
}

// GiveUp is a failure from which no edge leads on.
func GiveUp(reason, remedy, output string) *run.Failure {
	return &run.Failure{Final: true, Stop: run.Stop{Reason: reason, Remedy: remedy, Output: output}}
}

func Misconfigured(reason, remedy string, cause error) *run.Failure {
	outcome := GiveUp(reason, remedy, "")
	outcome.Stop.Misconfigured = true
	if cause != nil {
		outcome.Stop.Output = cause.Error()
	}
	return outcome
}

func Sentence(text string) string {
	text = strings.TrimSpace(text)
	if text == "" {
		return ""
	}
	letters := []rune(strings.TrimSuffix(text, "."))
	return strings.ToUpper(string(letters[:1])) + string(letters[1:]) + "."
}

func FirstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line)
}
