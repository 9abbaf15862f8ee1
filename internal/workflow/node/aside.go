package node

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"proofmill/forge"
	"proofmill/internal/agent"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workflow/render"
)

const (
	// patchRefs is no folder of branches, so nothing that is pushed there starts the repository's CI.
	patchRefs = "refs/proofmill/unproved/"
	// maxShownPatch is the largest patch that is also shown in the reply.
	maxShownPatch = 16 << 10
)

// AsideResult is all that came of an aside.
type AsideResult struct {
	// Trouble says why it could not be done, and Passing that a later try may go better.
	Trouble string
	Passing bool
	// Commit is the one that was looked at.
	Commit    string
	Conflicts bool
	Answer    envelope.Report
	// Ref is where the patch was pushed, and Patch its text if that is short.
	Ref, Patch string

	// Step is set if an agent was called, with the run's new totals.
	Step  *run.Step
	Spent run.Spend
	Calls map[string]int
}

// Aside does work that changes neither the run's work nor its place. It fails only if ctx ended or the lease was lost.
func (s *Session) Aside(ctx context.Context, r run.Run, aside run.Aside) (result AsideResult, err error) {
	r.Node, r.Notes, r.Tell, r.Rounds = aside.Kind, map[string][]string{}, nil, slices.Clone(r.Rounds)
	s.r, s.files, s.large = r, map[string][]byte{}, map[string]string{}
	s.step = run.Step{Node: aside.Kind, Round: len(r.Rounds), Started: time.Now()}
	s.trace = s.startTrace(ctx, len(r.Steps))
	defer s.trace.close()

	err = errors.Join(s.recallSecrets(ctx), s.restore(ctx))
	switch {
	case err != nil:
	case aside.Kind == run.Answer:
		result, err = s.answer(ctx, aside)
	case aside.Kind == run.SharePatch:
		result, err = s.sharePatch(ctx)
	default:
		result, err = s.findConflicts(ctx)
	}
	switch {
	case ctx.Err() != nil:
		return result, context.Cause(ctx)
	case err == nil || errors.Is(err, store.ErrLeaseLost):
		return result, err
	}
	_, busy := errors.AsType[*agent.BusyError](err)
	_, unavailable := errors.AsType[*forge.UnavailableError](err)
	result.Trouble, result.Passing = "A step of proofmill's own went wrong.", busy || unavailable
	if result.Passing {
		result.Trouble = sentence(s.fault(err).Outage)
	}
	return result, nil
}

func (s *Session) answer(ctx context.Context, aside run.Aside) (result AsideResult, err error) {
	if published := s.r.Published(); published != nil && (aside.Asked.InReview || published == s.r.Round()) {
		s.r.Rounds = s.r.Rounds[:published.Number]
		published.Work = published.Head
	}
	s.trace.add(EventNode, run.Answer)
	s.question = &render.Question{Talk: aside.Talk, Thread: aside.Asked.Thread}
	defer func() {
		s.question, s.step.Ended, s.step.Summary = nil, time.Now(), "Answered a question."
		if result.Trouble != "" || err != nil {
			s.step.Summary = "A question was not answered."
			s.trace.add(agent.EventLog, errors.Join(errors.New(result.Trouble), err).Error())
		}
		s.trace.add(EventPassed, s.step.Summary)
		result.Step, result.Spent, result.Calls = new(s.step), s.r.Spent, s.r.Calls
	}()
	if _, err := s.workbench(ctx); err != nil {
		return result, err
	}
	result.Commit = s.r.Round().Work
	fields, _, outcome, err := s.perform(ctx, &pipeline.Node{Role: envelope.Scout}, part{from: result.Commit, check: s.checkReport})
	switch {
	case outcome.Stop != nil:
		result.Trouble = s.Redactor.String(outcome.Stop.Reason)
	case err == nil:
		result.Answer, err = envelope.As[envelope.Report](fields)
	}
	return result, err
}

// sharePatch pushes the stored patch as a file, not the work's commit: only the patch has had its secrets taken out.
func (s *Session) sharePatch(ctx context.Context) (result AsideResult, err error) {
	stored, err := s.Store.Patch(ctx, s.r)
	if err != nil {
		return result, err
	}
	patch, err := io.ReadAll(stored)
	if err != nil {
		return result, err
	}
	if result.Commit = s.r.Round().Base; len(patch) <= maxShownPatch {
		result.Patch = string(patch)
	}
	tree, err := s.repo.WriteTree(ctx, map[string][]byte{"unproved.patch": patch})
	if err != nil {
		return result, err
	}
	commit, err := s.author(ctx, git.Commit{Tree: tree, Message: "Unproved patch of run " + s.r.ID})
	if err == nil {
		err = s.push(ctx, git.Update{Ref: patchRefs + s.r.ID, Commit: commit})
	}
	if _, passing := errors.AsType[*forge.UnavailableError](err); err != nil && !passing {
		result.Trouble = "It refused the push.\n" + usertext.Clip(s.Redactor.String(err.Error()), 1000)
		return result, nil
	}
	result.Ref = patchRefs + s.r.ID
	return result, err
}

func (s *Session) findConflicts(ctx context.Context) (result AsideResult, err error) {
	result.Commit = s.r.Published().Head
	tip, err := s.fetchTip(ctx)
	if err != nil {
		return result, err
	}
	_, conflicts, err := s.repo.Merge(ctx, tip, result.Commit)
	result.Conflicts = len(conflicts) > 0
	return result, err
}
