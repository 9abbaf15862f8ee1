//go:build integration

package journey_test

import (
	"slices"
	"testing"
)

// These need no real service, but many wait out real retries, which is too slow for make test.
func TestTheRestOnGitHub(t *testing.T) {
	playOnSimulator(t, slices.Concat(rarer, onlyOnGitHub, publishing, secrets, sessions, mergeQueues, checkedQueues, stacks, outages))
}
