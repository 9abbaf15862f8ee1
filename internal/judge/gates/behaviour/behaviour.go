// Package behaviour is the gate that shows what else a change changes.
//
// It calls the changed functions on the base and on the change with the same inputs, which it varies from the calls
// that the tests make. It reports only what it saw twice on each side. A difference may be meant, so the gate never fails.
package behaviour

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/tests"
	"proofmill/internal/judge/suite"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/sandbox"
	"proofmill/internal/text/usertext"
)

const name = "behaviour-diff"

// Gate is unverified while a difference needs a person.
var Gate = judge.Gate{Name: name, Stage: judge.Running, Needs: []judge.Need{Compared}, Run: run}

var (
	// Differences has the most telling first.
	Differences = judge.NewData[[]Difference](name, "differences")
	// Extent says how much was compared.
	Extent = judge.NewData[*Coverage](name, "compared")
)

// Kind is the sort of a difference.
type Kind string

// The kinds, the most telling first.
const (
	Crash     Kind = "crash"
	SameCrash Kind = "same-crash"
	Mutates   Kind = "mutates"
	Removed   Kind = "removed"
	Value     Kind = "value"
	Accepts   Kind = "accepts"
)

var kinds = []Kind{Crash, SameCrash, Mutates, Removed, Value, Accepts}

// Difference is one call that the two versions treat differently, or one public name.
type Difference struct {
	// ID names the row to `proofmill replay`.
	ID     string `json:"id,omitempty"`
	Kind   Kind   `json:"kind"`
	Call   string `json:"call"`
	Before string `json:"before"`
	After  string `json:"after"`
	Path   string `json:"path"`
	Line   int    `json:"line"`
	// NeedsPerson is set if the difference holds the change up until it is signed off.
	NeedsPerson bool `json:"needs_person"`

	function string
	public   bool
}

// What stands for a result where a call neither returned nor threw.
const (
	hangs = "does not end"
	dies  = "ends the process"
)

// Threw reports whether Before is an error.
func (d Difference) Threw() bool {
	return (d.Kind == SameCrash || d.Kind == Accepts) && isError(d.Before)
}

// Throws reports whether After is an error.
func (d Difference) Throws() bool {
	return (d.Kind == SameCrash || d.Kind == Crash) && isError(d.After)
}

func isError(result string) bool { return result != hangs && result != dies }

// Sentence says the difference in plain text.
func (d Difference) Sentence() string {
	tell := func(result string, isError bool) string {
		if isError {
			return "throws " + result
		}
		return result
	}
	if d.Kind == SameCrash {
		return fmt.Sprintf("%s still fails in the way that the change mends for another input: %s", d.Call, d.After)
	}
	return fmt.Sprintf("%s. Before: %s. Now: %s", d.Call, tell(d.Before, d.Threw()), tell(d.After, d.Throws()))
}

// Comparison is what the two versions were seen to do.
type Comparison struct {
	Differences []Difference
	Coverage
	// Skipped says why nothing was tried, if that is so.
	Skipped string
	runs    judge.Result
}

// Compared is a pass's comparison. It does not depend on what the change claims.
var Compared = judge.NewFact(func(ctx context.Context, pass *judge.Pass) (Comparison, error) { return compare(ctx, pass, "") })

// The most rows and functions that are listed, and the longest text in a row.
const (
	maxListed = 20
	maxText   = 300
)

// compare may be given the id of the only row that is sought.
func compare(ctx context.Context, pass *judge.Pass, row string) (Comparison, error) {
	code, err := readCode(ctx, pass)
	if err != nil || len(code.changed) == 0 {
		return Comparison{Skipped: "No source changed in a language whose functions can be called."}, err
	}
	found := Comparison{Differences: code.removed()}
	switch {
	case pass.Bench.Sandbox.Kind() == sandbox.None:
		found.Skipped = "Code is called with inputs that nobody has seen only in a sandbox."
	case !suite.WillRunWhole(ctx, pass):
		found.Skipped = suite.RestNotRun
	default:
		err = found.call(ctx, pass, code, row)
	}
	for i, d := range found.Differences {
		shown := func(text string) string {
			return usertext.Clip(pass.Bench.Redacted(strings.ToValidUTF8(text, "?")), maxText)
		}
		found.Differences[i].Call, found.Differences[i].Before, found.Differences[i].After = shown(d.Call), shown(d.Before), shown(d.After)
		found.Differences[i].ID = rowID(found.Differences[i])
	}
	return found, err
}

