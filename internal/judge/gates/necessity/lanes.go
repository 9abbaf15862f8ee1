package necessity

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"proofmill/internal/judge"
	"proofmill/internal/sandbox"
)

// maxLanes bounds the checkouts in which mutants are tried at once, since each has its own copy of the packages.
const maxLanes = 4

// timedMutants allows for a first mutant that has the tests linked or loaded.
const timedMutants = 2

// tryInLanes times the first mutants, and shares the others out among as many checkouts as pay for their start.
// The argument is how long this checkout took to become ready.
func (s *search) tryInLanes(ctx context.Context, start time.Duration) error {
	mutants := s.inOrder(s.mutants)
	timed := min(len(mutants), timedMutants)
	if err := s.tryEach(ctx, mutants[:timed]); err != nil {
		return err
	}
	return s.tryShares(ctx, byLine(mutants[timed:], s.lanesFor(mutants[timed:], start)))
}

func (s *search) lanesFor(mutants []*mutant, start time.Duration) int {
	if !s.own.Holds || s.Bench.Sandbox.Kind() == sandbox.None {
		return 1
	}
	if s.whole.Run == nil {
		start += s.OnBase.Duration // each lane may need the whole suite's control
	}
	due := slices.DeleteFunc(slices.Clone(mutants), s.isNeedless)
	return min(1+int(time.Duration(len(due))*s.lastTry/(2*start+1)), runtime.GOMAXPROCS(0), maxLanes)
}

// byLine keeps each line's mutants in one share. What becomes of a mutant then does not depend on the number of shares.
func byLine(mutants []*mutant, count int) [][]*mutant {
	shares, shareOf := make([][]*mutant, count), map[Line]int{}
	for _, m := range mutants {
		if _, known := shareOf[m.Line]; !known {
			shareOf[m.Line] = len(shareOf) % count
		}
		shares[shareOf[m.Line]] = append(shares[shareOf[m.Line]], m)
	}
	return slices.DeleteFunc(shares, func(share []*mutant) bool { return len(share) == 0 })
}

// tryShares tries the first share here, and each other in a lane of its own. A share comes back if the tests do not pass in its lane.
func (s *search) tryShares(ctx context.Context, shares [][]*mutant) error {
	if len(shares) == 0 {
		return nil
	}
	group, groupCtx := errgroup.WithContext(ctx)
	var lanes []*search
	for _, share := range shares[1:] {
		lane := s.newLane(share)
		lanes = append(lanes, lane)
		group.Go(func() error { return lane.runLane(groupCtx) })
	}
	group.Go(func() error { return s.tryAll(groupCtx, shares[0]) })
	err := group.Wait()
	for _, lane := range lanes {
		s.merge(lane)
		if err == nil && !lane.own.Holds {
			err = s.tryAll(ctx, lane.mutants)
		}
	}
	return err
}

func (s *search) newLane(share []*mutant) *search {
	lane := &search{Lab: s.Fork(), mutants: share, own: s.own, whole: s.whole, missed: maps.Clone(s.missed)}
	for _, proof := range s.result.Criteria {
		lane.result.Criteria = append(lane.result.Criteria, judge.Proof{Criterion: proof.Criterion})
	}
	return lane
}

// runLane starts with a control of its own, since a checkout in which the tests fail would catch every mutant.
func (s *search) runLane(ctx context.Context) (err error) {
	if s.own, err = s.control(ctx, s.own.Selection); err != nil || !s.own.Holds {
		return err
	}
	return s.tryAll(ctx, s.mutants)
}

func (s *search) merge(lane *search) {
	s.result.Commands = append(s.result.Commands, lane.result.Commands...)
	order := map[string]int{}
	for i, m := range slices.Backward(s.mutants) {
		order[m.place()] = i + 1
	}
	for i, proof := range lane.result.Criteria {
		own := &s.result.Criteria[i].Code
		*own = append(*own, slices.DeleteFunc(proof.Code, func(place string) bool { return slices.Contains(*own, place) })...)
		slices.SortStableFunc(*own, func(a, b string) int { return order[a] - order[b] })
	}
}
