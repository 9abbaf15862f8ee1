package dashboard

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// measure is one figure of a tally, as a part over a whole. With a whole of 0 there is no figure.
type measure struct {
	Title, Means string
	of           func(tally) (part float64, whole int)
	spell        func(float64) string
	// least is the lowest maximum that the chart's axis may have.
	least float64
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

func (trends) Measures() []measure {
	return []measure{
		{"Runs", "By the day on which they began, in UTC.", func(t tally) (float64, int) { return float64(t.Runs), 1 }, humanize.Commaf, 1},
		{"First-try pass rate", "Of accepted and refused runs, those that no gate sent back.", func(t tally) (float64, int) { return float64(t.FirstTry), t.Judged }, percent, 1},
		{"Merge rate", "Of published changes, those that were merged.", func(t tally) (float64, int) { return float64(t.Merged), t.Published }, percent, 1},
		{"Cost per merge", "All runs' spend, over merged pull requests.", func(t tally) (float64, int) { return t.USD, t.Merged }, usd, 0.01},
	}
}

// Charts adds the measures of checks, where there are any.
func (t trends) Charts() (charts []measure) {
	if t.Total.Runs > 0 {
		charts = t.Measures()
	}
	if t.Total.Checks == 0 {
		return charts
	}
	verdicts := fmt.Sprintf("%d clean, %d for review, %d refused.", t.Total.Clean, t.Total.Review, t.Total.Refused)
	return append(charts,
		measure{"Checks", verdicts, func(t tally) (float64, int) { return float64(t.Checks), 1 }, humanize.Commaf, 1},
		measure{"Clean checks", "Of checks with a verdict, those that needed nobody.", func(t tally) (float64, int) { return float64(t.Clean), t.Clean + t.Review + t.Refused }, percent, 1})
}

func (m measure) value(t tally) float64 {
	part, whole := m.of(t)
	if whole == 0 {
		return 0
	}
	return part / float64(whole)
}

func (m measure) Text(t tally) string {
	if _, whole := m.of(t); whole == 0 {
		return "–"
	}
	return m.spell(m.value(t))
}

// chart is drawn in a square of 100.
type chart struct {
	Top, From, To string
	Columns       []column
}

type column struct {
	Label               string
	X, Y, Width, Height float64
}

func (m measure) Chart(periods []tally) chart {
	top, pitch := m.least, 100/float64(len(periods))
	for _, period := range periods {
		top = max(top, m.value(period))
	}
	c := chart{Top: m.spell(top), From: periods[0].Name, To: periods[len(periods)-1].Name}
	for i, period := range periods {
		if _, whole := m.of(period); whole > 0 && period.Runs+period.Checks > 0 {
			height := max(100*m.value(period)/top, 1.5)
			c.Columns = append(c.Columns, column{period.Name + ": " + m.Text(period), (float64(i) + 0.15) * pitch, 100 - height, 0.7 * pitch, height})
		}
	}
	return c
}

// Share is a gate's refusals, in percent of the highest count.
func (t trends) Share(r refusal) int { return max(100*r.Times/t.Refusals[0].Times, 1) }
