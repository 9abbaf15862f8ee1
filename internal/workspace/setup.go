package workspace

import (
	"context"
	"errors"
	"slices"

	"proofmill/internal/lang"
	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/opened"
	"proofmill/internal/trees"
)

// Unattended makes tools neither ask questions nor write missing snapshots.
var Unattended = []string{"CI=true"}

// SetupError is a set-up that ran and failed.
type SetupError struct {
	// Command is how a person runs it.
	Command, Output string
	// Refused lists the hosts that it was not allowed to reach.
	Refused []string
	// Stopped says which of the sandbox's limits ended it, if one did.
	Stopped string
}

// Headline is the error without the output.
func (e *SetupError) Headline() string {
	if e.Stopped != "" {
		return "set-up did not finish: " + e.Stopped
	}
	return "set-up failed"
}

func (e *SetupError) Error() string { return e.Headline() + ":\n" + e.Output }

// SetUp runs each of a tree's installs by itself, unless there is a copy of what it leaves.
// One that fails stops no other. It is an error only if it leaves no project to test, or works on the base.
func (ws *Workspace) SetUp(ctx context.Context, v *trees.Tree) error {
	installs, err := ws.pool.installsOf(ctx, v)
	if err != nil || len(installs) == 0 {
		return err
	}
	defer func() { ws.used = true }()
	ws.failed = map[string]*SetupError{}
	rest, err := ws.putCopies(ctx, v, installs)
	if err != nil {
		return err
	}
	for _, install := range rest {
		if err := ws.note(install, ws.installInPlace(ctx, v, install, installs)); err != nil {
			return err
		}
	}
	return ws.judgeFailures(v, installs)
}

// putCopies puts in place the packages that can be copied, and returns the set-up that is left to run.
func (ws *Workspace) putCopies(ctx context.Context, v *trees.Tree, installs installs) (rest []install, err error) {
	sealed, sealable := ws.hasPackages(installs.packages()) || ws.placed != "" && ws.placed == installs.packages(), true
	for _, install := range installs {
		if install.archive == "" {
			rest = append(rest, install)
			continue
		}
		copied := sealed
		if !sealed {
			copied, err = ws.copyOrInstall(ctx, install, installs)
			if err := ws.note(install, err); err != nil {
				return nil, err
			}
		}
		// What a change's own install leaves may need the downloads of this box, or hold the change's own code.
		sealable = sealable && (copied || ws.keepsCache || install.Cache.SelfContained && install.Cache.Then == "")
		if copied && install.Cache.Then != "" {
			install.Setup, install.Fallback = install.Cache.Then, ""
			rest = append(rest, install)
		}
	}
	if !sealed && sealable && len(ws.failed) == 0 && !ws.borrowed {
		ws.sealPackages(v, installs)
	}
	if len(ws.failed) == 0 {
		ws.placed = installs.packages()
	}
	return rest, nil
}

// note keeps an install's failure, and passes any other error on.
func (ws *Workspace) note(install install, err error) error {
	if failure, failed := errors.AsType[*SetupError](err); failed {
		ws.failed[install.ID()] = failure
		return nil
	}
	return err
}

func (ws *Workspace) judgeFailures(v *trees.Tree, installs installs) error {
	usable := slices.ContainsFunc(v.Projects, func(project lang.Project) bool {
		return ws.FailedSetup(project) == nil && !lang.IsAuxiliary(project.Dir)
	})
	p := ws.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, install := range installs {
		failure := ws.failed[install.ID()]
		switch {
		case failure == nil:
		case lang.IsAuxiliary(install.Dir):
		case usable && v.ID == p.BaseTree().ID:
			p.brokenInstalls[install.ID()] = brokenInstall{failure, install.inputs}
		case !usable || p.brokenInstalls[install.ID()].SetupError == nil:
			return failure
		}
	}
	return nil
}

// brokenInstall is an install that fails on the base, with the digest of what it read there.
type brokenInstall struct {
	*SetupError
	inputs string
}

// FailedSetup returns why a project could not be set up, or nil.
func (ws *Workspace) FailedSetup(project lang.Project) *SetupError {
	for _, id := range project.Installs {
		if failure := ws.failed[id]; failure != nil {
			return failure
		}
	}
	return nil
}

// OpenedBySetup has an entry for each of a project's installs that ran here. One that was copied depends only on its known inputs.
func (ws *Workspace) OpenedBySetup(project lang.Project) (all []*opened.Paths) {
	for _, id := range project.Installs {
		if seen, ran := ws.opened[id]; ran {
			all = append(all, seen)
		}
	}
	return all
}

// runSetup does not try again what has failed on the base with the same manifests.
func (ws *Workspace) runSetup(ctx context.Context, install install) error {
	ws.pool.mu.Lock()
	broken := ws.pool.brokenInstalls[install.ID()]
	ws.pool.mu.Unlock()
	if broken.SetupError != nil && broken.inputs == install.inputs {
		return broken.SetupError
	}
	script := install.Script()
	ws.pool.Trace("setup", script)
	outcome, err := ws.Run(ctx, Script{Run: script, Env: Unattended, Network: sandbox.Setup, Watched: ws.pool.BaseTree().MayRunApart()}, nil, &Log{})
	ws.opened[install.ID()] = outcome.Opened
	if err == nil && outcome.ExitCode != 0 {
		return &SetupError{Command: install.Command(), Output: outcome.Output, Refused: outcome.Refused, Stopped: outcome.Stopped}
	}
	return err
}
