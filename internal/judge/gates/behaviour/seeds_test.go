package behaviour

import (
	"testing"

	"proofmill/internal/lang/calls"
)

func TestACallWithAnOpaqueArgumentHasItsTwinOnlyInTheSamePlace(t *testing.T) {
	seed := func(anchor string) calls.Seed {
		arguments := calls.Value{Kind: calls.List, Items: []calls.Value{{Kind: calls.Object}}}
		return calls.Seed{Input: calls.Input{Anchor: anchor, Arguments: arguments}}
	}
	onBase, key := []calls.Seed{seed("first#1"), seed("second#1")}, seed("").Key()
	if twin := twinsOf([]calls.Seed{seed("second#1"), seed("first#1")}, onBase)[key]; twin == nil || twin.Anchor != "second#1" {
		t.Errorf("an old test's call has the twin %+v", twin)
	}
	if twin := twinsOf([]calls.Seed{seed("added#1"), seed("first#1")}, onBase)[key]; twin != nil {
		t.Errorf("a new test's call has the twin %+v", twin)
	}
}
