package forge_test

import (
	"testing"

	"proofmill/forge"
)

func TestTheBotsPullIsKnownByEitherPrefix(t *testing.T) {
	bot := forge.User{ID: 7}
	for branch, want := range map[string]bool{
		"proofmill/1-fix-3f9a1c": true, "proofmill--1-fix-3f9a1c": true, "proofmill": false, "proofmill-config": false,
	} {
		if got := (forge.Contribution{Author: bot, Branch: branch}).IsOwn(bot); got != want {
			t.Errorf("%s: %v", branch, got)
		}
	}
}
