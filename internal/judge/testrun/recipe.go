package testrun

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"

	"proofmill/internal/config"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/workspace"
)

// levels are in the order in which they are tried: steps cost time on every tree, so they run only where the base needs them.
var levels = []string{config.RecipeSettings, config.RecipeSteps, config.RecipeNone}

// WithBestRecipe returns a workbench with as much of the workflows' recipe as works on the base. Its config says how much that is.
// Unless the config or a workflow has services, it also has the servers that the base's tests turn out to need.
func WithBestRecipe(ctx context.Context, options workspace.Options) (*Workbench, error) {
	if options.Config.Recipe != "" {
		return New(ctx, options)
	}
	first, err := atLevel(ctx, options, levels[0])
	if err != nil {
		return nil, err
	}
	if len(first.Config.Services) > 0 {
		return first.withBestLevel(ctx, options)
	}
	kept, key, err := first.keptServers(ctx)
	if options.Config.Services = kept; len(kept) > 0 && err == nil {
		first, err = atLevel(ctx, options, levels[0])
	}
	if err != nil {
		return nil, err
	}
	best, err := first.withBestLevel(ctx, options)
	if err != nil {
		return nil, err
	}
	best.Servers = kept
	if best, err = best.withServers(ctx, options); err != nil || reflect.DeepEqual(best.Servers, kept) {
		return best, err
	}
	found, _ := json.Marshal(best.Servers) // text always encodes
	return best, options.Store.CacheResult(ctx, key, found)
}

func atLevel(ctx context.Context, options workspace.Options, level string) (*Workbench, error) {
	options.Config.Recipe = level
	return New(ctx, options)
}

// withBestLevel starts from the workbench of the first level. The choice is kept until the workflows or the config change, or the base stops working with it.
func (w *Workbench) withBestLevel(ctx context.Context, options workspace.Options) (*Workbench, error) {
	if len(w.BaseTree().Tree.Recipe().Files) == 0 {
		w.Config.Recipe = ""
		return w, nil
	}
	key, err := workspace.Digest("recipe", w.BaseTree().Tree.Jobs(), options.Config.Image, options.Config.Setup, options.Config.Test, options.Config.Env, options.Config.Services)
	if err != nil {
		return nil, err
	}
	kept, err := options.Store.Result(ctx, key)
	if err != nil {
		return nil, err
	}
	order := levels
	if slices.Contains(levels, string(kept)) {
		order = slices.Concat([]string{string(kept)}, levels)
	}
	best, works, err := tryLevels(ctx, order, len(kept) > 0, func(level string) (*Workbench, error) {
		if level == levels[0] {
			return w, nil
		}
		return atLevel(ctx, options, level)
	})
	if err != nil {
		return nil, err
	}
	best.PassedOver = w.PassedOver // a level that takes nothing does not know of the image
	if works && best.Config.Recipe != string(kept) {
		err = options.Store.CacheResult(ctx, key, []byte(best.Config.Recipe))
	}
	return best, err
}

// tryLevels stops at a level under which nothing fails, or at a kept one that still works. It runs no way of testing twice.
func tryLevels(ctx context.Context, order []string, firstIsKept bool, open func(level string) (*Workbench, error)) (best *Workbench, works bool, err error) {
	var bestBase Baseline
	tried := map[string]bool{}
	for i, level := range order {
		if level == config.RecipeNone && bestBase.mostlyPasses() {
			continue // the few tests that fail would not be mended by having no services and no variables
		}
		bench, err := open(level)
		if err != nil {
			return nil, false, err
		}
		if worth, err := bench.isWorthTrying(ctx, tried, bestBase); err != nil {
			return nil, false, err
		} else if !worth {
			continue
		}
		base, err := bench.Baseline(ctx)
		if err != nil {
			return nil, false, err
		}
		if best == nil || base.isBetterThan(bestBase) {
			best, bestBase = bench, base
		}
		if base.Problem == nil && (len(base.Tests) > 0 && base.Clean() || i == 0 && firstIsKept) {
			break
		}
	}
	return best, bestBase.Problem == nil, nil
}

// isWorthTrying is false of a way of testing that was tried, and of one that mends none of the best's few failures.
func (w *Workbench) isWorthTrying(ctx context.Context, tried map[string]bool, best Baseline) (bool, error) {
	way, err := w.Key(ctx, w.BaseTree(), testcmd.Everything())
	if err != nil || tried[way] {
		return false, err
	}
	tried[way] = true
	if !best.mostlyPasses() {
		return true, nil
	}
	return w.mayMend(ctx, best.Failures())
}

// mayMend runs on the base only the tests that failed under another recipe, and is false if none of them passes.
func (w *Workbench) mayMend(ctx context.Context, failures []testresult.Test) (bool, error) {
	selection := testcmd.SelectionOf(failures)
	if selection.All() || slices.ContainsFunc(failures, func(t testresult.Test) bool { return !t.Real() || t.Built }) {
		return true, nil
	}
	checkout := &Checkout{Checkout: w.BaseCheckout(), bench: w, measuresBase: true}
	run, err := checkout.Retest(ctx, w.Base, selection)
	if err = errors.Join(err, checkout.Close()); err != nil {
		return false, err
	}
	return !run.SetupFailed && slices.ContainsFunc(failures, func(t testresult.Test) bool { return !run.Failed(t) }), nil
}

func (b Baseline) mostlyPasses() bool {
	return b.Run != nil && b.Problem == nil && b.Count(testresult.Passed) >= 20*len(b.Failures()) && b.Count(testresult.Passed) > 0
}

func (b Baseline) isBetterThan(other Baseline) bool {
	if b.Problem != nil || other.Problem != nil {
		return b.Problem == nil
	}
	return b.Count(testresult.Passed) > other.Count(testresult.Passed)
}