func (c *Comparison) call(ctx context.Context, pass *judge.Pass, code *code, row string) error {
	s, err := suite.Of(ctx, pass)
	if err != nil {
		return err
	}
	if base, err := pass.Bench.Baseline(ctx); err != nil || base.Problem != nil {
		c.Skipped = cmp.Or(base.Problem, &testrun.Problem{}).Cause
		return err
	}
	budget := pass.Bench.Config.BehaviourDiff.Budget
	effort := min(max(1, int(budget/time.Minute)), maxEffort)
	targets, err := code.targets(ctx, effort*maxTargets)
	if err != nil {
		return err
	}
	limited, stop := context.WithTimeout(ctx, cmp.Or(budget, min(5*time.Minute, 2*time.Minute+3*s.OnBase.Duration)))
	defer stop()
	search := newSearch(s, code, targets, effort)
	search.row = row
	err = search.run(limited)
	outOfTime := limited.Err() != nil && ctx.Err() == nil
	if err != nil && !outOfTime {
		return err
	}
	c.Differences, c.Coverage = append(c.Differences, search.differences()...), search.coverage(outOfTime)
	c.runs.Commands = slices.Concat(search.sides[onBase].runs.Commands, search.red.runs.Commands, search.sides[onHead].runs.Commands)
	return nil
}

func run(ctx context.Context, pass *judge.Pass) (judge.Result, error) {
	whole, _, err := pass.ResultOf(ctx, tests.Gate.Name)
	if err != nil || whole.Status == judge.Failed {
		return judge.LeftOut("The suite does not pass."), err
	}
	found, err := Compared.Of(ctx, pass)
	if err != nil {
		return judge.Result{}, err
	}
	if reason := found.WhyNothing(); reason != "" {
		return judge.LeftOut(reason), nil
	}
	differences := Weigh(found.Differences, pass.Expect)
	r := found.runs
	for _, d := range differences {
		if d.NeedsPerson {
			r.Add(judge.Warning, judge.Place{Path: d.Path, Line: d.Line}, d.Sentence())
		}
	}
	Differences.Set(&r, differences)
	found.NotCompared = found.NotCompared[:min(len(found.NotCompared), maxListed)]
	Extent.Set(&r, &found.Coverage)
	switch open := r.Count(judge.Warning); {
	case open > 0:
		return r.Unless("A person must look at " + judge.Plural(open, "difference") + " that no test shows."), nil
	case len(differences) > 0:
		return r.Conclude(fmt.Sprintf("%s that no test shows, in %s. None needs a person.", judge.Plural(len(differences), "difference"), found.Coverage), ""), nil
	}
	return r.Conclude(fmt.Sprintf("No difference found in %s, beyond what the tests show.", found.Coverage), ""), nil
}

// WhyNothing is empty if anything was compared.
func (c Comparison) WhyNothing() string {
	if c.Inputs+len(c.Differences) > 0 {
		return ""
	}
	if c.Skipped != "" || len(c.NotCompared) == 0 {
		return cmp.Or(c.Skipped, "No function that both versions have was changed.")
	}
	reason := fmt.Sprintf("%s was not compared: %s.", c.NotCompared[0].Function, c.NotCompared[0].Reason)
	if others := len(c.NotCompared) - 1; others > 0 {
		reason += " Nor could " + judge.Plural(others, "other function") + " be."
	}
	return reason
}

// Weigh marks the differences that need a person, and keeps the most telling.
func Weigh(found []Difference, expect judge.Expectations) []Difference {
	changesBehaviour := func(c judge.Criterion) bool { return c.ProvedBy() != judge.Preserved }
	refactors := !expect.Inferred && len(expect.Criteria) > 0 && !slices.ContainsFunc(expect.Criteria, changesBehaviour)
	differences := slices.Clone(found)
	for i, d := range differences {
		switch d.Kind {
		case Value, Accepts:
			differences[i].NeedsPerson = refactors && d.public
		case Removed: // whoever approved a criterion that names it has decided already
			differences[i].NeedsPerson = expect.Inferred || !slices.ContainsFunc(expect.Criteria, func(c judge.Criterion) bool { return mentions(c.Text, d.function) })
		default:
			differences[i].NeedsPerson = true
		}
	}
	rank := func(d Difference) int {
		if d.NeedsPerson {
			return slices.Index(kinds, d.Kind)
		}
		return len(kinds) + slices.Index(kinds, d.Kind)
	}
	slices.SortStableFunc(differences, func(a, b Difference) int { return rank(a) - rank(b) })
	return differences[:min(len(differences), maxListed)]
}
