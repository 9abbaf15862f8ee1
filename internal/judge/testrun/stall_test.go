package testrun

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"proofmill/internal/lang/testcmd"
)

func TestOnlyASuiteThatGetsNowhereIsStopped(t *testing.T) {
	const whole = time.Hour
	for _, tc := range []struct {
		name             string
		running          func(elapsed time.Duration) []string
		prints, compiles bool
		want             time.Duration
	}{
		{"a test that hangs and prints", func(time.Duration) []string { return []string{"a"} }, true, true, patience},
		{"a silent runner", func(time.Duration) []string { return nil }, false, false, patience},
		{"a silent compiler", func(time.Duration) []string { return nil }, false, true, patienceWithBuilds},
		{"a runner that prints", func(time.Duration) []string { return nil }, true, false, whole},
		{"many slow, silent tests", func(d time.Duration) []string { return []string{fmt.Sprint(d.Truncate(2 * time.Minute))} }, false, false, whole},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			ctx, cancel := context.WithTimeout(t.Context(), whole)
			defer cancel()
			dog := &watchdog{}
			dog.job = testcmd.Job{Running: func() []string {
				if tc.prints {
					dog.printed.Add(1)
				}
				return tc.running(time.Since(start))
			}}
			err := dog.await(ctx, tc.compiles)
			if took := time.Since(start).Truncate(time.Minute); took != tc.want || (err == nil) != (tc.want == whole) {
				t.Errorf("%s: %v after %v, want %v", tc.name, err, took, tc.want)
			}
		})
	}
}

func TestANewTestHasMoreTimeThanAnOldOne(t *testing.T) {
	const whole = time.Hour
	limits := timeouts{tests: time.Minute, whole: 2 * time.Minute, old: map[string]bool{"old": true}}
	for name, tc := range map[string]struct {
		running func(elapsed time.Duration) []string
		want    time.Duration
	}{
		"an old test hangs beside new ones": {func(d time.Duration) []string { return []string{"old", d.String()} }, limits.tests},
		"a new test hangs":                  {func(time.Duration) []string { return []string{"new"} }, limits.tests + patience},
		"the runner names no test":          {func(time.Duration) []string { return nil }, limits.whole + patience},
		"many slow, new tests":              {func(d time.Duration) []string { return []string{d.Truncate(patience).String()} }, whole},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			ctx, cancel := context.WithTimeout(t.Context(), whole)
			defer cancel()
			dog := &watchdog{job: testcmd.Job{Running: func() []string { return tc.running(time.Since(start)) }}}
			err := dog.awaitNew(ctx, limits)
			if took := time.Since(start).Truncate(time.Minute); took != tc.want || (err == nil) != (tc.want == whole) {
				t.Errorf("%s: %v after %v, want %v", name, err, took, tc.want)
			}
		})
	}
}
