package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"proofmill/forge"
	"proofmill/internal/agent"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/record/run"
	"proofmill/internal/sandbox"
)

// The repository's CI uploads the artifact after the tag is made, so its check is given time.
const (
	releaseChecks    = 6
	releaseCheckWait = 2 * time.Minute
)

// release tags the merged commit as the policy allows, and then checks what was published.
func (s *Session) release(ctx context.Context) (Outcome, error) {
	plan := s.r.Approved()
	if plan.Body.Version == "" {
		return giveUp("The plan names no version to release.", "Give the planner's node `require: [version]`.", ""), nil
	}
	bench, err := s.mergedBench(ctx)
	if err != nil {
		return Outcome{}, err
	}
	if s.r.Release != "" {
		return s.checkRelease(ctx, bench)
	}
	suite, err := bench.Baseline(ctx)
	if err != nil {
		return Outcome{}, err
	}
	if suite.Problem != nil || len(suite.Failures()) > 0 {
		outcome := giveUp(fmt.Sprintf("The suite is red on `%.12s`, so nothing was released.", s.r.Merged), "Fix it, and start another release.", suite.Output)
		outcome.Refused = true
		return outcome, nil
	}
	if !s.r.Setup.Config.Release.Automatic && (plan.Amendment == nil || plan.Amendment.Release == "") {
		outcome, _, err := s.amend(ctx, run.Amendment{Release: plan.Body.Version})
		s.step.Summary = "The suite is green. A person decides whether to release " + plan.Body.Version + "."
		return outcome, err
	}
	release := forge.Release{Tag: plan.Body.Version, Commit: s.r.Merged, Notes: cmp.Or(plan.Body.Spec, plan.Body.Summary)}
	if s.r.Release, err = s.code.Release(ctx, s.r.Repo, s.Site.SafeRelease(s.r, release)); err != nil {
		s.r.Release = ""
		return refusal(err)
	}
	s.step.Summary = "Released " + release.Tag + "."
	if s.r.Setup.Config.Release.Check == "" {
		return Outcome{}, nil
	}
	return Outcome{Goto: s.r.Node}, nil
}

func (s *Session) mergedBench(ctx context.Context) (*testrun.Workbench, error) {
	if err := s.obtain(ctx, s.r.Merged); err != nil {
		return nil, err
	}
	current, err := s.workbench(ctx)
	if err != nil {
		return nil, err
	}
	bench := current.Options
	bench.Base = s.r.Merged
	return testrun.New(ctx, bench)
}

func (s *Session) checkRelease(ctx context.Context, bench *testrun.Workbench) (Outcome, error) {
	workspace, err := bench.Open(ctx, s.r.Merged, false)
	if err != nil {
		return Outcome{}, err
	}
	tag := s.r.Approved().Body.Version
	ended, err := workspace.Shell(ctx, testrun.Script{Run: s.r.Setup.Config.Release.Check, Env: []string{"PROOFMILL_VERSION=" + tag}, Network: sandbox.Setup})
	if err = errors.Join(err, workspace.Close()); err != nil {
		return Outcome{}, err
	}
	s.trace.add(agent.EventLog, ended.Output)
	switch {
	case ended.ExitCode == 0 && ended.Stopped == "":
		s.step.Summary = "The published " + tag + " passed its check."
		return Outcome{}, nil
	case ended.Stopped != "" && !ended.TimedOut: // waiting would not help
		return giveUp(fmt.Sprintf("`%s` was released, but its check did not finish: %s.", tag, ended.Stopped), "Raise that limit, and retry.", ended.Output), nil
	case s.r.Outages+1 < releaseChecks && !s.r.Local():
		return Outcome{Outage: "the published artifact does not pass its check yet", RetryAfter: releaseCheckWait}, nil
	}
	return giveUp(fmt.Sprintf("`%s` was released, but what was published fails its check.", tag), "A retry checks it again.", ended.Output), nil
}
