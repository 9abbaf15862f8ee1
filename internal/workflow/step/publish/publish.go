// Package publish holds the steps that write to a forge's repository.
//
// Each may be repeated after a crash at any point, and then finds what was already done.
package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"proofmill/forge"
	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates"
	"proofmill/internal/judge/gates/scope"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/store/query"
	"proofmill/internal/workflow/attest"
	"proofmill/internal/workflow/judging"
	"proofmill/internal/workflow/render"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workflow/step/rebase"
	"proofmill/internal/workflow/survey"
	"proofmill/internal/workflow/workdir"
)

// Publish pushes the candidate that the gates passed, and opens its pull request.
type Publish struct {
	*step.Visit
	Dir      *workdir.Dir
	Judge    judging.Judge
	Attester attest.Attester
	Base     survey.Base
	Rebase   rebase.OntoTip
	Forge    workdir.Forge
	Site     render.Site
	// HoldsLease fails once the run was given to another worker.
	HoldsLease func(context.Context) error
}

// Proposer is a forge that has pull requests.
type Proposer interface {
	OpenPull(ctx context.Context, repo forge.Repo, proposal forge.Proposal) (forge.Pull, error)
}

// Do finds what an earlier try did by the branch's name.
func (s Publish) Do(ctx context.Context) (run.Outcome, error) {
	round := s.Run.Round()
	if err := s.checkGated(ctx); err != nil {
		return step.GiveUp("The work was not published: "+err.Error()+".", "", ""), nil
	}
	if outcome, err := s.checkPaths(ctx); err != nil || outcome != nil {
		return outcome, err
	}
	if err := s.nameBranch(ctx); err != nil {
		return nil, err
	}
	if outcome, err := s.meetTip(ctx); err != nil || outcome != nil {
		return outcome, err
	}
	head, err := s.pushCandidate(ctx)
	switch {
	case errors.Is(err, git.ErrBehind):
		return rebase.OntoBranch(s.Rebase).Do(ctx)
	case staleWorkflows(err) && s.Run.Pull == nil && round.Restarts == 0:
		return s.Restart(run.Rebase), nil
	case err != nil:
		return refusal(err)
	}
	if err := s.announce(ctx, head); err != nil {
		return refusal(err)
	}
	return nil, nil
}

// announce signs the verdict on a commit that was pushed, and opens its pull request.
func (s Publish) announce(ctx context.Context, head string) error {
	round := s.Run.Round()
	round.Head, s.Record.Summary = head, fmt.Sprintf("Published %.12s on %s.", head, s.Run.Branch)
	err := s.Attester.Report(ctx)
	if err == nil {
		err = s.openPull(ctx)
	}
	if err != nil {
		round.Head, s.Reported = "", false
	}
	return err
}

// checkPaths asks git, since a verdict whose gate scope failed may not list every path.
func (s Publish) checkPaths(ctx context.Context) (run.Outcome, error) {
	round := s.Run.Round()
	subject, err := s.Judge.SubjectOf(ctx, round.Candidate)
	if scoped, _ := round.Verdict.Result(scope.Gate.Name); err != nil || scoped.Status != judge.Failed {
		return nil, err
	}
	changes, err := s.Dir.Repo.Changes(ctx, round.Base, round.Candidate)
	for _, change := range changes {
		if s.Run.Setup.Config.IsProtected(change.Path) && !slices.Contains(subject.Exempt, change.Path) {
			return s.keepRefused(fmt.Sprintf("The work was not published: it changes the protected path `%s`.", change.Path), ""), nil
		}
	}
	return nil, err
}

// keepRefused ends the run with nothing pushed. A retry goes to the builder.
func (s Publish) keepRefused(reason, output string) *run.Failure {
	return &run.Failure{Refused: true, Final: true, Stop: run.Stop{Reason: reason, Output: output, Resume: s.BuilderNode()}}
}

// staleWorkflows is GitHub's refusal of a branch whose workflows are older than the default branch's.
func staleWorkflows(err error) bool {
	_, transient := errors.AsType[*forge.UnavailableError](err)
	return err != nil && !transient && strings.Contains(err.Error(), "workflow")
}

// checkGated verifies that the mandatory gates passed, rather than trust the pipeline's validation.
func (s Publish) checkGated(ctx context.Context) error {
	round := s.Run.Round()
	if round.Candidate == "" || round.Verdict == nil || round.Verdict.Refused() {
		return errors.New("it has not passed its gates since it last changed")
	}
	if tree, err := s.Dir.Repo.Tree(ctx, round.Candidate); err != nil || tree != round.Verdict.Tree {
		return errors.New("the gates judged another tree")
	}
	if name := unjudged(round); name != "" {
		return fmt.Errorf("the gate %s has not judged it", name)
	}
	return nil
}

// unjudged names a mandatory gate that was not asked about the round's tree; "" if all were.
func unjudged(round *run.Round) string {
	for _, name := range gates.Required() {
		if !slices.Contains(round.Judged, name) && !slices.Contains(round.Judged, name+gates.Blocking) {
			return name
		}
	}
	return ""
}

// refusal keeps the work when the forge says no; an outage stays an error, to be waited out.
func refusal(err error) (run.Outcome, error) {
	if isOutage(err) {
		return nil, err
	}
	return step.GiveUp("The work passed its gates, but the forge refused to take it.", "Lift what stands in the way; a retry publishes the same work.", err.Error()), nil
}

func isOutage(err error) bool {
	_, transient := errors.AsType[*forge.UnavailableError](err)
	return transient || errors.Is(err, query.ErrDatabase) || errors.Is(err, store.ErrLeaseLost)
}

func (s Publish) pushCandidate(ctx context.Context) (string, error) {
	if err := s.HoldsLease(ctx); err != nil {
		return "", err
	}
	if maker, ok := s.Forge.(signer); ok {
		required, err := maker.RequiresSigning(ctx, s.Run.Repo, s.Run.Setup.BaseBranch)
		if err != nil {
			return "", err
		}
		if required {
			return s.commitThrough(ctx, maker)
		}
	}
	round := s.Run.Round()
	return round.Candidate, s.Dir.Push(ctx, git.Update{Ref: "refs/heads/" + s.Run.Branch, Commit: round.Candidate, Replaces: round.Replaces})
}

func (s Publish) openPull(ctx context.Context) error {
	pulls, hosted := s.Forge.(Proposer)
	if !hosted || s.Run.Pull != nil {
		return nil
	}
	body, err := s.Site.View(s.Run).Render("pull")
	if err != nil {
		return err
	}
	ctx = forge.WithFence(ctx, s.HoldsLease)
	pull, err := pulls.OpenPull(ctx, s.Run.Repo, forge.Proposal{
		Branch: s.Run.Branch, Base: s.Run.Setup.BaseBranch, Title: render.Title(s.Run), Body: body,
		Draft: s.Run.Setup.Config.Pull.Draft || s.Run.Drafted,
	})
	if err == nil {
		s.Run.Pull = &pull
	}
	return err
}
