package testrun

import (
	"cmp"
	"context"
	"slices"

	"proofmill/internal/judge/inputs"
	"proofmill/internal/lang"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/workspace"
)

// The names of the results that stand for a whole project.
const (
	notSetUp    = "(is not set up)"
	notFinished = "(does not finish)"
	noResults   = "(gives no results)"
)

// runApart runs one project's share of a selection. A project that cannot run has one result that says why, and stops no other.
func (c *Checkout) runApart(ctx context.Context, project lang.Project, selection testcmd.Selection, options runOptions) (*Run, error) {
	run := &Run{}
	if !selection.All() && !project.Groundwork && !slices.ContainsFunc(selection.Files, project.Owns) {
		return run, nil
	}
	if failure := c.ws.FailedSetup(project); failure != nil {
		run.Tests = []testresult.Test{standingFor(project, notSetUp, "`"+failure.Command+"` fails.", failure.Output)}
		run.Output, run.Refused = failure.Output, failure.Refused
		return run, nil
	}
	maySetAside := c.measuresBase && len(c.shown.Projects) > 1
	if c.hasBaseline() {
		base, err := c.bench.Baseline(ctx)
		if err != nil {
			return nil, err
		}
		tests := base.Of(project)
		if len(tests) == 1 && tests[0].Name() == notFinished {
			run.Tests = tests
			return run, nil
		}
		// It still runs, since a change may mend it.
		maySetAside = len(tests) == 1 && tests[0].Name() == noResults
	}
	err := c.runProject(ctx, project, selection, options, run)
	if maySetAside && run.Incomplete != "" && run.Stopped == "" && len(run.Tests) == 0 {
		run.Tests = []testresult.Test{standingFor(project, noResults, "Its tests did not run: "+run.Incomplete+".", run.Output)}
		run.Incomplete = ""
	}
	return run, err
}

// unfinished sets aside a project whose tests do not end on the base.
func unfinished(project lang.Project, run *Run) *Run {
	aside := &Run{Commands: run.Commands, Output: run.Output, Refused: run.Refused}
	aside.Tests = []testresult.Test{standingFor(project, notFinished, "On the base, "+run.Incomplete+".", run.Output)}
	return aside
}

// standingFor keeps the output out of the message, since it differs from run to run.
func standingFor(project lang.Project, name, message, output string) testresult.Test {
	return testresult.Test{
		Suite: project.ID(), Path: []string{name}, Package: project.Dir, Kind: testresult.Broken, Status: testresult.Failed,
		Message: message, Output: message + "\n" + testresult.Excerpt(output, testresult.MaxOutput),
	}
}

// join adds one project's run to the run of them all.
func (r *Run) join(project lang.Project, own *Run) {
	if len(own.Tests)+len(own.Commands) == 0 {
		return
	}
	r.Add(own.Report)
	share := ProjectRun{Project: project.ID(), Tests: len(own.Tests), Inputs: own.inputs, KeptFrom: own.keptFrom, Duration: own.Duration, Testing: own.Testing}
	share.Passes = own.Clean() && own.Unseen == "" && len(own.Refused) == 0 && !slices.ContainsFunc(own.Tests, func(t testresult.Test) bool { return t.Flaky })
	if len(own.Commands) == 0 && own.keptFrom == "" {
		share.Inputs = &inputs.Inputs{Everything: true} // it did not run, so it shares nothing
	}
	r.Projects = append(r.Projects, share)
	r.Commands, r.Refused = append(r.Commands, own.Commands...), append(r.Refused, own.Refused...)
	r.Output = testresult.Excerpt(r.Output+own.Output, workspace.MaxOutput)
	r.Duration, r.CPU, r.PeakMemory = r.Duration+own.Duration, r.CPU+own.CPU, max(r.PeakMemory, own.PeakMemory)
	r.SetupFailed = r.SetupFailed || own.SetupFailed
	r.Stopped, r.OutOfMemory = cmp.Or(r.Stopped, own.Stopped), r.OutOfMemory || own.OutOfMemory
	r.ReusedProcess, r.MayStay = cmp.Or(own.ReusedProcess, r.ReusedProcess), r.MayStay || own.MayStay
}
