package testrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/sandbox/egress"
	"proofmill/internal/workspace"
)

// Baseline is the suite's result on the untouched base.
type Baseline struct {
	*Run
	// Toolchains maps each program to its version.
	Toolchains map[string]string
	// NotRun are the projects and files whose tests are no part of the suite.
	NotRun []string
	// Problem is set when the base cannot be worked on.
	Problem *Problem

	// seenAt is when this Workbench ran the suite. It is zero for a cached result.
	seenAt time.Time
}

// Problem is why the base cannot be worked on.
type Problem struct {
	Cause, Output string
	// Stopped says which of the sandbox's limits is to blame, if any.
	Stopped string
	// Refusal names the hosts that could not be reached, with the remedy. It is empty if there are none.
	Refusal string
	// Config is YAML for the repository's config, to paste and correct.
	Config string
}

// maxProblem is how much of the output a Problem keeps, so that nobody who shows it has to cut its cause off.
const maxProblem = 2 << 10

// Baseline sets the base up and runs its suite. A result with any failure in it was seen by this Workbench itself.
func (w *Workbench) Baseline(ctx context.Context) (Baseline, error) {
	w.measuring.Lock()
	defer w.measuring.Unlock()
	if w.baseline == nil {
		if err := w.measure(ctx, true); err != nil {
			return Baseline{}, err
		}
	}
	return *w.baseline, nil
}

// measure sets the baseline. The caller holds the lock on measuring.
func (w *Workbench) measure(ctx context.Context, useCached bool) error {
	checkout := &Checkout{Checkout: w.BaseCheckout(), bench: w, measuresBase: true}
	base, err := w.testBase(ctx, checkout, useCached)
	if err = errors.Join(err, checkout.Close()); err != nil {
		return fmt.Errorf("test the base: %w", err)
	}
	env, err := w.Environment(ctx, w.BaseTree())
	if err != nil {
		return err
	}
	base.Toolchains, base.Problem = cmp.Or(base.Environment, &env).Toolchains, w.problem(base.Run)
	if base.NotRun, err = w.NotRun(ctx, w.Base, base.Run); err == nil {
		w.baseline = &base
	}
	return err
}

func (w *Workbench) testBase(ctx context.Context, checkout *Checkout, useCached bool) (Baseline, error) {
	key, err := w.Key(ctx, w.BaseTree(), testcmd.Everything())
	if err != nil {
		return Baseline{}, err
	}
	if useCached {
		run, err := w.cached(ctx, key)
		if err != nil {
			return Baseline{}, err
		}
		if run != nil {
			return Baseline{Run: run}, w.warm(ctx, checkout)
		}
	}
	var run *Run
	if useCached && w.mayTestNextBeside() {
		run, err = w.testBesideNext(ctx, checkout)
	} else {
		run, err = checkout.Retest(ctx, w.Base, testcmd.Everything())
	}
	if err == nil && !useCached {
		err = w.forget(ctx, key)
	}
	if err == nil && w.problem(run) == nil {
		err = w.cache(ctx, key, run)
	}
	return Baseline{Run: run, seenAt: time.Now()}, err
}

// warm fills the cache for a base whose result came from another worker, or from when it was a change.
func (w *Workbench) warm(ctx context.Context, checkout *Checkout) error {
	if warm, err := w.CacheIsWarm(ctx); warm || err != nil {
		return err
	}
	_, err := checkout.Workspace(ctx, w.Base)
	if _, failed := errors.AsType[*workspace.SetupError](err); failed {
		return nil // whoever needs the set-up next reports it
	}
	return err
}

func (w *Workbench) problem(run *Run) *Problem {
	var cause string
	switch passes := anyPasses(run); {
	case run.SetupFailed && run.Stopped != "":
		cause = "Set-up did not finish on the untouched base: " + run.Stopped + "."
	case run.SetupFailed:
		cause = "Set-up failed on the untouched base."
	case run.TimedOut || run.Stopped != "" || !passes && run.Incomplete != "":
		cause = "The suite did not run to its end on the untouched base: " + run.Incomplete + "."
	case !passes && slices.ContainsFunc(run.Tests, func(t testresult.Test) bool { return t.Kind != testresult.Step }):
		cause = "No test passes on the untouched base."
	default:
		return nil
	}
	refusal := egress.Refusal(run.SetupFailed, slices.Compact(slices.Sorted(slices.Values(run.Refused)))...)
	return &Problem{Cause: cause, Output: testresult.Excerpt(run.Output, maxProblem), Stopped: run.Stopped, Refusal: refusal, Config: w.suggestedConfig()}
}

// anyPasses does not know which of several commands with only an exit status runs the tests, so all of them must pass.
func anyPasses(run *Run) bool {
	if slices.ContainsFunc(run.Tests, func(t testresult.Test) bool { return t.Real() && t.Status == testresult.Passed }) {
		return true
	}
	passes := map[string]bool{}
	for _, t := range run.Tests {
		if t.Kind == testresult.Opaque && !t.Tolerated {
			soFar, seen := passes[t.Suite]
			passes[t.Suite] = (soFar || !seen) && t.Status == testresult.Passed
		}
	}
	for _, all := range passes {
		if all {
			return true
		}
	}
	return false
}

// suggestedConfig has nothing for a repository that says already how it is set up or tested, since that is what failed.
func (w *Workbench) suggestedConfig() string {
	if w.Config.Setup != "" || w.Config.Test.Run != "" {
		return ""
	}
	var typed []string
	for _, project := range w.BaseTree().Projects {
		typed = append(typed, project.Typed())
	}
	return strings.Join([]string{
		"setup: " + strconv.Quote(cmp.Or(w.BaseTree().SetupCommand(), "true")) + " # installs what the tests need",
		w.BaseTree().Tree.Recipe().AsConfig() + "# Uncomment what applies.",
		"# test:",
		"#   run: " + strconv.Quote(cmp.Or(strings.Join(typed, " && "), "./scripts/test")),
		"#   junit: reports/*.xml # where that command writes its report",
		`# env: {DATABASE_URL: "postgres://127.0.0.1/test"}`,
		"# services:",
		`#   db: {image: "postgres:16", env: {POSTGRES_PASSWORD: test}}`,
	}, "\n") + "\n"
}

// runnable widens a selection to the whole suite where its tests may run only once they are built, under other names.
func (w *Workbench) runnable(ctx context.Context, selection testcmd.Selection) (testcmd.Selection, error) {
	if selection.All() || selection.None() {
		return selection, nil
	}
	baseline, err := w.Baseline(ctx)
	if err != nil {
		return testcmd.Everything(), err
	}
	for _, project := range w.BaseTree().Projects {
		tests := baseline.Of(project)
		mayBeBuilt := func(file string) bool {
			return project.Owns(file) && !slices.ContainsFunc(tests, func(t testresult.Test) bool { return t.File == file && !t.Built })
		}
		if slices.ContainsFunc(tests, func(t testresult.Test) bool { return t.Built }) && slices.ContainsFunc(selection.Files, mayBeBuilt) {
			return testcmd.Everything(), nil
		}
	}
	return selection, nil
}
