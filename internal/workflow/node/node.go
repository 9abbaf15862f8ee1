// Package node does the work of one node of a run.
//
// It works on a copy of the run and says how the node ended; where the run goes
// next is not decided here. A node fails unless it finishes cleanly, and all
// that the next one needs is in the Result, so a Session is disposable.
package node

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"proofmill/forge"
	"proofmill/internal/agent"
	"proofmill/internal/evidence"
	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/operator"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/registry"
	"proofmill/internal/store"
	"proofmill/internal/text/redact"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workflow/render"
)

const (
	// maxFaults is how often a node is tried when our own machinery fails under it.
	maxFaults = 3
	// maxRestarts bounds, per round, the times that the runner itself sends work round again.
	maxRestarts = 5
	maxOutput   = 16 << 10
)

// Tools is what the nodes of every run share.
type Tools struct {
	Store    *store.Store
	Sandbox  *sandbox.Sandbox
	Agents   map[string]*agent.Agent
	Budget   operator.Budget
	Signer   evidence.Signer
	Redactor *redact.Redactor
	Site     render.Site
	Folders  Folders
	Version  string
	// GrantsSubmodule reports whether a repository may read another of its forge that is not public.
	GrantsSubmodule func(forgeName, repository, submodule string) bool
	// RegistriesFor lists the private registries that a repository may use.
	RegistriesFor func(forgeName, repository string) []registry.Private
	// Watch, if set, hears of each trace event as it happens.
	Watch func(runID string, event store.Event)
}

// Code is what any forge offers, a local repository included.
type Code interface {
	// Repository finds a repository by its id.
	Repository(ctx context.Context, repo forge.Repo) (forge.Repository, error)
	// Remote returns fresh credentials, which are read-only unless write is set.
	Remote(ctx context.Context, repo forge.Repo, write bool) (forge.Remote, error)
	// Identity is whose the published commits are.
	Identity(ctx context.Context, repo forge.Repo) (forge.Identity, error)
	// Release tags a commit and publishes its notes, unless that was already done.
	Release(ctx context.Context, repo forge.Repo, release forge.Release) (url string, err error)
}

// Outcome is how a node ended. The zero Outcome is success.
type Outcome struct {
	// Stop is set on failure, and says why the run ends should no edge lead on.
	Stop *run.Stop
	// Refused says that the failure is a gate's verdict; Final, that no edge may lead on from it.
	Refused, Final bool
	// Goto is where the run goes on, whatever the edges say; End says that nothing follows.
	Goto string
	End  bool
	Wait run.Wait
	// Outage is why the node must be tried again later, and RetryAfter the least wait.
	Outage string
	// OutageCause is the error behind it, for the operator.
	OutageCause string
	RetryAfter  time.Duration
	// Reported says that evidence was signed for a commit on the forge.
	Reported bool
}

// Result is all that came of a node.
type Result struct {
	Outcome
	Repo forge.Repo
	// Progress is nil when the node left nothing to keep.
	Progress *run.Progress
	Files    map[string][]byte
	// LargeFiles are on disk, until the session's next node or its end.
	LargeFiles map[string]string
	// Gates are those that the node ran.
	Gates []judge.Result
}

// Run does the run's current node. It fails only if ctx ended or the lease was lost.
func (s *Session) Run(ctx context.Context, r run.Run) (Result, error) {
	s.r, s.files, s.large, s.judged = r, map[string][]byte{}, map[string]string{}, nil
	s.step, s.verdict = run.Step{Node: r.Node, Round: len(r.Rounds), Started: time.Now()}, nil
	s.trace = s.startTrace(ctx, len(r.Steps))
	defer s.trace.close()
	s.trace.add(EventNode, r.Node)

	outcome, err := s.dispatch(ctx)
	if err == nil {
		err = s.save(ctx)
	}
	switch {
	case ctx.Err() != nil:
		return Result{}, context.Cause(ctx)
	case errors.Is(err, store.ErrLeaseLost):
		return Result{}, err
	case err != nil:
		return Result{Outcome: s.faulted(err)}, nil
	}
	s.record(outcome)
	progress := s.r.Progress
	return Result{Outcome: outcome, Repo: s.r.Repo, Progress: &progress, Files: s.files, LargeFiles: s.large, Gates: s.judged}, nil
}

