package terminal

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyATerminalIsToldWhatLongWorkIsDoing(t *testing.T) {
	for _, tc := range []struct {
		name       string
		live, dumb bool
	}{{"a terminal", true, false}, {"a dumb terminal", false, true}, {"a file", false, false}} {
		synctest.Test(t, func(t *testing.T) {
			file, err := os.Create(filepath.Join(t.TempDir(), "screen"))
			if err != nil {
				t.Fatal(err)
			}
			defer file.Close()
			shown := 0
			showsMore := func() bool {
				time.Sleep(10 * time.Second) // on the bubble's clock
				synctest.Wait()
				screen, _ := os.ReadFile(file.Name())
				before := shown
				shown = strings.Count(string(screen), "setup: npm ci")
				return shown > before
			}
			p := &Progress{to: file, live: tc.live, dumb: tc.dumb}
			p.Begin("repository")
			p.Trace("setup", "npm ci")
			for i := range 5 {
				if got := showsMore(); got != (tc.live || tc.dumb) {
					t.Errorf("%s, in stretch %d: shows more is %v", tc.name, i, got)
				}
			}
			if p.Rest(); showsMore() {
				t.Errorf("%s is written to after the work", tc.name)
			}
		})
	}
}
