package node

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"proofmill/forge"
	"proofmill/internal/git"
	"proofmill/internal/judge/gates"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/workflow/render"
)

// proposer is a forge that has pull requests.
type proposer interface {
	OpenPull(ctx context.Context, repo forge.Repo, proposal forge.Proposal) (forge.Pull, error)
}

// publish may be repeated after a crash at any point: the branch's name finds what was already done.
func (s *Session) publish(ctx context.Context) (Outcome, error) {
	round := s.r.Round()
	if err := s.checkGated(ctx); err != nil {
		return giveUp("The work was not published: "+err.Error()+".", "", ""), nil
	}
	if _, err := s.workbench(ctx); err != nil {
		return Outcome{}, err
	}
	if err := s.nameBranch(ctx); err != nil {
		return Outcome{}, err
	}
	if outcome, err := s.meetTip(ctx); err != nil || outcome != (Outcome{}) {
		return outcome, err
	}
	head, err := s.pushCandidate(ctx)
	switch {
	case errors.Is(err, git.ErrBehind):
		return s.catchUp(ctx)
	case staleWorkflows(err) && s.r.Pull == nil && round.Restarts == 0:
		return s.restart(run.Rebase), nil
	case err != nil:
		return refusal(err)
	}
	round.Head, s.step.Summary = head, fmt.Sprintf("Published %.12s on %s.", head, s.r.Branch)
	outcome, err := s.report(ctx)
	if err == nil {
		err = s.openPull(ctx)
	}
	if err != nil {
		round.Head = ""
		return refusal(err)
	}
	return outcome, nil
}

// staleWorkflows is GitHub's refusal of a branch whose workflows are older than the default branch's.
func staleWorkflows(err error) bool {
	_, passing := errors.AsType[*forge.UnavailableError](err)
	return err != nil && !passing && strings.Contains(err.Error(), "workflow")
}

// checkGated does not trust the pipeline's validation with the one thing that must hold.
func (s *Session) checkGated(ctx context.Context) error {
	round := s.r.Round()
	if round.Candidate == "" || round.Verdict == nil || round.Verdict.Refused() {
		return errors.New("it has not passed its gates since it last changed")
	}
	if tree, err := s.repo.Tree(ctx, round.Candidate); err != nil || tree != round.Verdict.Tree {
		return errors.New("the gates judged another tree")
	}
	for _, name := range gates.Required() {
		if !slices.Contains(round.Judged, name) && !slices.Contains(round.Judged, name+"!") {
			return fmt.Errorf("the gate %s has not judged it", name)
		}
	}
	return nil
}

// refusal keeps the work when the forge says no; an outage stays an error, to be waited out.
func refusal(err error) (Outcome, error) {
	if _, passing := errors.AsType[*forge.UnavailableError](err); passing || errors.Is(err, store.ErrDatabase) || errors.Is(err, store.ErrLeaseLost) {
		return Outcome{}, err
	}
	return giveUp("The work passed its gates, but the forge refused to take it.", "Lift what stands in the way; a retry publishes the same work.", err.Error()), nil
}

func (s *Session) pushCandidate(ctx context.Context) (string, error) {
	if err := s.Store.Holds(ctx, s.lease); err != nil {
		return "", err
	}
	if maker, ok := s.code.(signer); ok {
		required, err := maker.RequiresSigning(ctx, s.r.Repo, s.r.Setup.BaseBranch)
		if err != nil {
			return "", err
		}
		if required {
			return s.commitThrough(ctx, maker)
		}
	}
	round := s.r.Round()
	return round.Candidate, s.push(ctx, git.Update{Ref: "refs/heads/" + s.r.Branch, Commit: round.Candidate, Replaces: round.Replaces})
}

func (s *Session) push(ctx context.Context, update git.Update) error {
	remote, err := s.code.Remote(ctx, s.r.Repo, true)
	if err != nil {
		return err
	}
	return s.repo.Push(ctx, remote, update)
}

func (s *Session) openPull(ctx context.Context) error {
	pulls, hosted := s.code.(proposer)
	if !hosted || s.r.Pull != nil {
		return nil
	}
	body, err := s.Site.View(s.r).Render("pull")
	if err != nil {
		return err
	}
	ctx = forge.WithFence(ctx, func(ctx context.Context) error { return s.Store.Holds(ctx, s.lease) })
	pull, err := pulls.OpenPull(ctx, s.r.Repo, forge.Proposal{
		Branch: s.r.Branch, Base: s.r.Setup.BaseBranch, Title: render.Title(s.r), Body: body, Draft: s.r.Setup.Config.Pull.Draft,
	})
	if err == nil {
		s.r.Pull = &pull
	}
	return err
}
