package runner

import (
	"context"
	"errors"
	"strings"
	"time"

	"proofmill/forge"
	"proofmill/internal/record/brief"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/workflow/command"
	"proofmill/runner/decide"
)

// Local asks for a run on a local repository.
type Local struct {
	Repo     forge.Repo
	User     forge.User
	Brief    brief.Brief
	Pipeline string
	// Agent, if set, plays every role.
	Agent string
	// Approve approves the first plan in advance.
	Approve bool
	// Config is the path of the operator's config, for whoever goes on with the run.
	Config string
}

// Begin stores a local run. Advance does its work.
func (rn *Runner) Begin(ctx context.Context, asked Local) (run.Run, error) {
	r := run.New(run.LocalForge)
	r.Repo, r.Starter, r.Brief, r.Config = asked.Repo, asked.User, asked.Brief, asked.Config
	r.Requested, r.OnlyAgent, r.Preapproved = asked.Pipeline, asked.Agent, asked.Approve
	return rn.applier().Create(ctx, r, nil, decide.Started{})
}

// StartCheck stores a check of a commit in a local repository. Advance does its work.
func (rn *Runner) StartCheck(ctx context.Context, asked Local, check run.Check) (run.Run, error) {
	r := run.New(run.LocalForge)
	r.Repo, r.Starter, r.Brief, r.Config = asked.Repo, asked.User, asked.Brief, asked.Config
	r.Requested, r.Check = run.CheckPipeline, &check
	return rn.applier().Create(ctx, r, nil, decide.Started{})
}

// Advance works on one local run, and on no other, until it ends or waits for a person.
// If ctx ends first, the run can be advanced again from its last finished node.
func (rn *Runner) Advance(ctx context.Context, id string) (run.Run, error) {
	for {
		lease, err := rn.awaitLease(ctx, id)
		if err == nil {
			err = rn.advance(ctx, lease, nil)
		}
		if err != nil && !errors.Is(err, store.ErrLeaseLost) {
			return run.Run{}, err
		}
		r, err := rn.store.Run(ctx, id)
		if err != nil || r.State != run.Running {
			return r, err
		}
		if err := sleep(ctx, time.Until(r.Due)); err != nil {
			return r, err
		}
	}
}

// awaitLease outwaits a process that was killed, which holds its lease until that lapses.
func (rn *Runner) awaitLease(ctx context.Context, id string) (store.Lease, error) {
	for deadline := time.Now().Add(rn.config.Lease); ; {
		lease, err := rn.store.LeaseRun(ctx, id, rn.config.Lease)
		if !errors.Is(err, store.ErrNotFound) {
			return lease, err
		}
		err = sleep(ctx, time.Second/4)
		if err != nil || time.Now().After(deadline) {
			return lease, errors.Join(err, errors.New("another process is working on this run"))
		}
	}
}

// Command carries out a command of someone whose write access the caller has established, and returns
// the reply, if there is one. An error means that it was not carried out. On a forge, approving stays on the record there.
func (rn *Runner) Command(ctx context.Context, id string, asked command.Command, by forge.User) (string, error) {
	r, err := rn.store.Run(ctx, id)
	if err != nil {
		return "", err
	}
	if !r.Local() && (asked.Name == command.Approve || asked.Name == command.SignOff) {
		return "", errors.New("a run on a forge is approved there, by a comment")
	}
	if !r.Local() && (asked.Name == command.Waive || asked.Name == command.Draft) {
		return "", errors.New("a run on a forge is overruled there, by a comment")
	}
	c := decide.Commanded{Commands: []command.Command{asked}, By: by, CanWrite: true}
	if asked.Name == command.Approve {
		c.Facts.BriefDigest = r.Brief.Digest
		if current, err := brief.Read(r.Brief.Path); err == nil { // one that is gone has not changed
			c.Facts.BriefDigest = current.Digest
		}
	}
	if r.Local() && r.State == run.Running {
		if c.Worked, _, err = rn.store.CurrentWork(ctx, r); err != nil {
			return "", err
		}
	}
	decided, err := rn.applier().Ask(ctx, id, c)
	if err != nil {
		return "", err
	}
	reply := strings.Join(decided.Out.Said, "\n\n")
	if decided.Out.Declined {
		return "", errors.New(reply)
	}
	return reply, nil
}

// Merged records that a local run's work reached its base branch in a commit.
func (rn *Runner) Merged(ctx context.Context, id, commit string) (run.Run, error) {
	return rn.applier().Apply(ctx, store.Change{Run: id}, decide.PullSeen{Pull: forge.Pull{MergeCommit: commit}})
}
