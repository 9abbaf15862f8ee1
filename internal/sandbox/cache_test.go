package sandbox_test

import (
	"os"
	"path/filepath"
	"testing"

	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/hostfs"
)

func inCache(t *testing.T, box *sandbox.Box, script string) string {
	t.Helper()
	return succeeds(t, box, "cd '"+box.Inside(sandbox.Cache)+"'; "+script)
}

// publish runs a script as a base would.
func publish(t *testing.T, s *sandbox.Sandbox, cache, script string) {
	t.Helper()
	base := open(t, s, sandbox.Layout{Cache: cache, KeepCache: true})
	inCache(t, base, script)
	check(t, base.Close())
}

func filledCache(t *testing.T, s *sandbox.Sandbox, script string) string {
	t.Helper()
	cache := filepath.Join(t.TempDir(), "a,b:c")
	t.Cleanup(func() { check(t, hostfs.RemoveTree(cache)) })
	publish(t, s, cache, script)
	return cache
}

func TestCacheKeepsOnlyTheBasesWrites(t *testing.T) {
	eachKind(t, func(t *testing.T, cfg sandbox.Config) {
		s := newSandbox(t, cfg)
		cache := filledCache(t, s, "mkdir mod old; echo base > mod/a; echo base > old/a")
		change := open(t, s, sandbox.Layout{Cache: cache})
		inCache(t, change, "echo poison >> mod/a; echo poison > mod/b; rm -r old; mkdir old; chmod 555 mod")
		if got := inCache(t, change, "cat mod/*; ls old"); got != "base\npoison\npoison\n" {
			t.Errorf("the box's own view: %q", got)
		}
		check(t, change.Close())
		if got := inCache(t, open(t, s, sandbox.Layout{Cache: cache}), "cat mod/* old/*"); got != "base\nbase\n" {
			t.Errorf("another box's view: %q", got)
		}
	})
}

func TestACacheDoesNotChangeWhileItIsBorrowed(t *testing.T) {
	const look = "grep -r . . | sort"
	eachKind(t, func(t *testing.T, cfg sandbox.Config) {
		s := newSandbox(t, cfg)
		cache := filledCache(t, s, "mkdir mod remade; for f in mod/edited mod/gone mod/same remade/old; do echo 1 > $f; done")
		early := open(t, s, sandbox.Layout{Cache: cache})
		before := inCache(t, early, look)

		writer := open(t, s, sandbox.Layout{Cache: cache, KeepCache: true})
		inCache(t, writer, "echo 2 > mod/edited; rm -r mod/gone remade; mkdir remade; echo 2 > remade/new; chmod 555 mod remade")
		meanwhile := open(t, s, sandbox.Layout{Cache: cache})
		check(t, writer.Close())
		for _, reader := range []*sandbox.Box{early, meanwhile} {
			if got := inCache(t, reader, look); got != before {
				t.Errorf("a box that was using the cache now sees %q", got)
			}
			check(t, reader.Close())
		}
		if got := inCache(t, open(t, s, sandbox.Layout{Cache: cache}), look); got != "./mod/edited:2\n./mod/same:1\n./remade/new:2\n" {
			t.Errorf("a later box sees %q", got)
		}
		if left, _ := os.ReadDir(cache); len(left) != 1 {
			t.Errorf("the cache's folder holds %v", left)
		}
	})
}

func TestTwoBasesAtOnceSeeNothingOfEachOtherAndLoseNothing(t *testing.T) {
	eachKind(t, func(t *testing.T, cfg sandbox.Config) {
		s := newSandbox(t, cfg)
		layout := sandbox.Layout{Cache: filledCache(t, s, "touch old"), KeepCache: true}
		first, second := open(t, s, layout), open(t, s, layout)
		inCache(t, first, "mkdir mod; touch mod/first")
		check(t, first.Close())
		if got := inCache(t, second, "mkdir mod; touch mod/second; ls mod"); got != "second\n" {
			t.Errorf("the second sees %q", got)
		}
		check(t, second.Close())
		if got := inCache(t, open(t, s, layout), "ls old mod/*"); got != "mod/first\nmod/second\nold\n" {
			t.Errorf("a later box sees %q", got)
		}
	})
}

func TestPublishingACacheFollowsNoLink(t *testing.T) {
	s, outside := newSandbox(t, sandbox.Config{}), filepath.Dir(write(t, t.TempDir()+"/kept", "kept"))
	cache := filledCache(t, s, "ln -s "+outside+" mod")
	open(t, s, sandbox.Layout{Cache: cache})
	publish(t, s, cache, "rm mod; mkdir mod; touch mod/planted")
	if left, _ := os.ReadDir(outside); len(left) != 1 || left[0].Name() != "kept" {
		t.Errorf("the folder outside holds %v", left)
	}
}

func TestCacheOverItsLimitLosesItsLargestParts(t *testing.T) {
	eachKind(t, func(t *testing.T, cfg sandbox.Config) {
		cfg.Limits.Cache = 1 << 20
		s := newSandbox(t, cfg)
		cache := filledCache(t, s, "mkdir small large; echo kept > small/a; head -c 600000 /dev/zero > large/a")
		reader := open(t, s, sandbox.Layout{Cache: cache})
		publish(t, s, cache, "head -c 600000 /dev/zero > large/b; chmod 555 large")
		if got := inCache(t, reader, "ls"); got != "large\nsmall\n" {
			t.Errorf("a box that was using the cache now sees %q", got)
		}
		if got := inCache(t, open(t, s, sandbox.Layout{Cache: cache}), "ls -A; cat small/a"); got != "small\nkept\n" {
			t.Errorf("a later box sees %q", got)
		}
	})
}

func TestWhatTheCacheHeldDoesNotCountAgainstACommand(t *testing.T) {
	eachKind(t, func(t *testing.T, cfg sandbox.Config) {
		cache := filledCache(t, newSandbox(t, cfg), "head -c 2000000 /dev/zero > large")
		cfg.Limits.Disk = 1 << 20
		s := newSandbox(t, cfg)
		for _, keep := range []bool{true, false} {
			box := open(t, s, sandbox.Layout{Cache: cache, KeepCache: keep})
			// A command that has written this much and failed has its box measured.
			if result, _ := run(t, box, sandbox.Command{}, "head -c 800000 /dev/zero > own; exit 3"); result.Stopped() != "" {
				t.Errorf("keep %v: %s", keep, result.Stopped())
			}
		}
	})
}