func (s *Session) dispatch(ctx context.Context) (Outcome, error) {
	if err := s.recallSecrets(ctx); err != nil {
		return Outcome{}, err
	}
	if s.r.Inspection != nil {
		return s.inspect(ctx)
	}
	if s.r.Node == run.Prepare {
		return s.prepare(ctx)
	}
	if err := s.restore(ctx); err != nil {
		return Outcome{}, err
	}
	own := map[string]func(context.Context) (Outcome, error){
		run.Follow: s.follow, run.Regate: s.regate, run.Rebase: s.rebase,
		pipeline.Approval: s.approval, pipeline.SeeRed: s.judgeTests, pipeline.Publish: s.publish,
		pipeline.Release: s.release, pipeline.Report: func(context.Context) (Outcome, error) { return Outcome{}, nil },
	}
	switch node := s.node(); {
	case node == nil:
		return own[s.r.Node](ctx)
	case node.Role != "":
		return s.play(ctx, node)
	case node.Run != "":
		return s.command(ctx, node)
	case len(node.Gates) > 0:
		return s.gates(ctx, node)
	default:
		return own[node.Action](ctx)
	}
}

// faulted tells whoever watches why the node must wait, or has failed.
func (s *Session) faulted(err error) Outcome {
	outcome := s.fault(err)
	if outcome.Outage == "" {
		s.trace.add(agent.EventLog, err.Error())
		return outcome
	}
	outcome.OutageCause = usertext.Clip(s.Redactor.String(err.Error()), 1000)
	s.trace.add(agent.EventWarning, "This step will be tried again: "+outcome.OutageCause)
	return outcome
}

// fault turns an error into an outcome that leaves the run's progress as it was.
func (s *Session) fault(err error) Outcome {
	text := s.Redactor.String(err.Error())
	if unavailable, ok := errors.AsType[*forge.UnavailableError](err); ok {
		return Outcome{Outage: unavailable.Headline(), RetryAfter: unavailable.RetryAfter}
	}
	if busy, ok := errors.AsType[*agent.BusyError](err); ok {
		return Outcome{Outage: "the model's provider is busy", RetryAfter: busy.RetryAfter}
	}
	if !s.r.Local() && (errors.Is(err, store.ErrDatabase) || strings.Contains(text, "o space left on device")) {
		return Outcome{Outage: "proofmill's database or disk is unavailable"}
	}
	if errors.Is(err, errBaseGone) {
		return s.baseGone()
	}
	if size, ok := errors.AsType[*sizeError](err); ok {
		return size.outcome()
	}
	if folder, ok := errors.AsType[*git.FolderError](err); ok {
		return giveUp(fmt.Sprintf("Git cannot use the repository in `%s`.", folder.Dir), "Mend what git names; `git fsck` there may say more.", text)
	}
	// Outages also counts the waits for others, which must not make a first fault the last.
	const own = "a step of proofmill's own went wrong"
	if (s.r.Outage != own || s.r.Outages+1 < maxFaults) && !errors.Is(err, forge.ErrGone) {
		return Outcome{Outage: own}
	}
	return giveUp(fmt.Sprintf("proofmill could not finish the step %s.", s.r.Node), "The operator may have to look at this.", text)
}

func (s *Session) record(outcome Outcome) {
	s.step.Ended, s.step.Failed = time.Now(), outcome.Stop != nil
	if stop := outcome.Stop; stop != nil {
		stop.Reason, stop.Output = s.Redactor.String(stop.Reason), usertext.Tail(s.Redactor.String(stop.Output), maxOutput)
		s.step.Summary = stop.Reason
	}
	s.step.Summary = usertext.Clip(s.Redactor.String(s.step.Summary), 500)
	// Looking again at what a run waits for is no step, or a long wait would make thousands.
	if s.r.State != run.Waiting || outcome.Wait != s.r.Waiting {
		s.keepReport(outcome.Stop)
		s.r.Steps = append(s.r.Steps, s.step)
	}
	kind := EventPassed
	if s.step.Failed {
		kind = EventFailed
	}
	s.trace.add(kind, s.step.Summary)
}

func (s *Session) node() *pipeline.Node { return s.r.Setup.Pipeline.Nodes[s.r.Node] }

func giveUp(reason, remedy, output string) Outcome {
	return Outcome{Final: true, Stop: &run.Stop{Reason: reason, Remedy: remedy, Output: output}}
}

// note keeps something to say to a role when it is next called.
func (s *Session) note(role, name string, data any) error {
	text, err := render.Note(name, data)
	s.r.Notes[role] = append(s.r.Notes[role], text)
	return err
}

// restart sends the work to a node again at no cost to the pipeline's budgets, a bounded number of times.
func (s *Session) restart(node string) Outcome {
	round := s.r.Round()
	round.Restarts++
	if round.Restarts > maxRestarts {
		return giveUp(fmt.Sprintf("The work had to start over more than %d times.", maxRestarts), "", s.step.Summary)
	}
	return Outcome{Goto: node}
}
