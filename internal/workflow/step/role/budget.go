package role

import (
	"context"
	"fmt"
	"math"

	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/step"
)

// allowance is what the tightest caps leave for one call.
type allowance struct {
	run.Spend
	// used is what the run has spent before the call.
	used run.Spend
	// caps names the setting behind each quantity.
	caps map[string]string
}

func (s *Play) allowance(ctx context.Context, node *pipeline.Node) (allowance, error) {
	totals, err := s.Store.Spent(ctx, s.Run)
	left := allowance{Spend: run.Spend{Time: math.MaxInt64, Tokens: math.MaxInt64, USD: math.MaxFloat64, Attempts: math.MaxInt}, used: totals.Run, caps: map[string]string{}}
	left.narrow("budget.node", s.Budget.Node, s.Record.Spent)
	left.narrow("budget.run", s.Budget.Run, totals.Run)
	left.narrow("budget.issue", s.Budget.Issue, totals.Issue)
	left.narrow("budget.repository_day", s.Budget.Day, totals.Day)
	if own := node.Timeout - s.Record.Spent.Time; node.Timeout > 0 && own < left.Time {
		left.Time, left.caps["time"] = own, fmt.Sprintf("the node's `timeout` of %s", node.Timeout)
	}
	return left, err
}

func (a *allowance) narrow(setting string, limit, used run.Spend) {
	name := func(key string, value any) string {
		return fmt.Sprintf("the operator's `%s.%s` of %v", setting, key, value)
	}
	if left := limit.Time - used.Time; left < a.Time {
		a.Time, a.caps["time"] = left, name("time", limit.Time)
	}
	if left := limit.Tokens - used.Tokens; left < a.Tokens {
		a.Tokens, a.caps["tokens"] = left, name("tokens", limit.Tokens)
	}
	if left := limit.USD - used.USD; left < a.USD {
		a.USD, a.caps["money"] = left, name("usd", limit.USD)
	}
	if left := limit.Attempts - used.Attempts; left < a.Attempts {
		a.Attempts, a.caps["attempts"] = left, name("attempts", limit.Attempts)
	}
}

func (a allowance) exhausted() string {
	switch {
	case a.USD <= 0:
		return "money"
	case a.Tokens <= 0:
		return "tokens"
	case a.Time <= 0:
		return "time"
	case a.Attempts <= 0:
		return "attempts"
	}
	return ""
}

// stop lets a pipeline route on a node's time-out. An operator's cap ends the run.
func (a allowance) stop(what string) *run.Failure {
	limit, budgeted := a.caps[what]
	if !budgeted {
		limit = "the operator's `sandbox.limits." + what + "`"
	}
	outcome := step.GiveUp(fmt.Sprintf("The agent was stopped at its limit on %s: %s.", what, limit), "Raise that limit, or ask for less in one go.", "")
	outcome.Final = budgeted && what != "time"
	return outcome
}
