package testrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"proofmill/internal/lang/suite"
)

// Baseline is how the untouched base fares.
type Baseline struct {
	Passed, Failed, Skipped int
	// PerTest is false when the suite gives only an exit status.
	PerTest bool
	Tests   []suite.Test `json:"-"`
	// Toolchains maps each program to its version.
	Toolchains map[string]string
	Duration   time.Duration
	// Problem is set when no agent should be called.
	Problem *Problem
	// Run is the whole result, for the gates.
	Run *Run `json:"-"`
}

// Problem is why the base cannot be worked on.
type Problem struct {
	Cause, Output string
	// Refused lists the hosts that could not be reached.
	Refused []string
	// Config is YAML for the repository's config, to paste and correct.
	Config string
}

// Baseline sets the base up and runs its suite, unless that result is kept already.
func (w *Workbench) Baseline(ctx context.Context) (Baseline, error) {
	w.measuring.Lock()
	defer w.measuring.Unlock()
	if w.baseline != nil {
		return *w.baseline, nil
	}
	rig := &Rig{bench: w, rev: w.Base, keepCache: true}
	run, err := w.measure(ctx, rig)
	if err = errors.Join(err, rig.Close()); err != nil {
		return Baseline{}, fmt.Errorf("test the base: %w", err)
	}
	w.baseline = &Baseline{
		Passed: run.Count(suite.Passed), Failed: run.Count(suite.Failed), Skipped: run.Count(suite.Skipped),
		PerTest: !run.Opaque(), Tests: run.Tests, Toolchains: versions(ctx, w.base.Tools),
		Duration: run.Duration, Problem: w.problem(run), Run: run,
	}
	return *w.baseline, nil
}

func (w *Workbench) measure(ctx context.Context, rig *Rig) (*Run, error) {
	key := w.key(ctx, w.base, "baseline")
	run, err := w.kept(ctx, key)
	if err != nil {
		return nil, err
	}
	if run != nil {
		return run, w.warm(ctx, rig)
	}
	if run, err = rig.Retest(ctx, suite.Selection{}); err != nil || w.problem(run) != nil {
		return run, err
	}
	return run, w.keep(ctx, key, run)
}

// warm fills the cache of a worker that took the base's result from another.
func (w *Workbench) warm(ctx context.Context, rig *Rig) error {
	if entries, _ := os.ReadDir(w.Cache); w.Cache == "" || len(entries) > 0 || w.base.Setup == "" {
		return nil
	}
	_, err := rig.Workspace(ctx)
	if _, failed := errors.AsType[*SetupError](err); failed {
		return nil // whoever needs the set-up next reports it
	}
	return err
}

func (w *Workbench) problem(run *Run) *Problem {
	passes := slices.ContainsFunc(run.Tests, func(t suite.Test) bool { return t.Status == suite.Passed })
	var cause string
	switch {
	case run.SetupFailed:
		cause = "Set-up failed on the untouched base."
	case run.TimedOut || !passes && run.Incomplete != "":
		cause = "The suite did not run to its end on the untouched base: " + run.Incomplete + "."
	case !passes && len(run.Tests) > 0:
		cause = "No test passes on the untouched base."
	default:
		return nil
	}
	refused := slices.Compact(slices.Sorted(slices.Values(run.Refused)))
	return &Problem{Cause: cause, Output: run.Output, Refused: refused, Config: w.suggestedConfig()}
}

func (w *Workbench) suggestedConfig() string {
	return strings.Join([]string{
		"setup: " + strconv.Quote(cmp.Or(w.base.Setup, "true")) + " # installs what the tests need",
		"# Uncomment what applies.",
		"# test:",
		"#   run: " + strconv.Quote(cmp.Or(w.TestCommand(), "./scripts/test")),
		"#   junit: reports/*.xml # where that command writes its report",
		`# env: {DATABASE_URL: "postgres://127.0.0.1/test"}`,
		"# services:",
		"#   db: {run: ./scripts/postgres, ready: pg_isready -h 127.0.0.1}",
	}, "\n") + "\n"
}

// runnable widens a selection to the whole suite where tests are built first, under other names.
func (w *Workbench) runnable(ctx context.Context, selection suite.Selection) (suite.Selection, error) {
	if len(selection.Files) == 0 {
		return selection, nil
	}
	baseline, err := w.Baseline(ctx)
	if slices.ContainsFunc(baseline.Tests, func(t suite.Test) bool { return t.Built }) {
		selection = suite.Selection{}
	}
	return selection, err
}

// timeouts follow the base's measured time: one for the tests alone, and one
// for the whole command. Zero leaves it to the sandbox's limit.
func (r *Rig) timeouts(ctx context.Context, kind string) (tests, whole time.Duration, err error) {
	if configured := r.bench.Config.Test.Timeout; configured > 0 || r.keepCache {
		return 0, configured, nil
	}
	baseline, err := r.bench.Baseline(ctx)
	if err != nil {
		return 0, 0, err
	}
	slack := 30 * time.Second
	if len(baseline.Tests) == 0 {
		slack *= 3
	}
	tests, whole = (slack + 4*baseline.Run.Testing).Round(time.Second), slack+4*baseline.Duration
	// A change may import packages that the cache has never compiled.
	if kind == suite.Go || kind == suite.Cargo {
		whole += 3 * time.Minute
	}
	return tests, whole, nil
}
