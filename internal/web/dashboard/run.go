package dashboard

import (
	"cmp"
	"time"

	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/store/listing"
	"proofmill/internal/workflow/command"
	"proofmill/internal/workflow/render"
)

// runView is a run as templates see it.
type runView struct {
	run.Run
	CanWrite bool
}

func (r runView) Link() string { return "/runs/" + r.ID }

func (r runView) Title() string { return cmp.Or(r.Brief.Title, r.PipelineName(), "Run "+r.ID) }

// Say spells a command as this run's people give it.
func (r runView) Say(verb string) string { return render.View{Run: r.Run}.Say(verb) }

func (r runView) CheckTitle() (string, error) {
	return render.View{Run: r.Run}.ForTerminal().Render("check-title")
}

func (r runView) Listed() listing.Listed { return listing.AsListed(r.Run) }

// SignedOff is who accepted what the gates left unverified, if anyone has.
func (r runView) SignedOff() string {
	if !r.Unproved() {
		return ""
	}
	return render.View{Run: r.Run}.SignedOff()
}

func (r runView) CanRetry() bool {
	return !r.Local() && r.State != run.Waiting && command.Against(r.Run, command.Retry) == ""
}

// Offers reports whether a command would move the run on.
func (r runView) Offers(name command.Name) bool { return render.View{Run: r.Run}.Offers(name) }

// Worked leaves out the time spent waiting.
func (r runView) Worked() (total time.Duration) {
	for _, step := range r.Steps {
		total += step.Ended.Sub(step.Started)
	}
	return total
}

// bar is a step in the waterfall. From and Width are in percent.
type bar struct {
	run.Step
	Index       int
	Live        bool
	From, Width float64
}

func (b bar) Took() time.Duration { return b.Ended.Sub(b.Started) }

func (b bar) Status() string {
	switch {
	case b.Live:
		return "running"
	case b.Aborted:
		return "aborted"
	case b.Failed:
		return "failed"
	}
	return "passed"
}

// bars lays the steps end to end, since a day's wait for approval would leave the work a sliver.
func (d *Dashboard) bars(v *visit) (bars []bar, err error) {
	for i, step := range v.run.Steps {
		bars = append(bars, bar{Step: step, Index: i})
	}
	// A node that is running has events but no step yet. So has a node that an earlier version cut short.
	unfinished := bar{Step: run.Step{Node: v.run.Node, Started: v.run.Updated, Ended: time.Now()}, Index: len(bars), Live: true}
	switch v.run.State {
	case run.Aborted, run.Failed:
		events, err := d.Store.Traces.StepEvents(v.Context(), store.Span{Run: v.run.ID, Step: len(bars)}, 1)
		if err != nil {
			return nil, err
		}
		for _, first := range events {
			if first.Text == run.Answer { // a question is being answered, which is no step of the run that stopped
				continue
			}
			bars = append(bars, bar{Index: len(bars), Step: run.Step{
				Node: first.Text, Started: time.UnixMilli(first.At), Ended: v.run.Updated, Failed: true, Aborted: v.run.State == run.Aborted,
				Summary: "It did not finish.", Spent: v.run.SpentOutsideSteps(),
			}})
		}
	case run.Running:
		bars = append(bars, unfinished)
	}
	total, from := time.Millisecond, 0.0
	for _, b := range bars {
		total += max(b.Took(), 0)
	}
	for i, b := range bars {
		width := 99 * float64(max(b.Took(), 0)) / float64(total)
		bars[i].From, bars[i].Width = from, max(width, 1)
		from += width
	}
	return bars, nil
}

type overview struct {
	Summary summary
	Graph   graph
	Bars    []bar
}

func (d *Dashboard) runPage(v *visit) error {
	bars, err := d.bars(v)
	if err != nil {
		return err
	}
	return v.page("run", overview{summarise(v.run), drawGraph(v.run, bars), bars})
}
