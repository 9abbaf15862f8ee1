// Package regen makes lockfiles and generated files by code, and drops what an agent wrote in them.
package regen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/lang"
	"proofmill/internal/sandbox"
	"proofmill/internal/trees"
	"proofmill/internal/workspace"
)

// Result is an agent's work with its lockfiles and generated files made by code.
type Result struct {
	Tree string
	// Relocked are the lockfiles that were made again, or the manifests of projects that keep no
	// lockfile. Set-up must run again if there are any.
	Relocked []string
	// Failure is the output of a command that failed, for the agent.
	Failure string
}

// regeneration is the work that one agent node's changes call for.
type regeneration struct {
	pool   *workspace.Pool
	writes []string
	// unapproved is set when a manifest outside writes has changed.
	unapproved bool
	// undo takes back what the agent wrote in files that only code may write.
	undo     []git.Entry
	relocks  []lang.Relock
	relocked []string
}

// Run relocks the manifests that changed between two commits and runs
// the base's generate commands. What the agent itself wrote to a lockfile or
// a generated file is dropped. Writes are the globs that may change.
func Run(ctx context.Context, pool *workspace.Pool, before, after string, writes []string) (Result, error) {
	r := &regeneration{pool: pool, writes: writes}
	changed, err := r.plan(ctx, before, after)
	if err != nil {
		return Result{}, err
	}
	tree, err := pool.Repo.Edit(ctx, after, r.undo)
	// A manifest that nobody approved gets no network; the scope gate refuses it.
	if err != nil || r.unapproved {
		return Result{Tree: tree}, err
	}
	if len(r.relocks) == 0 && (!changed || len(pool.Config.Generate) == 0) {
		return Result{Tree: tree, Relocked: r.relocked}, nil
	}
	commit, err := pool.Repo.Commit(ctx, git.Commit{Tree: tree, Parents: []string{before}, Message: "Regenerate"})
	if err != nil {
		return Result{}, err
	}
	ws, err := pool.OpenBare(ctx, commit)
	if err != nil {
		return Result{}, err
	}
	result, err := r.run(ctx, ws, tree)
	return result, errors.Join(err, ws.Close())
}

func (r *regeneration) plan(ctx context.Context, before, after string) (changed bool, err error) {
	pool := r.pool
	was, err := pool.Files(ctx, before)
	if err != nil {
		return false, err
	}
	now, err := pool.View(ctx, after)
	if err != nil {
		return false, err
	}
	changes := trees.Differences(was, now.Entries)
	for _, change := range changes {
		if pool.Paths().IsGenerated(change.Path) || r.isByProduct(change, now) {
			r.undo = append(r.undo, change.Old)
		}
	}
	// An install may have left a lockfile that the project does not keep, which must not decide how it is relocked.
	tree, err := pool.Edit(ctx, after, r.undo)
	if err != nil {
		return false, err
	}
	now, err = pool.View(ctx, tree)
	if err != nil {
		return false, err
	}
	for _, change := range changes {
		if err := r.planRelock(ctx, change, now); err != nil {
			return false, err
		}
	}
	return len(changes) > 0, nil
}

// isByProduct is true of a lockfile, unless it goes with its manifest, comes with a new
// manifest or was asked for by name.
func (r *regeneration) isByProduct(change git.Change, now *trees.Tree) bool {
	paths := r.pool.Paths()
	kind, locks := paths.LockfileKind(change.Path)
	manifest := path.Join(path.Dir(change.Path), kind.Manifest)
	if _, stays := now.Entries[manifest]; !locks || !stays || !paths.Reads(manifest) {
		return false
	}
	if change.Old.Blob != "" {
		return true
	}
	_, existed := r.pool.BaseTree().Entries[manifest]
	asked := slices.ContainsFunc(r.writes, func(pattern string) bool { return path.Base(pattern) == path.Base(change.Path) })
	return existed && !asked
}

func (r *regeneration) planRelock(ctx context.Context, change git.Change, now *trees.Tree) error {
	paths := r.pool.Paths()
	language := paths.OfManifest(change.Path)
	if language == nil || !paths.IsManifest(change.Path) {
		return nil
	}
	r.unapproved = r.unapproved || !r.pool.InScope(r.writes, change.Path)
	if !paths.Reads(change.Path) || change.New.Blob == "" {
		return nil
	}
	blobs, err := r.pool.Read(ctx, []git.Entry{change.Old, change.New})
	if err != nil {
		return err
	}
	old := language.Dependencies(change.Path, blobs[change.Old.Blob])
	wanted := language.Dependencies(change.Path, blobs[change.New.Blob])
	same := maps.Equal(old, wanted)
	maps.DeleteFunc(wanted, func(name, version string) bool { return old[name] == version })

	relock := now.Relock(change.Path, wanted)
	// A lockfile also records its package's own name and version.
	_, locked := now.Entries[relock.Lockfile]
	planned := slices.ContainsFunc(r.relocks, func(other lang.Relock) bool { return other.Script == relock.Script })
	if relock.Script != "" && (!same || locked) && !planned {
		r.relocks = append(r.relocks, relock)
	}
	if !same {
		r.relocked = slices.Compact(append(r.relocked, cmp.Or(relock.Lockfile, change.Path)))
	}
	return nil
}

func (r *regeneration) run(ctx context.Context, ws *workspace.Workspace, tree string) (Result, error) {
	failure, err := r.commands(ctx, ws, tree)
	if err != nil || failure != "" {
		return Result{Tree: tree, Failure: failure}, err
	}
	made, err := ws.Worktree().Snapshot(ctx)
	if err != nil {
		return Result{}, err
	}
	changes, err := r.pool.Repo.Changes(ctx, tree, made)
	if err != nil {
		return Result{}, err
	}
	var keep []git.Entry
	for _, change := range changes {
		relocked := func(l lang.Relock) bool { return slices.Contains(l.Writes, change.Path) }
		if r.pool.Paths().IsGenerated(change.Path) || slices.ContainsFunc(r.relocks, relocked) {
			keep = append(keep, change.New)
		}
	}
	tree, err = r.pool.Repo.Edit(ctx, tree, keep)
	return Result{Tree: tree, Relocked: r.relocked}, err
}

func (r *regeneration) commands(ctx context.Context, ws *workspace.Workspace, tree string) (failure string, err error) {
	var scripts []workspace.Script
	for _, relock := range r.relocks {
		scripts = append(scripts, workspace.Script{Run: relock.Script, Network: sandbox.Setup})
	}
	v, err := r.pool.View(ctx, tree)
	if err != nil {
		return "", err
	}
	if len(v.Installs) > 0 && len(r.pool.Config.Generate) > 0 {
		for _, install := range v.Installs {
			if !lang.IsAuxiliary(install.Dir) {
				scripts = append(scripts, workspace.Script{Run: install.Script(), Env: workspace.Unattended, Network: sandbox.Setup})
			}
		}
	}
	for _, generator := range r.pool.Config.Generate {
		scripts = append(scripts, workspace.Script{Run: generator.Run})
	}
	for _, script := range scripts {
		r.pool.Trace("generate", script.Run)
		services := ws.Services
		if script.Network == sandbox.Setup {
			services = nil
		}
		outcome, err := ws.Run(ctx, script, services, &workspace.Log{})
		if err != nil {
			return "", err
		}
		if outcome.ExitCode != 0 {
			return fmt.Sprintf("`%s` failed: %s\n%s", script.Run, outcome.Stopped, outcome.Output), nil
		}
	}
	return "", nil
}
