// Package node does the current node of a run, with the step that the node names.
//
// All that the next node needs is in the result, so a Session is disposable.
package node

import (
	"context"
	"errors"
	"strings"
	"time"

	"proofmill/internal/agent"
	"proofmill/internal/evidence"
	"proofmill/internal/operator"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/text/redact"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workflow/journal"
	"proofmill/internal/workflow/render"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workflow/step/prepare"
	"proofmill/internal/workflow/step/publish"
	"proofmill/internal/workflow/step/takeup"
	"proofmill/internal/workflow/workdir"
)

// maxOutput bounds the tool output that is kept with a failure.
const maxOutput = 16 << 10

// Tools is what the steps of every run share.
type Tools struct {
	workdir.Host
	Agents   map[string]*agent.Agent
	Budget   operator.Budget
	Signer   evidence.Signer
	Redactor *redact.Redactor
	Site     render.Site
	Version  string
	// Watch, if set, is called with each trace event as it happens.
	Watch func(runID string, event store.Event)
}

// Forge is what the steps need of any forge, a local repository included.
type Forge interface {
	workdir.Forge
	publish.Releaser
}

// HostedForge is what the steps need of a forge that has issues and pull requests.
type HostedForge interface {
	Forge
	prepare.Tracker
	publish.Proposer
	takeup.Forge
}

// Files are stored with a run, by name, in the transaction of its result.
type Files struct {
	Small map[string][]byte
	// Large maps names to files on disk, which last until the session's next node.
	Large map[string]string
}

// Session does the nodes of one run for as long as one lease lasts.
type Session struct {
	tools   *Tools
	forge   Forge
	lease   store.Lease
	journal *journal.Journal
	dir     *workdir.Dir
	visit   step.Visit
	// recalled is set once the journal knows the run's secrets.
	recalled bool
	// lookedForPull is set once the forge was asked whether the run has published more than its record says.
	lookedForPull bool
	// prepared is set once the base was read under this lease.
	prepared bool
}

// Open starts a session. It touches nothing until a node runs.
func (t *Tools) Open(host Forge, lease store.Lease) *Session {
	s := &Session{tools: t, forge: host, lease: lease, journal: journal.New(t.Store, lease, t.Redactor)}
	s.journal.Watch = t.Watch
	s.dir = t.Host.Open(&s.visit.Run, host, s.journal)
	return s
}

// Close removes what the session put on disk.
func (s *Session) Close() error { return s.dir.Close() }

// Do does the run's current node. It fails only if ctx ended or the lease was lost.
func (s *Session) Do(ctx context.Context, r run.Run) (run.StepResult, Files, error) {
	s.visit = step.NewVisit(r, s.journal)
	defer s.journal.Begin(ctx, len(r.Steps))()
	s.journal.Add(journal.EventNode, r.Node)

	outcome, files, err := s.do(ctx)
	if lost := interruption(ctx, err); lost != nil {
		return run.StepResult{}, Files{}, lost
	}
	if err != nil {
		return run.StepResult{Outcome: s.reportError(err)}, Files{}, nil
	}
	s.record(outcome)
	visit := s.visit
	return run.StepResult{Outcome: outcome, Repo: visit.Run.Repo, Progress: &visit.Run.Progress, Reported: visit.Reported, Gates: visit.Results}, files, nil
}

func (s *Session) do(ctx context.Context) (outcome run.Outcome, files Files, err error) {
	if err := s.resume(ctx); err != nil {
		return nil, files, err
	}
	if outcome, err = s.takeUp(ctx); err == nil && outcome == nil {
		outcome, err = s.steps().current().Do(ctx)
	}
	if err != nil {
		return nil, files, err
	}
	s.prepared = s.prepared || s.visit.Run.Node == run.Prepare
	files.Small = s.visit.Files
	files.Large, err = s.dir.Save(ctx)
	if secrets := s.journal.Secrets(); len(secrets) > 0 {
		files.Small[run.SecretsFile] = []byte(strings.Join(secrets, "\n"))
	}
	return outcome, files, err
}

// takeUp runs before any agent is paid: at a lease's first node, and at the start of each follow-up.
func (s *Session) takeUp(ctx context.Context) (run.Outcome, error) {
	r := &s.visit.Run
	host, hasPulls := s.forge.(takeup.Forge)
	mayBeBehind := r.Node == run.Follow || (r.Pull == nil && !s.lookedForPull)
	if !hasPulls || r.Check != nil || !mayBeBehind {
		return nil, nil
	}
	b := s.steps()
	outcome, err := takeup.TakeUp{
		Visit: b.visit, Dir: b.dir, Base: b.base, Amender: b.amender, Store: s.tools.Store, Forge: host, Key: s.tools.Signer.Public(),
	}.Do(ctx)
	s.lookedForPull = err == nil
	return outcome, err
}

// resume brings back what earlier leases left: the run's secrets, and its commits.
func (s *Session) resume(ctx context.Context) error {
	if !s.recalled {
		if err := s.journal.Recall(ctx); err != nil {
			return err
		}
		s.recalled = true
	}
	if s.visit.Run.Node == run.Prepare {
		return nil
	}
	return s.dir.Restore(ctx)
}

// interruption is the reason why the worker must drop the run, or nil.
func interruption(ctx context.Context, err error) error {
	if ctx.Err() == nil && errors.Is(err, store.ErrLeaseLost) {
		return err
	}
	return context.Cause(ctx)
}

func (s *Session) record(outcome run.Outcome) {
	visit := &s.visit
	visit.Record.Ended = time.Now()
	kind, output := journal.EventPassed, ""
	if failure, failed := outcome.(*run.Failure); failed {
		stop := &failure.Stop
		stop.Reason, stop.Output = s.journal.Redact(stop.Reason), usertext.Tail(s.journal.Redact(stop.Output), maxOutput)
		kind, output, visit.Record.Failed, visit.Record.Summary = journal.EventFailed, stop.Output, true, stop.Reason
	}
	visit.Record.Summary = usertext.Clip(s.journal.Redact(visit.Record.Summary), 500)
	// Looking again at what a run waits for is no step, or a long wait would make thousands.
	if pause, _ := outcome.(run.Pause); visit.Run.State != run.Waiting || pause.For != visit.Run.Waiting {
		visit.KeepReport(output)
		visit.Run.Steps = append(visit.Run.Steps, visit.Record)
	}
	s.journal.Add(kind, visit.Record.Summary)
}
