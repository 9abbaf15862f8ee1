package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"proofmill/internal/agent/proxy"
	"proofmill/internal/sandbox"
)

// ErrUntried means that there was no model with which to try the key.
var ErrUntried = errors.New("the provider lists no models, and the config names none")

// Trial is what Try found.
type Trial struct {
	// Model answered. It is empty for an agent with no provider.
	Model string
	// Unpriced says how that model is charged, if its price is not known.
	Unpriced string
}

// Try makes one tiny model call. Given a Box, it first starts the CLI there, to
// call the very model that the CLI would. A refusal is a *RefusedError.
func (a *Agent) Try(ctx context.Context, box *sandbox.Box) (Trial, error) {
	if a.provider == nil {
		return Trial{}, nil
	}
	model := a.cfg.Model
	if box != nil && (!a.kind.generic || a.kind.speaks()) {
		var err error
		model, err = a.askedModel(ctx, box)
		if err != nil {
			return Trial{}, err
		}
	}
	// A gateway may have no list, and a key may be barred from it. So the list's error counts only for want of a model.
	offered, listErr := a.provider.Models(ctx)
	trial := Trial{Model: cmp.Or(model, proxy.Cheapest(offered))}
	if trial.Model == "" {
		return trial, a.explainEmptyList(listErr)
	}
	if _, known := a.provider.PricesOf(model, 0); model != "" && !known {
		trial.Unpriced = unpriced(model)
	}
	format := providers[a.cfg.Provider]
	err := a.provider.Ask(ctx, format.endpoint, trial.Model, fmt.Appendf(nil, format.ping, quote(trial.Model)))
	return trial, a.explain(err, offered)
}

func (a *Agent) explainEmptyList(err error) error {
	_, busy := errors.AsType[*BusyError](err)
	if busy || errors.Is(err, ErrUnauthorized) || errors.Is(err, ErrWorkspace) || errors.Is(err, ErrNoCredit) {
		return a.explain(err, nil)
	}
	return ErrUntried
}

func unpriced(model string) string {
	prices := proxy.DearestPrices()
	return fmt.Sprintf("%.100q is not in the price table of %s, so it is charged at the dearest known rate, $%g in and $%g out for a million tokens",
		model, proxy.PricesDate, prices.Input, prices.Output)
}

// askedFor ends a dry run at its first model call.
type askedFor struct{ model string }

func (e *askedFor) Error() string { return "the agent asked for " + e.model }

// askedModel starts the CLI and notes which model it calls. Nothing reaches the provider.
func (a *Agent) askedModel(ctx context.Context, box *sandbox.Box) (string, error) {
	call := Call{Prompt: "Say OK.", Limit: Limit{Time: 2 * time.Minute}}
	_, err := (&turn{Agent: a, call: call, box: box, modelName: a.cfg.Model, dryRun: true}).run(ctx)
	if asked, ok := errors.AsType[*askedFor](err); ok {
		return asked.model, nil
	}
	return "", cmp.Or[error](err, &ExitError{Code: 1, Output: "it ended without calling a model"})
}

// modelFor returns the model to name to the CLI, or "" to leave the choice to it.
func (a *Agent) modelFor(ctx context.Context, box *sandbox.Box) (string, error) {
	if a.cfg.Model != "" || !a.kind.choosesByEnv {
		return a.cfg.Model, nil
	}
	if known := a.defaultModel.Load(); known != nil {
		return *known, nil
	}
	model, err := a.askedModel(ctx, box)
	if err == nil {
		a.defaultModel.Store(&model)
	}
	return model, err
}
