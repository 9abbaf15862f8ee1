package testrun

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
)

// Regenerated is an agent's work with its lockfiles and generated files made by code.
type Regenerated struct {
	Tree string
	// Relocked are the lockfiles that were made again, or the manifests of
	// projects that keep none. Set-up must run again if there are any.
	Relocked []string
	// Failure is the output of a command that failed, for the agent.
	Failure string
}

// regeneration is the work that one agent node's changes call for.
type regeneration struct {
	bench  *Workbench
	writes []string
	// unapproved is set when a manifest outside writes has changed.
	unapproved bool
	// undo takes back what the agent wrote in files that only code may write.
	undo     []git.Entry
	relocks  []lang.Relock
	relocked []string
}

// Regenerate relocks the manifests that changed between two commits and runs
// the base's generate commands. What the agent itself wrote to a lockfile or
// a generated file is dropped. Writes are the globs that may change.
func (w *Workbench) Regenerate(ctx context.Context, before, after string, writes []string) (Regenerated, error) {
	r := &regeneration{bench: w, writes: writes}
	changed, err := r.plan(ctx, before, after)
	if err != nil {
		return Regenerated{}, err
	}
	tree, err := w.Repo.Edit(ctx, after, r.undo)
	// A manifest that nobody approved gets no network; the scope gate refuses it.
	if err != nil || r.unapproved {
		return Regenerated{Tree: tree}, err
	}
	if len(r.relocks) == 0 && (!changed || len(w.Config.Generate) == 0) {
		return Regenerated{Tree: tree, Relocked: r.relocked}, nil
	}
	commit, err := w.Repo.Commit(ctx, git.Commit{Tree: tree, Parents: []string{before}, Message: "Regenerate"})
	if err != nil {
		return Regenerated{}, err
	}
	v, err := w.view(ctx, commit)
	if err != nil {
		return Regenerated{}, err
	}
	ws, err := w.open(ctx, commit, v, "", false)
	if err != nil {
		return Regenerated{}, err
	}
	result, err := r.run(ctx, ws, tree)
	return result, errors.Join(err, ws.Close())
}

func (r *regeneration) plan(ctx context.Context, before, after string) (changed bool, err error) {
	w := r.bench
	was, err := w.Files(ctx, before)
	if err != nil {
		return false, err
	}
	now, err := w.view(ctx, after)
	if err != nil {
		return false, err
	}
	changes := Differences(was, now.entries)
	for _, change := range changes {
		if w.Paths().IsGenerated(change.Path) || r.isByProduct(change, now) {
			r.undo = append(r.undo, change.Old)
		}
	}
	// An install may have left a lockfile that the project does not keep, which must not decide how it is relocked.
	tree, err := w.Edit(ctx, after, r.undo)
	if err != nil {
		return false, err
	}
	now, err = w.view(ctx, tree)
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

// isByProduct is true of a lockfile, unless it goes with its manifest, comes with a new one or was asked for by name.
func (r *regeneration) isByProduct(change git.Change, now *view) bool {
	paths := r.bench.Paths()
	kind, locks := paths.LockfileKind(change.Path)
	manifest := path.Join(path.Dir(change.Path), kind.Manifest)
	if _, stays := now.entries[manifest]; !locks || !stays || !paths.Reads(manifest) {
		return false
	}
	if change.Old.Blob != "" {
		return true
	}
	_, existed := r.bench.base.entries[manifest]
	asked := slices.ContainsFunc(r.writes, func(pattern string) bool { return path.Base(pattern) == path.Base(change.Path) })
	return existed && !asked
}

func (r *regeneration) planRelock(ctx context.Context, change git.Change, now *view) error {
	paths := r.bench.Paths()
	language := paths.OfManifest(change.Path)
	if language == nil || !paths.IsManifest(change.Path) {
		return nil
	}
	r.unapproved = r.unapproved || !r.bench.InScope(r.writes, change.Path)
	if !paths.Reads(change.Path) || change.New.Blob == "" {
		return nil
	}
	blobs, err := r.bench.Read(ctx, []git.Entry{change.Old, change.New})
	if err != nil {
		return err
	}
	old := language.Dependencies(change.Path, blobs[change.Old.Blob])
	wanted := language.Dependencies(change.Path, blobs[change.New.Blob])
	same := maps.Equal(old, wanted)
	maps.DeleteFunc(wanted, func(name, version string) bool { return old[name] == version })

	relock := now.Relock(change.Path, wanted)
	// A lockfile also records its package's own name and version.
	_, locked := now.entries[relock.Lockfile]
	planned := slices.ContainsFunc(r.relocks, func(other lang.Relock) bool { return other.Script == relock.Script })
	if relock.Script != "" && (!same || locked) && !planned {
		r.relocks = append(r.relocks, relock)
	}
	if !same {
		r.relocked = slices.Compact(append(r.relocked, cmp.Or(relock.Lockfile, change.Path)))
	}
	return nil
}

func (r *regeneration) run(ctx context.Context, ws *Workspace, tree string) (Regenerated, error) {
	failure, err := r.commands(ctx, ws, tree)
	if err != nil || failure != "" {
		return Regenerated{Tree: tree, Failure: failure}, err
	}
	made, err := ws.worktree.Snapshot(ctx)
	if err != nil {
		return Regenerated{}, err
	}
	changes, err := r.bench.Repo.Changes(ctx, tree, made)
	if err != nil {
		return Regenerated{}, err
	}
	var keep []git.Entry
	for _, change := range changes {
		relocked := func(l lang.Relock) bool { return slices.Contains(l.Writes, change.Path) }
		if r.bench.Paths().IsGenerated(change.Path) || slices.ContainsFunc(r.relocks, relocked) {
			keep = append(keep, change.New)
		}
	}
	tree, err = r.bench.Repo.Edit(ctx, tree, keep)
	return Regenerated{Tree: tree, Relocked: r.relocked}, err
}

func (r *regeneration) commands(ctx context.Context, ws *Workspace, tree string) (failure string, err error) {
	var scripts []Script
	for _, relock := range r.relocks {
		scripts = append(scripts, Script{Run: relock.Script, Network: sandbox.Setup})
	}
	v, err := r.bench.view(ctx, tree)
	if err != nil {
		return "", err
	}
	if v.Setup != "" && len(r.bench.Config.Generate) > 0 {
		scripts = append(scripts, Script{Run: v.Setup, Env: unattended, Network: sandbox.Setup})
	}
	for _, generator := range r.bench.Config.Generate {
		scripts = append(scripts, Script{Run: generator.Run})
	}
	for _, script := range scripts {
		r.bench.Trace("generate", script.Run)
		services := ws.Services
		if script.Network == sandbox.Setup {
			services = nil
		}
		outcome, err := ws.run(ctx, script, services, &log{})
		if err != nil {
			return "", err
		}
		if outcome.ExitCode != 0 {
			return fmt.Sprintf("`%s` failed: %s\n%s", script.Run, outcome.Stopped, outcome.Output), nil
		}
	}
	return "", nil
}
