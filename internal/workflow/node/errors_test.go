package node

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"proofmill/forge"
	"proofmill/internal/agent"
	"proofmill/internal/record/run"
	"proofmill/internal/store/query"
	"proofmill/internal/testkit/steptest"
	"proofmill/internal/workflow/workdir"
)

func TestAnErrorParksTheRunOrEndsIt(t *testing.T) {
	const (
		own  = "a step of proofmill's own went wrong"
		busy = "the model's provider is busy"
	)
	bug := errors.New("it broke on " + steptest.Secret)
	for _, tc := range []struct {
		name string
		err  error
		// The run was already parked so often, for this reason.
		outage  string
		outages int
		want    run.Outage // zero if the run ends
	}{
		{"the forge is down", &forge.UnavailableError{Cause: bug, RetryAfter: time.Minute}, own, 50, run.Outage{Reason: "the forge is unavailable", RetryAfter: time.Minute}},
		{"the provider is busy", &agent.BusyError{RetryAfter: time.Second}, busy, 50, run.Outage{Reason: busy, RetryAfter: time.Second}},
		{"the database is down", query.ErrDatabase, own, 50, run.Outage{Reason: "proofmill's database or disk is unavailable"}},
		{"our first error", bug, "", 0, run.Outage{Reason: own}},
		{"our second error", bug, own, 1, run.Outage{Reason: own}},
		{"our third error", bug, own, 2, run.Outage{}},
		{"our first error after a long outage", bug, busy, 50, run.Outage{Reason: own}},
		{"the repository is gone", forge.ErrGone, "", 0, run.Outage{}},
		{"the work is too large", &workdir.SizeError{}, "", 0, run.Outage{}},
	} {
		s := steptest.At(t, "build")
		s.Run.Outage, s.Run.Outages = tc.outage, tc.outages
		got := outcomeOf(s, fmt.Errorf("wrapped: %w", tc.err))
		failure, _ := got.(*run.Failure)
		switch {
		case tc.want.Reason != "":
			if got != tc.want {
				t.Errorf("%s: got %+v, want %+v", tc.name, got, tc.want)
			}
		case failure == nil || !failure.Final:
			t.Errorf("%s: the run goes on: %+v", tc.name, got)
		case strings.Contains(failure.Stop.Output, steptest.Secret):
			t.Errorf("%s: a secret is shown: %s", tc.name, failure.Stop.Output)
		}
	}
}
