package behaviour

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"proofmill/internal/judge"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/calls"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/testcmd"
)

// side is one version of the code, with the targets watched, in a checkout of its own.
type side struct {
	name     string
	checkout *testrun.Checkout
	tree     string
	files    map[string]string
	// copies has the files of tests in which literals are varied, once that has begun.
	copies map[string]string
	// tests are those from inside which it makes its calls.
	tests testcmd.Selection
	runs  judge.Result
	// statements are by the number that a step has.
	statements []statement
	// limits come from the first run, which made no calls of its own.
	limits testrun.Limits
}

type statement struct {
	in *file
	parsed.Statement
	// affected is as in its function's target.
	affected bool
}

// along lists the statements of a path.
func (s *side) along(path string) (statements []statement) {
	for step := range strings.SplitSeq(path, ",") {
		if n, err := strconv.Atoi(step); err == nil && 0 <= n && n < len(s.statements) {
			statements = append(statements, s.statements[n])
		}
	}
	return statements
}

// The values that a harness reads and writes.
const (
	planValue = "plan"
	logValue  = "calls"
)

var placeValues = strings.NewReplacer(calls.PlanMark, testrun.ValueFile(planValue), calls.LogMark, testrun.ValueFile(logValue))

// watch alters a tree's files so that the targets count their steps, and those that are called take inputs.
func (s *side) watch(ctx context.Context, c *code, targets []*target) error {
	view, err := c.Bench.View(ctx, s.tree)
	if err != nil {
		return err
	}
	s.files, s.statements = map[string]string{}, nil
	var paths []string
	for _, t := range targets {
		paths = append(paths, t.in.Path)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		in := c.read(view.Entries[name])
		if in == nil {
			continue
		}
		splices := s.splicesFor(in, targets)
		if len(splices) == 0 {
			continue
		}
		runtime, added := in.harness.Runtime(in.Source, func(file string) string { return c.Text(view.Entries[file]) })
		maps.Copy(s.files, added)
		s.files[name] = alter.Apply(in.Text, slices.Concat(runtime, splices))
	}
	for name, text := range s.files {
		s.files[name] = placeValues.Replace(text)
	}
	maps.Copy(s.files, s.copies)
	return nil
}

// splicesFor puts the hooks first, so that each comes before its function's first step.
func (s *side) splicesFor(in *file, targets []*target) []alter.Splice {
	var hooks, steps []alter.Splice
	affected, indexes := map[int]bool{}, map[int]int{}
	for id, t := range targets {
		index, found := in.find(keyOf(t.Callable))
		if !found || t.in.Path != in.Path {
			continue
		}
		indexes[id] = index
		for i := range in.StatementsIn(parsed.Span{Start: in.Functions[index].Body + 1, End: in.Functions[index].End}) {
			if !t.entry {
				affected[i] = affected[i] || t.affected
			}
		}
	}
	for _, i := range slices.Sorted(maps.Keys(affected)) {
		steps = append(steps, in.CallBefore(in.Source, in.Statements[i], fmt.Sprintf(in.harness.StepCall, len(s.statements)))...)
		s.statements = append(s.statements, statement{in, in.Statements[i], affected[i]})
	}
	for _, id := range slices.Sorted(maps.Keys(indexes)) {
		if targets[id].called {
			hooks = append(hooks, in.harness.Hook(in.Source, in.callables[indexes[id]], id, steps)...)
		}
	}
	return slices.Concat(hooks, steps)
}

// A made-up input may loop for ever, and allocate as it does.
const (
	spareTime   = 20 * time.Second
	spareMemory = 512 << 20
)

// run runs the tests, from inside which the plan's calls are made. They may take some more time than the tests do.
func (s *side) run(ctx context.Context, purpose, plan string, more time.Duration) (calls.Log, *testrun.Run, error) {
	if s.tests.None() {
		return calls.Log{}, &testrun.Run{}, nil
	}
	limits := s.limits
	if limits.Time == 0 {
		limits.Memory = testrun.MeasureOnly
	} else {
		limits.Time += more
	}
	started := time.Now()
	seen, err := s.checkout.Try(ctx, testrun.Experiment{
		Tree: s.tree, Files: s.files, Tests: s.tests, Given: map[string]string{planValue: plan}, Collect: []string{logValue},
		SameCode: true, Limits: limits,
	})
	if err != nil {
		return calls.Log{}, nil, err
	}
	if s.limits.Time == 0 {
		s.limits = testrun.Limits{Time: spareTime + 4*time.Since(started), Memory: spareMemory + 2*seen.PeakMemory}
	}
	s.runs.RestsOn("tests on "+s.name+", "+purpose, seen.Run)
	log := calls.ReadLog(seen.Values[logValue])
	for i, seed := range log.Seeds {
		log.Seeds[i].Place = seen.Relative(seed.Place)
	}
	return log, seen.Run, nil
}

// throwsOnPurpose reports whether a statement itself throws, as opposed to breaking.
func (s *side) throwsOnPurpose(number int) bool {
	if number < 0 || number >= len(s.statements) {
		return false
	}
	at := s.statements[number]
	return at.in.Throws.Starts(at.in.Of(at.Span))
}
