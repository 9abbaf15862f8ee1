package publish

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
	"proofmill/internal/workflow/amend"
	"proofmill/internal/workflow/render"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workflow/workdir"
	"proofmill/internal/workspace"
)

// Releaser is a forge that has releases.
type Releaser interface {
	// Release tags a commit and publishes its notes, unless that was already done.
	Release(ctx context.Context, repo forge.Repo, release forge.Release) (url string, err error)
}

// Release is the step that follows the merge of a new version.
type Release struct {
	*step.Visit
	Dir     *workdir.Dir
	Amender amend.Amender
	Forge   Releaser
	Site    render.Site
}

// The repository's CI uploads the artifact after the tag is made, so its check is given time.
const (
	releaseChecks    = 6
	releaseCheckWait = 2 * time.Minute
)

// Do tags the merged commit as the policy allows, and then checks what was published.
func (s Release) Do(ctx context.Context) (run.Outcome, error) {
	plan := s.Run.Approved()
	if plan.Body.Version == "" {
		return step.GiveUp("The plan names no version to release.", "Give the planner's node `require: [version]`.", ""), nil
	}
	bench, err := s.mergedBench(ctx)
	if err != nil {
		return nil, err
	}
	if s.Run.Release != "" {
		return s.checkRelease(ctx, bench)
	}
	suite, err := bench.Baseline(ctx)
	if err != nil {
		return nil, err
	}
	if suite.Problem != nil || len(suite.Failures()) > 0 {
		outcome := step.GiveUp(fmt.Sprintf("The suite is red on `%.12s`, so nothing was released.", s.Run.Merged), "Fix it, and start another release.", suite.Output)
		outcome.Refused = true
		return outcome, nil
	}
	if !s.Run.Setup.Config.Release.Automatic && (plan.Amendment == nil || plan.Amendment.Release == "") {
		outcome, _, err := s.Amender.Amend(ctx, run.Amendment{Release: plan.Body.Version})
		s.Record.Summary = "The suite is green. A person decides whether to release " + plan.Body.Version + "."
		return outcome, err
	}
	release := forge.Release{Tag: plan.Body.Version, Commit: s.Run.Merged, Notes: cmp.Or(plan.Body.Spec, plan.Body.Summary)}
	if s.Run.Release, err = s.Forge.Release(ctx, s.Run.Repo, s.Site.SafeRelease(s.Run, release)); err != nil {
		s.Run.Release = ""
		return s.refused(ctx, release, err)
	}
	s.Record.Summary = "Released " + release.Tag + "."
	if s.Run.Setup.Config.Release.Check == "" {
		return nil, nil
	}
	return run.Goto{Node: s.Run.Node}, nil
}

// refused explains the one refusal that each retry would meet again. A commit that has a tag already is not refused.
func (s Release) refused(ctx context.Context, release forge.Release, err error) (run.Outcome, error) {
	if isOutage(err) {
		return nil, err
	}
	folder := s.Dir.OutOfStep(ctx, s.Forge, s.Run.Repo, release.Commit)
	if folder == "" {
		return refusal(err)
	}
	return step.GiveUp(fmt.Sprintf("The forge refused the release. `%s` has changed since `%.12s`, and proofmill may not tag other workflows than the default branch's.", folder, release.Commit),
		fmt.Sprintf("Push the tag `%s` yourself, at that commit or at the branch's tip; a retry then publishes its notes.", release.Tag), err.Error()), nil
}

func (s Release) mergedBench(ctx context.Context) (*testrun.Workbench, error) {
	if err := s.Dir.Obtain(ctx, s.Run.Merged); err != nil {
		return nil, err
	}
	current, err := s.Dir.Workbench(ctx)
	if err != nil {
		return nil, err
	}
	bench := current.Options
	bench.Base = s.Run.Merged
	return testrun.New(ctx, bench)
}

func (s Release) checkRelease(ctx context.Context, bench *testrun.Workbench) (run.Outcome, error) {
	ws, err := bench.Open(ctx, s.Run.Merged, false)
	if err != nil {
		return nil, err
	}
	tag := s.Run.Approved().Body.Version
	ended, err := ws.Shell(ctx, workspace.Script{Run: s.Run.Setup.Config.Release.Check, Env: []string{"PROOFMILL_VERSION=" + tag}, Network: sandbox.Setup})
	if err = errors.Join(err, ws.Close()); err != nil {
		return nil, err
	}
	s.Journal.Add(agent.EventLog, ended.Output)
	switch {
	case ended.ExitCode == 0 && ended.Stopped == "":
		s.Record.Summary = "The published " + tag + " passed its check."
		return nil, nil
	case ended.Stopped != "" && !ended.TimedOut: // waiting would not help
		return step.GiveUp(fmt.Sprintf("`%s` was released, but its check did not finish: %s.", tag, ended.Stopped), "Raise that limit, and retry.", ended.Output), nil
	case s.Run.Outages+1 < releaseChecks && !s.Run.Local():
		return run.Outage{Reason: "the published artifact does not pass its check yet", RetryAfter: releaseCheckWait}, nil
	}
	return step.GiveUp(fmt.Sprintf("`%s` was released, but what was published fails its check.", tag), "A retry checks it again.", ended.Output), nil
}
