package sandbox_test

import (
	"os"
	"path/filepath"
	"testing"

	"proofmill/internal/sandbox"
)

func inCache(t *testing.T, box *sandbox.Box, script string) string {
	t.Helper()
	return succeeds(t, box, "cd '"+box.Inside(sandbox.Cache)+"'; "+script)
}

func TestCacheOverItsLimitLosesItsLargestPartsOnceNobodyUsesIt(t *testing.T) {
	eachKind(t, func(t *testing.T, cfg sandbox.Config) {
		cfg.Limits.Cache = 1 << 20
		s, cache := newSandbox(t, cfg), filepath.Join(t.TempDir(), "cache")
		base := open(t, s, sandbox.Layout{Cache: cache, KeepCache: true})
		inCache(t, base, "mkdir small large; echo kept > small/a; head -c 2000000 /dev/zero > large/a; chmod 555 large")
		reader := open(t, s, sandbox.Layout{Cache: cache})
		check(t, base.Close())
		if got := inCache(t, reader, "ls"); got != "large\nsmall\n" {
			t.Errorf("a box that was using the cache now sees %q", got)
		}
		latecomer := open(t, s, sandbox.Layout{Cache: cache, KeepCache: true})
		if got := inCache(t, latecomer, "ls; touch late"); got != "" {
			t.Errorf("a full cache was lent again: %q", got)
		}
		check(t, reader.Close())
		if got := inCache(t, open(t, s, sandbox.Layout{Cache: cache}), "ls -A; cat small/a"); got != "small\nkept\n" {
			t.Errorf("after the last user left: %q", got)
		}
	})
}

func TestCacheThatWasNeverMeasuredIsBoundedToo(t *testing.T) {
	cache := filepath.Dir(write(t, t.TempDir()+"/cache/large", string(make([]byte, 2<<20))))
	open(t, newSandbox(t, sandbox.Config{Limits: sandbox.Limits{Cache: 1 << 20}}), sandbox.Layout{Cache: cache, KeepCache: true})
	if left, _ := os.ReadDir(cache); len(left) > 0 {
		t.Errorf("the cache still holds %v", left)
	}
}

func TestWhatTheCacheHeldDoesNotCountAgainstACommand(t *testing.T) {
	eachKind(t, func(t *testing.T, cfg sandbox.Config) {
		cfg.Limits.Disk = 1 << 20
		s := newSandbox(t, cfg)
		cache := filepath.Dir(write(t, t.TempDir()+"/cache/large", string(make([]byte, 2<<20))))
		for _, keep := range []bool{true, false} {
			box := open(t, s, sandbox.Layout{Cache: cache, KeepCache: keep})
			// A command that has written this much and failed has its box measured.
			if result, _ := run(t, box, sandbox.Command{}, "head -c 800000 /dev/zero > own; exit 3"); result.Stopped() != "" {
				t.Errorf("keep %v: %s", keep, result.Stopped())
			}
		}
	})
}
