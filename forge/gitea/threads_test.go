package gitea

import "testing"

func TestOnlyALaterServerIsSentAReply(t *testing.T) {
	for version, want := range map[string]bool{"1.25.5": false, "1.27.0+dev-1-gabc": true, "28.0.0": true, "11.0.1+gitea-1.22.0": false, "": false} {
		if got := takesReplies(version); got != want {
			t.Errorf("%q: got %t", version, got)
		}
	}
}
