package lang

import (
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang/ci"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/shell"
	"proofmill/internal/text/markdown"
)

// Install is one package manager at work in one folder.
type Install struct {
	// Language is empty for the config's own set-up, and for the workflows' steps.
	Language string
	Dir      string
	// Setup is empty if there is nothing to install.
	Setup string
	// Prelude makes the shell ready for Setup and Fallback. A person would not need it.
	Prelude string
	// Fallback runs if Setup fails, and makes do with less.
	Fallback string
	// OnlyDownloads is set when Setup does no more than fill the cache.
	OnlyDownloads bool
	// Cache is set when a copy of what Setup left can stand in for it.
	Cache InstallCache

	Manifest, Lockfile string
	// Caveats say which lockfiles Setup does not keep to, and why, a sentence each.
	Caveats []string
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
	// Portable is like SelfContained, but allows that the folders hold what the project's own code made.
	Portable bool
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

// ID identifies the install from one commit to the next.
func (i Install) ID() string { return i.Language + " in " + i.Dir }

// Command is how a person runs the install, from the repository's root.
func (i Install) Command() string { return shell.InFolder(i.Dir, i.Setup) }

// Script is Command with its prelude and its fallback.
func (i Install) Script() string {
	if i.Prelude == "" || i.Setup == "" {
		return shell.InFolder(i.Dir, i.withFallback())
	}
	return shell.InFolder(i.Dir, "("+i.Prelude+"; "+i.withFallback()+")")
}

// PassOver notes each of some lockfiles that is in the install's folder and is not used.
func (i *Install) PassOver(tree *Tree, why string, lockfiles ...string) {
	for _, name := range lockfiles {
		if tree.Has(i.Dir, name) {
			i.Caveats = append(i.Caveats, "`"+path.Join(i.Dir, name)+"` is not used: "+why+".")
		}
	}
}

// Caveats lists what the repository says of its set-up that is not followed.
func (p *Repository) Caveats() []string {
	if unread := p.UnreadWorkflow(); unread != "" {
		return append([]string{unread + ". If they need a server or variables, set `services` and `env` in the config."}, p.UnusedLockfiles()...)
	}
	return p.UnusedLockfiles()
}

// UnreadWorkflow says that the tests are left to another repository's workflow, unless the config makes up for that.
func (p *Repository) UnreadWorkflow() string {
	cfg := p.Tree.Config
	job, found := ci.TestsElsewhere(p.Tree.Jobs())
	if !found || cfg.Setup != "" || len(cfg.Services)+len(cfg.Env) > 0 {
		return ""
	}
	return markdown.Code(path.Base(job.File)) + " runs the tests with " + markdown.Code(job.Elsewhere) + ", which is in another repository and is not read"
}

// UnusedLockfiles lists the lockfiles that the projects' set-up does not keep to. A config's own set-up answers for itself.
func (p *Repository) UnusedLockfiles() (caveats []string) {
	for _, install := range p.found {
		serves := func(project Project) bool {
			return project.Language == install.Language && pathset.Within(project.Dir, install.Dir) || slices.Contains(project.Installs, install.ID())
		}
		if p.Tree.Config.Setup == "" && slices.ContainsFunc(p.Projects, serves) {
			caveats = append(caveats, install.Caveats...)
		}
	}
	return slices.Compact(caveats)
}

func (i Install) withFallback() string {
	if i.Fallback == "" {
		return i.Setup
	}
	return "{ " + i.Setup + " || " + i.Fallback + "; }"
}

// SetupCommand is how a person installs what the tests need. It is empty if they need nothing.
func (p *Repository) SetupCommand() string {
	commands := make([]string, len(p.Installs))
	for i, install := range p.Installs {
		commands[i] = install.Command()
	}
	return strings.Join(commands, " && ")
}

// assignInstalls gives each project the installs that its tests need, and keeps only those.
// A folder with no tests, such as a documentation site, is not worth installing.
func (p *Repository) assignInstalls() {
	cfg, found := p.Tree.Config, p.found
	if cfg.Setup != "" {
		found = []Install{{Dir: ".", Setup: cfg.Setup}}
	} else if steps := p.Tree.Recipe().Script(ci.PythonInstall, ci.Build); steps != "" {
		found = append(slices.Clone(found), Install{Dir: ".", Setup: steps})
	}
	p.SetupBuilds = slices.ContainsFunc(found, func(install Install) bool { return install.Language == "" })
	for _, install := range found {
		// Tests may run another language's tools, and a configured command may need any install.
		used := install.Dir == "." && (len(cfg.Projects) == 0 || install.Language == "")
		for i, project := range p.Projects {
			around := pathset.Within(project.Dir, install.Dir)
			configured := cfg.Test.Run != "" && !IsAuxiliary(install.Dir)
			used = used || around || configured
			if install.Setup != "" && (configured || around && (install.Language == "" || install.Language == project.Language)) {
				p.Projects[i].Installs = append(p.Projects[i].Installs, install.ID())
			}
		}
		if used && install.Setup != "" {
			p.Installs = append(p.Installs, install)
		}
	}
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
	for _, install := range p.found {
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
