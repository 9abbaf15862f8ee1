package journey_test

import (
	"slices"
	"testing"
)

var onEveryForge = slices.Concat(journeys, approvals, turns, followUps, repositories, movingBases, othersPulls, pullChecks, interruptions, waysOn, teamwork)

func TestOnGitHub(t *testing.T) { playOnSimulator(t, onEveryForge) }
