package journey_test

import (
	"slices"
	"testing"
)

// Both play on every forge, but make test has time only for the first.
var (
	everyday = slices.Concat(journeys, approvals, turns, followUps, pullChecks)
	rarer    = slices.Concat(merges, interruptions, overrulings, repositories, movingBases, othersPulls, rarerMerges, slowReviews, nothingLost, waysOn, teamwork)
)

func TestOnGitHub(t *testing.T) { playOnSimulator(t, everyday) }
