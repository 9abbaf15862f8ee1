package node

import (
	"errors"
	"fmt"

	"proofmill/forge"
	"proofmill/internal/agent"
	"proofmill/internal/environment/image"
	"proofmill/internal/git"
	"proofmill/internal/record/run"
	"proofmill/internal/store/database"
	"proofmill/internal/store/query"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workflow/workdir"
)

const (
	// maxInternalErrors is how often a node is tried when proofmill itself fails under it.
	maxInternalErrors = 3
	internalError     = "a step of proofmill's own went wrong"
)

// reportError tells whoever watches why the node must wait, or has failed.
func (s *Session) reportError(err error) run.Outcome {
	outcome := outcomeOf(&s.visit, err)
	outage, transient := outcome.(run.Outage)
	if !transient {
		s.journal.Add(agent.EventLog, err.Error())
		return outcome
	}
	outage.Cause = usertext.Clip(s.journal.Redact(err.Error()), 1000)
	s.journal.Add(agent.EventWarning, "This step will be tried again: "+outage.Cause)
	return outage
}

// outageOf recognises a transient error.
func outageOf(err error) (run.Outage, bool) {
	if unavailable, ok := errors.AsType[*forge.UnavailableError](err); ok {
		return run.Outage{Reason: unavailable.Headline(), RetryAfter: unavailable.RetryAfter}, true
	}
	if busy, ok := errors.AsType[*agent.BusyError](err); ok {
		return run.Outage{Reason: "the model's provider is busy", RetryAfter: busy.RetryAfter}, true
	}
	return run.Outage{}, false
}

// outcomeOf turns a step's error into an outcome that leaves the run's progress as it was.
func outcomeOf(visit *step.Visit, err error) run.Outcome {
	r, text := visit.Run, visit.Journal.Redact(err.Error())
	if outage, transient := outageOf(err); transient {
		return outage
	}
	if !r.Local() && (errors.Is(err, query.ErrDatabase) || database.IsDiskFull(err)) {
		return run.Outage{Reason: "proofmill's database or disk is unavailable"}
	}
	if database.IsDiskFull(err) {
		return step.GiveUp("The disk is full.", "Free some space for proofmill's data folder.", text)
	}
	if errors.Is(err, workdir.ErrBaseGone) {
		return baseGone(visit)
	}
	if refusal, ok := errors.AsType[*image.Error](err); ok {
		return step.GiveUp(text, refusal.Remedy, "")
	}
	if size, ok := errors.AsType[*workdir.SizeError](err); ok {
		return size.Failure()
	}
	if folder, ok := errors.AsType[*git.FolderError](err); ok {
		return step.GiveUp(fmt.Sprintf("Git cannot use the repository in `%s`.", folder.Dir), "Mend what git names; `git fsck` there may say more.", text)
	}
	// Outages also counts the waits for other services, which must not make a first internal error final.
	if (r.Outage != internalError || r.Outages+1 < maxInternalErrors) && !errors.Is(err, forge.ErrGone) {
		return run.Outage{Reason: internalError}
	}
	return step.GiveUp(fmt.Sprintf("proofmill could not finish the step %s.", r.Node), "The operator may have to look at this.", text)
}

// baseGone has unpublished work planned again, since only planning reads the brief's base anew.
func baseGone(visit *step.Visit) run.Outcome {
	failure := step.GiveUp(fmt.Sprintf("The base branch `%s` no longer exists.", visit.Run.Setup.BaseBranch), "Restore it.", "")
	if visit.Run.Published() == nil && visit.Run.Check == nil {
		failure.Stop.Remedy = fmt.Sprintf("Restore it, or name another `base_branch` in %s.", visit.BriefName())
		failure.Stop.Resume = run.Prepare
	}
	return failure
}
