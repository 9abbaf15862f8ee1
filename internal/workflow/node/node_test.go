package node

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"proofmill/forge"
	"proofmill/internal/agent"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/text/redact"
	"proofmill/internal/workflow/ruleset"
)

const secret = "the-operators-own-key"

// sessionAt stands at a node of the default pipeline, with no repository.
func sessionAt(t *testing.T, node string) *Session {
	t.Helper()
	rules, err := ruleset.Files{}.Read(nil)
	must(t, err)
	flow, err := rules.Load(ruleset.DefaultPipeline)
	must(t, err)
	progress := run.Progress{Node: node, Setup: &run.Setup{Pipeline: flow}, Rounds: []run.Round{{Number: 1}}, Outputs: pipeline.Outputs{}}
	return &Session{Tools: &Tools{}, Redactor: redact.New(secret), r: run.Run{Forge: "github", State: run.Running, Progress: progress}}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// says reports whether an error holds some words, or is nil if there are none.
func says(err error, want string) bool {
	if err == nil {
		return want == ""
	}
	return want != "" && strings.Contains(err.Error(), want)
}

func TestAFaultParksTheRunOrEndsIt(t *testing.T) {
	const (
		own  = "a step of proofmill's own went wrong"
		busy = "the model's provider is busy"
	)
	bug := errors.New("it broke on " + secret)
	for _, tc := range []struct {
		name string
		err  error
		// The run was already parked so often, for this reason.
		outage  string
		outages int
		want    Outcome // zero if the run ends
	}{
		{"the forge is down", &forge.UnavailableError{Cause: bug, RetryAfter: time.Minute}, own, 50, Outcome{Outage: "the forge is unavailable", RetryAfter: time.Minute}},
		{"the provider is busy", &agent.BusyError{RetryAfter: time.Second}, busy, 50, Outcome{Outage: busy, RetryAfter: time.Second}},
		{"the database is down", store.ErrDatabase, own, 50, Outcome{Outage: "proofmill's database or disk is unavailable"}},
		{"our first fault", bug, "", 0, Outcome{Outage: own}},
		{"our second fault", bug, own, 1, Outcome{Outage: own}},
		{"our third fault", bug, own, 2, Outcome{}},
		{"our first fault after a long outage", bug, busy, 50, Outcome{Outage: own}},
		{"the repository is gone", forge.ErrGone, "", 0, Outcome{}},
		{"the work is too large", &sizeError{"It is too large."}, "", 0, Outcome{}},
	} {
		s := sessionAt(t, "build")
		s.r.Outage, s.r.Outages = tc.outage, tc.outages
		got := s.fault(fmt.Errorf("wrapped: %w", tc.err))
		switch {
		case tc.want.Outage != "":
			if got != tc.want {
				t.Errorf("%s: got %+v, want %+v", tc.name, got, tc.want)
			}
		case got.Stop == nil || !got.Final:
			t.Errorf("%s: the run goes on: %+v", tc.name, got)
		case strings.Contains(got.Stop.Output, secret):
			t.Errorf("%s: a secret is shown: %s", tc.name, got.Stop.Output)
		}
	}
}

func TestWorkStartsOverABoundedNumberOfTimes(t *testing.T) {
	s := sessionAt(t, "gates")
	for i := range maxRestarts {
		if got := s.restart("build"); got != (Outcome{Goto: "build"}) {
			t.Fatalf("restart %d: %+v", i+1, got)
		}
	}
	if got := s.restart("build"); !got.Final || got.Goto != "" {
		t.Errorf("one restart more: %+v", got)
	}
}

func TestAPlanWaitsUntilItIsApproved(t *testing.T) {
	s := sessionAt(t, "approve")
	s.r.Plans, s.prepared = []run.Plan{{Number: 1, Approval: &run.Approval{}}, {Number: 2}}, true
	got, err := s.approval(t.Context())
	if err != nil || got != (Outcome{Wait: run.ForApproval}) {
		t.Errorf("with an earlier plan approved: %+v, %v", got, err)
	}
	s.r.Plan().Approval = &run.Approval{By: forge.User{Login: "maintainer"}}
	got, err = s.approval(t.Context())
	if err != nil || got != (Outcome{}) || s.step.Summary != "maintainer approved plan 2." {
		t.Errorf("once approved: %+v, %v, %q", got, err, s.step.Summary)
	}
}
