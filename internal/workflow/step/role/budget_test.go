package role

import (
	"strings"
	"testing"
	"time"

	"proofmill/internal/record/run"
)

func TestTheTightestCapStopsAnAgentAndIsNamed(t *testing.T) {
	perNode := run.Spend{Time: time.Hour, Tokens: 1000, USD: 5, Attempts: 3}
	perRun := run.Spend{Time: 4 * time.Hour, Tokens: 9000, USD: 20, Attempts: 30}
	for _, tc := range []struct {
		name      string
		node, run run.Spend
		want      string // empty if something of everything is left
		final     bool
	}{
		{name: "nearly all is spent", node: run.Spend{Tokens: 999, USD: 4.99, Attempts: 2}},
		{"the node's money", run.Spend{USD: 5}, run.Spend{USD: 5}, "money: the operator's `budget.node.usd` of 5", true},
		{"the run's money", run.Spend{}, run.Spend{USD: 21}, "money: the operator's `budget.run.usd` of 20", true},
		{"the run's tokens", run.Spend{}, run.Spend{Tokens: 9000}, "tokens: the operator's `budget.run.tokens` of 9000", true},
		{"the node's attempts", run.Spend{Attempts: 3}, run.Spend{}, "attempts: the operator's `budget.node.attempts` of 3", true},
		{"time, on which a pipeline may route", run.Spend{Time: time.Hour}, run.Spend{}, "time: the operator's `budget.node.time` of 1h0m0s", false},
	} {
		left := allowance{Spend: perRun.Plus(perRun), caps: map[string]string{}}
		left.narrow("budget.node", perNode, tc.node)
		left.narrow("budget.run", perRun, tc.run)
		what := left.exhausted()
		if (what == "") != (tc.want == "") {
			t.Errorf("%s: exhausted %q", tc.name, what)
		}
		if what == "" {
			continue
		}
		if got := left.stop(what); !strings.Contains(got.Stop.Reason, tc.want) || got.Final != tc.final {
			t.Errorf("%s: %q, final %t", tc.name, got.Stop.Reason, got.Final)
		}
	}
}
