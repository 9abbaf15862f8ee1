package testrun

import (
	"cmp"
	"context"
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/judge/inputs"
	"proofmill/internal/lang"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/sandbox/opened"
)

// unreached returns the base's passing runs of the projects that neither the shown tree's changes nor some altered files reach.
// The base's whole run is nil unless its projects were seen not to depend on one another's running.
func (c *Checkout) unreached(ctx context.Context, altered []string) (base *Run, kept projectRuns, err error) {
	w := c.bench
	if !c.shown.MayRunApart() || w.Config.Test.RunAll {
		return nil, nil, nil
	}
	baseline, err := w.Baseline(ctx)
	if err != nil || slices.ContainsFunc(baseline.Projects, func(own ProjectRun) bool { return own.Inputs == nil || own.Inputs.Shares }) {
		return nil, nil, err
	}
	if alike, err := w.RunsAlike(ctx, w.BaseTree(), c.shown); !alike || err != nil {
		return nil, nil, err
	}
	changes := slices.Clone(c.changes)
	for _, name := range altered {
		old := w.BaseTree().Entries[name]
		changes = append(changes, git.Change{Path: name, Old: old, New: git.Entry{Path: name, Mode: cmp.Or(old.Mode, git.ModeFile), Blob: "altered"}})
	}
	kept = projectRuns{}
	for _, project := range w.BaseTree().Projects {
		own, scope := baseline.shareOf(project), inputs.ScopeOf(w.BaseTree(), w.Paths(), project)
		if own.Passes && !slices.ContainsFunc(changes, func(change git.Change) bool { return scope.Reaches(own.Inputs, change) }) {
			kept[project.ID()] = &Run{
				Report: testresult.Report{Tests: baseline.Of(project), Testing: own.Testing}, Duration: own.Duration, PeakMemory: baseline.PeakMemory,
				inputs: own.Inputs, keptFrom: cmp.Or(own.KeptFrom, w.BaseTree().ID),
			}
		}
	}
	return baseline.Run, kept, nil
}

// observe returns nil unless all that the project's tests and its set-up opened was seen.
func (c *Checkout) observe(project lang.Project, tests *opened.Paths) *inputs.Inputs {
	setUp := c.ws.OpenedBySetup(project)
	if tests == nil || slices.Contains(setUp, nil) {
		return nil
	}
	return inputs.ScopeOf(c.shown, c.bench.Paths(), project).Observe(tests, setUp)
}

func (r *Run) inherit(earlier *Run) {
	switch {
	case earlier == nil || r.inputs == nil:
	case earlier.inputs == nil:
		r.inputs.Inherit(&inputs.Inputs{Everything: true})
	default:
		r.inputs.Inherit(earlier.inputs)
	}
}
