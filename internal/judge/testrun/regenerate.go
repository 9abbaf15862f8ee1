package testrun

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/lang/manifest"
	"proofmill/internal/lang/project"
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
	before *view
	// undo takes back what the agent wrote in files that only code may write.
	undo     []git.Entry
	relocks  []project.Relock
	relocked []string
}

// Regenerate relocks the manifests that changed between two commits and runs
// the base's generate commands. What the agent itself wrote to a lockfile or
// a generated file is dropped.
func (w *Workbench) Regenerate(ctx context.Context, before, after string) (Regenerated, error) {
	r := &regeneration{bench: w}
	changed, err := r.plan(ctx, before, after)
	if err != nil {
		return Regenerated{}, err
	}
	tree, err := w.Repo.Edit(ctx, after, r.undo)
	if err != nil || len(r.relocks) == 0 && (!changed || len(w.Config.Generate) == 0) {
		return Regenerated{Tree: tree, Relocked: r.relocked}, err
	}
	commit, err := w.Repo.Commit(ctx, git.Commit{Tree: tree, Parents: []string{before}, Message: "Regenerate"})
	if err != nil {
		return Regenerated{}, err
	}
	ws, err := w.open(ctx, commit, false)
	if err != nil {
		return Regenerated{}, err
	}
	result, err := r.run(ctx, ws, tree)
	return result, errors.Join(err, ws.Close())
}

func (r *regeneration) plan(ctx context.Context, before, after string) (changed bool, err error) {
	w := r.bench
	if r.before, err = w.view(ctx, before); err != nil {
		return false, err
	}
	now, err := w.view(ctx, after)
	if err != nil {
		return false, err
	}
	changes := Differences(r.before.entries, now.entries)
	for _, change := range changes {
		lockfile := manifest.LockedBy(change.Path) != "" && project.Wanted(path.Join(path.Dir(change.Path), manifest.LockedBy(change.Path)))
		// A lockfile may go with its manifest, and a new project may bring its first.
		_, manifestStays := now.entries[path.Join(path.Dir(change.Path), manifest.LockedBy(change.Path))]
		if w.Paths().IsGenerated(change.Path) || lockfile && manifestStays && change.Old.Blob != "" {
			r.undo = append(r.undo, change.Old)
		}
		if err := r.planRelock(ctx, change, now); err != nil {
			return false, err
		}
	}
	return len(changes) > 0, nil
}

func (r *regeneration) planRelock(ctx context.Context, change git.Change, now *view) error {
	if !manifest.Is(change.Path) || !project.Wanted(change.Path) || change.New.Blob == "" {
		return nil
	}
	blobs, err := r.bench.Read(ctx, []git.Entry{change.Old, change.New})
	if err != nil {
		return err
	}
	old, wanted := manifest.Dependencies(change.Path, blobs[change.Old.Blob]), manifest.Dependencies(change.Path, blobs[change.New.Blob])
	same := maps.Equal(old, wanted)
	maps.DeleteFunc(wanted, func(name, version string) bool { return old[name] == version })
	relock := now.Relock(change.Path, wanted)
	// A lockfile also records its package's own name and version.
	if _, locked := now.entries[relock.Lockfile]; relock.Script != "" && (!same || locked) && !slices.Contains(r.relocks, relock) {
		r.relocks = append(r.relocks, relock)
	}
	if !same {
		name := relock.Lockfile
		if name == "" {
			name = change.Path
		}
		r.relocked = slices.Compact(append(r.relocked, name))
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
		// go get also lists indirect requirements in go.mod.
		relocked := func(l project.Relock) bool {
			return change.Path == l.Lockfile || path.Base(l.Lockfile) == "go.sum" && change.Path == path.Join(path.Dir(l.Lockfile), manifest.GoMod)
		}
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
			return fmt.Sprintf("`%s` failed:\n%s%s", script.Run, outcome.Output, outcome.Stopped()), nil
		}
	}
	return "", nil
}

// Differences lists the paths that differ between two results of Files, in order.
func Differences(before, after map[string]git.Entry) []git.Change {
	var paths []string
	for file, entry := range before {
		if after[file] != entry {
			paths = append(paths, file)
		}
	}
	for file := range after {
		if _, existed := before[file]; !existed {
			paths = append(paths, file)
		}
	}
	slices.Sort(paths)
	changes := make([]git.Change, len(paths))
	for i, file := range paths {
		changes[i] = git.Change{Path: file, Old: before[file], New: after[file]}
		changes[i].Old.Path, changes[i].New.Path = file, file
	}
	return changes
}
