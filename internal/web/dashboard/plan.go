package dashboard

import (
	"fmt"
	"slices"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/record/run"
)

type planView struct {
	*run.Plan
	// Changes are against the version before.
	Changes []planChange
}

type planChange struct {
	Part           string
	Removed, Added []string
}

func planPage(v *visit) error {
	plans := v.run.Plans
	at := slices.IndexFunc(plans, func(p run.Plan) bool { return p.Number == v.number("version") })
	if at < 0 {
		at = len(plans) - 1
	}
	var view planView
	if at >= 0 {
		view.Plan = &plans[at]
	}
	if at > 0 {
		view.Changes = comparePlans(plans[at-1].Body, plans[at].Body)
	}
	return v.page("plan", view)
}

func comparePlans(before, after envelope.Plan) (changes []planChange) {
	was := planParts(before)
	for i, now := range planParts(after) {
		change := planChange{now.name, without(was[i].lines, now.lines), without(now.lines, was[i].lines)}
		if len(change.Removed)+len(change.Added) == 0 && !slices.Equal(was[i].lines, now.lines) { // only the order differs
			change.Removed, change.Added = was[i].lines, now.lines
		}
		if len(change.Removed)+len(change.Added) > 0 {
			changes = append(changes, change)
		}
	}
	return changes
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return line == "" || slices.Contains(others, line) })
}

type planPart struct {
	name  string
	lines []string
}

func planParts(p envelope.Plan) []planPart {
	var criteria, tests, options []string
	for _, c := range p.Criteria {
		criteria = append(criteria, fmt.Sprintf("%s (%s, %s): %s", c.ID, c.Priority, c.ProvedBy(), c.Text))
	}
	for _, t := range p.ChangesTests {
		tests = append(tests, fmt.Sprintf("%s `%s`: %s", t.Action, t.Test, t.Reason))
	}
	for _, o := range p.Options {
		if o.Chosen {
			options = append(options, o.Name+": "+o.TradeOff)
		}
	}
	return []planPart{
		{"Summary", []string{p.Summary}}, {"Restatement", []string{p.Restatement}}, {"Approach", options}, {"Steps", p.Steps},
		{"Criteria", criteria}, {"Files it may write", p.Writes}, {"Tests it may change", tests}, {"Runner settings it may change", p.ChangesRunner},
		{"Risks", p.Risks}, {"Specification", []string{p.Spec}}, {"Toolchain", []string{p.Toolchain}}, {"Version", []string{p.Version}},
	}
}
