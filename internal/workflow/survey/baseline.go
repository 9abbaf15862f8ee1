package survey

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/judge/gates/tests"
	"proofmill/internal/judge/lintrun"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/step"
)

// Proposer has an agent look for a recipe.
type Proposer interface {
	// Propose puts a recipe that works in the run's setup. Failing that it says why, if an agent was called.
	Propose(ctx context.Context, problem *testrun.Problem) (whyNone string, err error)
}

// findRecipe asks for a proposal only where a recipe could be to blame, the repository gives none, and a person will approve it.
func (b Base) findRecipe(ctx context.Context, proposer Proposer) (bench *testrun.Workbench, whyNone string, err error) {
	if bench, err = b.Dir.ChooseRecipe(ctx); err != nil || proposer == nil || b.Run.Setup.Pipeline.Doing(pipeline.Approval) == "" {
		return bench, "", err
	}
	base, err := bench.Baseline(ctx)
	if problem := base.Problem; err != nil || problem == nil || problem.Config == "" || problem.Stopped != "" || bench.LacksToolchain(ctx) {
		return bench, "", err
	}
	if whyNone, err = proposer.Propose(ctx, base.Problem); err != nil {
		return nil, "", err
	}
	bench, err = b.Dir.Workbench(ctx)
	return bench, whyNone, err
}

// RunBaseline tests the untouched base, and gives up if that cannot be done. The proposer may be nil.
func (b Base) RunBaseline(ctx context.Context, proposer Proposer) (run.Outcome, error) {
	if b.Run.Setup.Pipeline.Doing(pipeline.Publish) == "" {
		return nil, nil
	}
	bench, whyNone, err := b.findRecipe(ctx, proposer)
	if err != nil {
		return nil, err
	}
	lacking := slices.Concat(bench.MissingToolchains(ctx), bench.BaseTree().Caveats(), b.Run.Setup.Servers.Caveats())
	base, linted, err := bench.Survey(ctx)
	if err != nil {
		return nil, err
	}
	if problem := base.Problem; problem != nil {
		remedy := cmp.Or(whyNone, "No agent was called.") + " Fix the base, or say how it is set up and tested."
		if problem.Stopped != "" {
			remedy = "No agent was called. The operator can raise that limit, unless the base has a bug that runs into it."
		}
		remedy = strings.TrimSpace(remedy + " " + problem.Refusal)
		outcome := step.GiveUp(strings.Join(append(lacking, step.Sentence(problem.Cause)), " "), remedy, problem.Output)
		outcome.Stop.Config = problem.Config
		return outcome, nil
	}
	seen := &run.Baseline{
		Passed: base.Count(testresult.Passed), Failed: base.Count(testresult.Failed), Skipped: base.Count(testresult.Skipped), PerTest: !base.Opaque(),
		Command: bench.TestCommand(), Toolchains: base.Toolchains, NotRun: base.NotRun,
	}
	for _, test := range base.Failures() {
		seen.Failing = append(seen.Failing, tests.Excuse{Test: test.ID(), Error: b.Journal.Redact(test.Headline())})
	}
	b.Run.Setup.Baseline = seen
	if seen.PerTest {
		b.Record.Summary += fmt.Sprintf(" Tests on the base: %d passed, %d failed, %d skipped.", seen.Passed, seen.Failed, seen.Skipped)
	}
	b.NoteLinters(linted)
	b.Run.Setup.Uncovered = bench.BaseTree().Uncovered()
	b.Run.Setup.Caveats = append(b.Run.Setup.Caveats, lacking...)
	b.Record.Summary = strings.Join(append([]string{b.Record.Summary}, lacking...), " ")
	return nil, nil
}

// NoteLinters records which of the base's linters will judge the run, and which cannot.
func (b Base) NoteLinters(results []lintrun.Result) {
	if !b.Run.Setup.AsksOwnGates() {
		return
	}
	for i, linter := range b.Dir.Bench.Linters() {
		noted := run.Linter{Name: linter.Name, Command: linter.Typed(), Formats: linter.Formats, LeftOut: b.Journal.Redact(results[i].Trouble)}
		if slices.Contains(b.Run.Setup.Linters, noted) {
			continue
		}
		b.Run.Setup.Linters = append(b.Run.Setup.Linters, noted)
		if noted.LeftOut != "" {
			b.Record.Summary += " `" + noted.Command + "` is left out: " + noted.LeftOut + "."
		}
	}
}
