package journey_test

import (
	"slices"
	"testing"
)

// Both play on every forge, but make test has time only for the first.
var (
	everyday = slices.Concat(journeys, approvals, turns, followUps, pullChecks, merges, interruptions, overrulings)
	rarer    = slices.Concat(repositories, movingBases, othersPulls, rarerMerges, slowReviews, nothingLost, waysOn, teamwork)
)

func TestOnGitHub(t *testing.T) { playOnSimulator(t, everyday) }
