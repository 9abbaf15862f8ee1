package lang

import (
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/shell"
)

// Install is one package manager at work in one folder.
type Install struct {
	Dir string
	// Setup is empty if there is nothing to install.
	Setup string
	// Fallback runs if Setup fails, and makes do with less.
	Fallback string
	// OnlyDownloads is set when Setup does no more than fill the cache.
	OnlyDownloads bool
	// Cache is set when a copy of what Setup left can stand in for it.
	Cache InstallCache

	Manifest, Lockfile string
	// Relock returns the script that brings the lockfile up to date with these dependencies. It may be nil.
	Relock func(changed map[string]string) string
	// Rewrites are the files besides the lockfile that Relock may change.
	Rewrites []string
}

// InstallCache describes an install whose result can be copied, because it depends only on manifests and some other files.
type InstallCache struct {
	// Folder is the name of the folders that the install fills.
	Folder string
	// Inputs are the other files.
	Inputs []pathset.Names
	// Unpinned is set when no lockfile pins the versions, so that a copy grows stale.
	Unpinned bool
	// Builds is set when the install also writes outside those folders, and names the checkout's own path in what it writes.
	Builds bool
	// SelfContained is set when the folders need nothing from the cache, so that they work where a change's downloads are gone.
	SelfContained bool
	// Then is the rest of the set-up, which depends on the project's other files, and runs after a copy is put in place.
	Then string
}

// Reads reports whether a file is one of the inputs.
func (f InstallCache) Reads(file string) bool {
	return slices.ContainsFunc(f.Inputs, func(names pathset.Names) bool { return names.Has(file) })
}

// Always is a Relock that does not depend on what changed.
func Always(script string) func(map[string]string) string {
	return func(map[string]string) string { return script }
}

func (i Install) withFallback() string {
	if i.Fallback == "" {
		return i.Setup
	}
	return "{ " + i.Setup + " || " + i.Fallback + "; }"
}

// SetupCommand is how a person installs what the tests need.
func (p *Repository) SetupCommand() string { return p.setup(func(i Install) string { return i.Setup }) }

func (p *Repository) setup(command func(Install) string) string {
	if p.Tree.Config.Setup != "" {
		return p.Tree.Config.Setup
	}
	var steps []string
	for _, install := range p.needed() {
		step := shell.InFolder(install.Dir, command(install))
		if IsAuxiliary(install.Dir) {
			// Its tests then fail, with the cause; that is no reason to test nothing else.
			step = "{ " + step + " || true; }"
		}
		steps = append(steps, step)
	}
	return strings.Join(steps, " && ")
}

// needed leaves out a folder with no tests, such as a documentation site, which is not worth failing for.
func (p *Repository) needed() []Install {
	var needed []Install
	for _, install := range p.installs {
		used := slices.ContainsFunc(p.Projects, func(project Project) bool { return slices.Contains(project.Installs, install) })
		if used || install.Setup != "" && install.Dir == "." {
			needed = append(needed, *install)
		}
	}
	return needed
}

// InstallCache describes the whole set-up. It has no Folder unless a copy can stand in for every install.
func (p *Repository) InstallCache() InstallCache {
	needed := p.needed()
	if p.Tree.Config.Setup != "" || len(needed) == 0 {
		return InstallCache{}
	}
	all := InstallCache{Folder: needed[0].Cache.Folder, SelfContained: true}
	var then []string
	for _, install := range needed {
		if install.Cache.Folder != all.Folder {
			return InstallCache{}
		}
		all.Inputs = append(all.Inputs, install.Cache.Inputs...)
		all.Unpinned, all.Builds = all.Unpinned || install.Cache.Unpinned, all.Builds || install.Cache.Builds
		all.SelfContained = all.SelfContained && install.Cache.SelfContained
		if install.Cache.Then != "" {
			then = append(then, shell.InFolder(install.Dir, install.Cache.Then))
		}
	}
	all.Then = strings.Join(then, " && ")
	return all
}

// Relock is how to bring one lockfile up to date with its manifests.
type Relock struct {
	Script string
	// Lockfile is empty for a project that keeps none.
	Lockfile string
	// Writes are the files that the script may change.
	Writes []string
}

// Relock returns what to run after a manifest's dependencies changed to these versions.
func (p *Repository) Relock(file string, changed map[string]string) Relock {
	var relock Relock
	for _, install := range p.installs {
		if install.Manifest != path.Base(file) || !pathset.Within(file, install.Dir) || install.Relock == nil {
			continue
		}
		lockfile := path.Join(install.Dir, install.Lockfile)
		relock = Relock{Script: shell.InFolder(install.Dir, install.Relock(changed)), Lockfile: lockfile, Writes: []string{lockfile}}
		for _, name := range install.Rewrites {
			relock.Writes = append(relock.Writes, path.Join(install.Dir, name))
		}
	}
	return relock
}
