package dashboard

import (
	"fmt"
	"math"
	"slices"
	"time"

	"proofmill/internal/record/run"
	"proofmill/internal/store"
)

// bar is a step as pages show it.
type bar struct {
	run.Step
	Index int
	// Live is set for the node that is under way, and Interrupted if no process works on it.
	Live, Interrupted bool
	// From and Width are in percent.
	From, Width float64
	Cost        string
}

// barAt numbers the verdicts of a node as an agent's attempts are numbered.
func barAt(r run.Run, index int) bar {
	b := bar{Step: r.Steps[index], Index: index}
	b.Failed = b.FailedOrRefused()
	if b.Attempt == 0 && b.Reported {
		for _, earlier := range r.Steps[:index+1] {
			if earlier.Node == b.Node && earlier.Reported {
				b.Attempt++
			}
		}
	}
	return b
}

func (b bar) Took() time.Duration { return max(b.Ended.Sub(b.Started), 0) }

func (b bar) Status() string {
	switch {
	case b.Interrupted:
		return "interrupted"
	case b.Live:
		return "running"
	case b.Aborted:
		return "aborted"
	case b.Failed:
		return "failed"
	}
	return "passed"
}

func (d *Dashboard) bars(v *visit) (bars []bar, err error) {
	for i := range v.run.Steps {
		bars = append(bars, barAt(v.run, i))
	}
	// A node that is running has events but no step yet. So has a node that an earlier version cut short.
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
		unfinished := run.Step{Node: v.run.Node, Started: v.worked.From, Ended: v.worked.To, Spent: v.run.SpentOutsideSteps()}
		bars = append(bars, bar{Step: unfinished, Index: len(bars), Live: true, Interrupted: v.interrupted})
	}
	return bars, nil
}

// waterfall is the table of steps, whose columns add up to its totals.
type waterfall struct {
	Bars []bar
	// Rest is what was spent on work that left no step, as when a worker died.
	Rest   bar
	Worked time.Duration
	Cost   string
}

// layOut lays the steps end to end, since a day's wait for approval would leave the work a sliver.
func layOut(bars []bar, spent run.Spend) waterfall {
	w := waterfall{Bars: bars}
	w.Rest.Spent = spent
	for _, b := range bars {
		w.Worked += b.Took()
		w.Rest.Spent.Tokens -= b.Spent.Tokens
		w.Rest.Spent.USD -= b.Spent.USD
	}
	money, from := ledger{decimals: 2}, 0.0
	if slices.ContainsFunc(bars, func(b bar) bool { return b.Spent.USD > 0 && b.Spent.USD < 0.01 }) {
		money.decimals = 4
	}
	for i, b := range bars {
		width := 99 * float64(b.Took()) / float64(w.Worked+time.Millisecond)
		bars[i].From, bars[i].Width, bars[i].Cost = from, max(width, 1), money.add(b.Spent.USD)
		from += width
	}
	w.Rest.Cost = money.add(w.Rest.Spent.USD)
	w.Cost = money.spell(money.rounded())
	return w
}

// ledger rounds a running total and not each amount, so that the amounts as shown add up.
type ledger struct {
	decimals int
	total    float64
}

func (l ledger) rounded() float64 {
	unit := math.Pow10(l.decimals)
	return math.Round(l.total*unit) / unit
}

func (l ledger) spell(amount float64) string { return fmt.Sprintf("$%.*f", l.decimals, amount) }

// add returns "" for an amount that is nothing.
func (l *ledger) add(amount float64) string {
	if amount < 1e-9 {
		return ""
	}
	before := l.rounded()
	l.total += amount
	return l.spell(l.rounded() - before)
}
