// Package workdir holds a run's commits on a worker's disk, for as long as one lease lasts.
//
// All of it can be made again from the forge and the store, so any worker can continue any run.
package workdir

import (
	"context"

	"proofmill/forge"
	"proofmill/internal/git"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/record/run"
	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/registry"
	"proofmill/internal/store"
	"proofmill/internal/text/secrets"
	"proofmill/internal/workflow/journal"
)

// Forge is what any forge offers, a local repository included.
type Forge interface {
	// Repository finds a repository by its id.
	Repository(ctx context.Context, repo forge.Repo) (forge.Repository, error)
	// Remote returns fresh credentials, which are read-only unless write is set.
	Remote(ctx context.Context, repo forge.Repo, write bool) (forge.Remote, error)
	// Identity is the author of published commits.
	Identity(ctx context.Context, repo forge.Repo) (forge.Identity, error)
}

// Host is what the work folders of all runs share.
type Host struct {
	Store   *store.Store
	Sandbox *sandbox.Sandbox
	Folders Folders
	// GrantsSubmodule reports whether a repository may read another repository of its forge that is not public.
	GrantsSubmodule func(forgeName, repository, submodule string) bool
	// RegistriesFor lists the private registries that a repository may use.
	RegistriesFor func(forgeName, repository string) []registry.Private
}

// Dir is one run's git repository, and the workbench on its base.
type Dir struct {
	// Repo is nil until something is fetched.
	Repo *git.Repo
	// Bench is nil until Workbench is called.
	Bench *testrun.Workbench

	host    Host
	forge   Forge
	run     *run.Run
	journal *journal.Journal
	folder  *workFolder
	// stored names the objects of the pack that the store holds.
	stored []string
	// patched is the patchState of the patch that the store holds.
	patched string
	// spooled maps the names of large files to their paths, until Save hands them over.
	spooled map[string]string
	// linked maps the commits whose submodules and large files were fetched to what is missing.
	linked map[string][]string
	// leaks caches what each scan for secrets found, by base and tree.
	leaks map[string][]secrets.Leak
}

// Open touches nothing yet. The Dir reads and changes the run that current points to.
func (h Host) Open(current *run.Run, from Forge, trace *journal.Journal) *Dir {
	return &Dir{host: h, forge: from, run: current, journal: trace, leaks: map[string][]secrets.Leak{}}
}

// Close removes what was put on disk.
func (d *Dir) Close() error {
	if d.folder == nil {
		return nil
	}
	return d.folder.remove()
}
