package behaviour

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"proofmill/internal/judge/suite"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/calls"
)

// For each function at the least effort: the tests' calls that are varied, the inputs that are made of them, and the time that they may take.
const (
	maxSeeds    = 8
	maxVaried   = 150
	maxCallTime = 1500 * time.Millisecond
)

const (
	maxEffort = 20
	// maxExplorations bounds the rounds whose results lead to new inputs.
	maxExplorations = 4
	// closingRounds follow them: one to try the last new inputs, a shrinking, and two confirmations that a dying process cuts short.
	closingRounds = 4
	// confirmations is in how many processes each side must make a call before it is shown.
	confirmations = 2
	// repeats is how often a confirmation makes each call, so that chance seldom gives the same result.
	repeats = 3
)

// The two sides.
const (
	onBase = iota
	onHead
)

// search calls the targets on both sides, round after round.
type search struct {
	*suite.Suite
	code   *code
	effort int
	// row is the id of the only row that is sought, if any.
	row string
	// red is the base with the change's tests. It makes the calls for which no old test has the objects.
	red *side
	// onBase has the old tests' calls on the base, by function and the anchor that each has on the change.
	onBase map[string]string
	// recorded is the run in which the change's tests made their calls.
	recorded *testrun.Run
	// broken is set if the tests did not build with the targets watched.
	broken bool
	known  map[int]calls.Vocabulary
	evidence
	// added has each trial by its key.
	added map[string]*trial
}

func newSearch(s *suite.Suite, c *code, targets []*target, effort int) *search {
	sides := [2]*side{{name: "the base", checkout: s.Checkout()}, {name: "the change", checkout: s.Checkout()}}
	return &search{
		Suite: s, code: c, effort: effort, known: map[int]calls.Vocabulary{}, added: map[string]*trial{},
		red: &side{name: "the base with the change's tests", checkout: sides[onBase].checkout}, onBase: map[string]string{},
		evidence: evidence{targets: targets, sides: sides, authored: map[string]bool{}},
	}
}

func (s *search) run(ctx context.Context) error {
	if !slices.ContainsFunc(s.targets, func(t *target) bool { return t.oldIn != nil }) {
		return nil
	}
	files, err := s.chooseTests(ctx)
	if err != nil {
		return err
	}
	s.addEntries(files)
	tests := s.selecting(files)
	if tests.None() || countCalled(s.targets) == 0 {
		return nil
	}
	if err := s.record(ctx, tests); err != nil {
		return err
	}
	if err := s.compare(ctx, min(s.effort, maxExplorations)); err != nil {
		return err
	}
	return s.varyLiterals(ctx)
}

// compare makes the calls that are due, and those that follow from their results.
func (s *search) compare(ctx context.Context, explorations int) error {
	for round := 1; round <= explorations+closingRounds; round++ {
		unconfirmed := s.unconfirmed()
		due := [2][]int{s.due(onBase, unconfirmed), s.due(onHead, unconfirmed)}
		if len(due[onBase])+len(due[onHead]) == 0 {
			break
		}
		if err := s.replay(ctx, due); err != nil {
			return err
		}
		if round == 1 && explorations > 0 {
			if err := s.findAuthored(ctx); err != nil {
				return err
			}
			explorations += min(1, len(s.bestEntries())) // which have only been tried so far
		}
		if round <= explorations+1 {
			s.shrink()
		}
		if round <= explorations {
			s.explore(round)
		}
	}
	return nil
}

// findAuthored notes which of the errors that the tests meet on the base have a message that is written in the source.
func (s *search) findAuthored(ctx context.Context) error {
	const most = 10
	for _, t := range s.trials {
		if t.origin == madeUp || !t.isComparable() || !s.isAccident(onBase, t.on(onBase)) || s.failsAlike(t) {
			continue
		}
		message, _, _ := strings.Cut(t.on(onBase).Result.Text, "\n")
		if _, asked := s.authored[t.on(onBase).Result.Text]; asked || message == "" || len(s.authored) == most {
			continue
		}
		files, err := s.Bench.Repo.FilesWith(ctx, s.Base, []string{message}, s.Paths.Extensions())
		if err != nil {
			return err
		}
		s.authored[t.on(onBase).Result.Text] = slices.ContainsFunc(files, s.Paths.IsSourceCode)
	}
	return nil
}

func (s *search) add(from origin, inputs ...calls.Input) {
	for _, in := range inputs {
		if key := in.Key(); s.added[key] == nil {
			s.added[key] = &trial{Input: in, origin: from, due: [2]bool{true, true}}
			s.trials = append(s.trials, s.added[key])
		}
	}
}

// due lists the calls that a side has not tried, and those that must be confirmed. Any that ended a process come last.
func (s *search) due(side int, unconfirmed []int) (order []int) {
	for _, id := range unconfirmed {
		if s.trials[id].rounds[side] < confirmations {
			order = append(order, slices.Repeat([]int{id}, repeats)...)
		}
	}
	for id, t := range s.trials {
		if t.due[side] {
			order = append(order, id)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return s.trials[a].fatality(side) - s.trials[b].fatality(side) })
	return order
}

// replay runs the base beside the change.
func (s *search) replay(ctx context.Context, order [2][]int) error {
	inputs, plans := map[*side]map[int]calls.Input{}, map[*side][]int{}
	for version, ids := range order {
		for _, id := range ids {
			by, in := s.route(version, s.trials[id].Input)
			if inputs[by] == nil {
				inputs[by] = map[int]calls.Input{}
			}
			inputs[by][id], plans[by] = in, append(plans[by], id)
		}
	}
	var group errgroup.Group
	each := time.Duration(s.effort) * maxCallTime
	for version, sides := range [][]*side{{s.sides[onBase], s.red}, {s.sides[onHead]}} {
		group.Go(func() error {
			for _, by := range slices.DeleteFunc(sides, func(by *side) bool { return len(plans[by]) == 0 }) {
				log, _, err := by.run(ctx, "with other inputs", calls.Plan(inputs[by], plans[by], each), each*time.Duration(countCalled(s.targets)))
				if err != nil {
					return err
				}
				for id := range inputs[by] {
					s.trials[id].note(version, log.Outcomes[id], log.Interrupted)
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// route says where one version makes a call. The untouched base is best, since a new test may not build there, or may end its process.
func (s *search) route(version int, in calls.Input) (*side, calls.Input) {
	if version == onHead {
		return s.sides[onHead], in
	}
	anchor, lent := s.onBase[lender(in)]
	if !lent {
		return s.red, in
	}
	in.Anchor = anchor
	return s.sides[onBase], in
}

// lender names the test's call that an input needs. Any call of the function will do for one that has no objects.
func lender(in calls.Input) string {
	if !in.Arguments.IsBound() {
		in.Anchor = ""
	}
	return fmt.Sprint(in.Function, " ", in.Anchor)
}
