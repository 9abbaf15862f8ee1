package lang

import (
	"slices"
	"strings"

	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/testcmd"
)

// Project is a part of a repository that is set up and tested by itself.
type Project struct {
	// Unit is the project's runner, and the files that it runs.
	testcmd.Unit
	Language string
	// Name is the one by which other projects ask for it, if it has one.
	Name string `json:"-"`
	// Installs are the IDs of the installs without which its tests cannot run. The projects of a workspace share theirs.
	Installs []string
	// Needs are the folders of the projects in the same language that this project's manifest depends on.
	Needs []string
}

// ID identifies the project from one commit to the next.
func (p Project) ID() string {
	if p.Groundwork {
		return p.Language + " groundwork in " + p.Dir
	}
	return p.Language + " in " + p.Dir
}

// Package is the name by which other projects' manifests ask for the project in a folder.
type Package struct {
	Name, Dir string
	// Manifest is the name of the file in Dir that lists the project's own dependencies.
	Manifest string
}

func projectsOf(language Language, found Found, tree *Tree) []Project {
	needs := needsOf(language, found.Packages, tree)
	projects := make([]Project, len(found.Units))
	for i, unit := range found.Units {
		if !unit.RunsAnyFile {
			unit.Extensions = language.Layout().Extensions
		}
		for _, other := range found.Units {
			if other.Dir != unit.Dir && pathset.Within(other.Dir, unit.Dir) {
				unit.Nested = append(unit.Nested, other.Dir)
			}
		}
		projects[i] = Project{Unit: unit, Language: language.Name(), Needs: throughUntested(needs, unit.Dir, found.Units)}
		if at := slices.IndexFunc(found.Packages, func(p Package) bool { return p.Dir == unit.Dir }); at >= 0 {
			projects[i].Name = found.Packages[at].Name
		}
	}
	return projects
}

// needsOf maps each package's folder to the folders of the packages that it depends on.
func needsOf(language Language, packages []Package, tree *Tree) map[string][]string {
	if len(packages) < 2 {
		return nil
	}
	needs := map[string][]string{}
	for _, own := range packages {
		wanted := map[string]bool{}
		for name := range language.Dependencies(own.Manifest, tree.Read(own.Dir, own.Manifest)) {
			wanted[plainName(name)] = true
		}
		for _, other := range packages {
			if wanted[plainName(other.Name)] && other.Dir != own.Dir {
				needs[own.Dir] = append(needs[own.Dir], other.Dir)
			}
		}
	}
	return needs
}

// throughUntested lists what a folder needs, and what that needs in turn where it has no project of its own to say so.
func throughUntested(needs map[string][]string, dir string, units []testcmd.Unit) []string {
	all := slices.Clone(needs[dir])
	for i := 0; i < len(all); i++ {
		if slices.ContainsFunc(units, func(u testcmd.Unit) bool { return u.Dir == all[i] }) {
			continue
		}
		for _, further := range needs[all[i]] {
			if further != dir && !slices.Contains(all, further) {
				all = append(all, further)
			}
		}
	}
	return all
}

// MayRunApart reports whether there are several projects, and nothing builds for all of them, whose sources could not be told apart.
func (p *Repository) MayRunApart() bool {
	return len(p.Projects) > 1 && !p.SetupBuilds && !slices.ContainsFunc(p.Projects, func(project Project) bool { return project.Groundwork })
}

// plainName drops the differences that some registries ignore. A dependency too many costs only time.
func plainName(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "-")) }

// Dependents lists the projects with tests that depend, directly or not, on a project which owns one of some files.
func (p *Repository) Dependents(files []string) (dependents []Project) {
	all := slices.Concat(p.Projects, p.Idle)
	var affected []Project
	seen := map[string]bool{}
	// A workspace's member that its root tests is no project.
	changedMember := func(dir string) bool {
		return !slices.ContainsFunc(all, func(other Project) bool { return other.Dir == dir }) &&
			slices.ContainsFunc(files, func(file string) bool { return pathset.Within(file, dir) })
	}
	for _, project := range all {
		seen[project.ID()] = slices.ContainsFunc(project.Needs, changedMember)
		if seen[project.ID()] || slices.ContainsFunc(files, project.Owns) {
			affected = append(affected, project)
		}
	}
	for i := 0; i < len(affected); i++ {
		for _, project := range all {
			if !seen[project.ID()] && project.Language == affected[i].Language && slices.Contains(project.Needs, affected[i].Dir) {
				seen[project.ID()], affected = true, append(affected, project)
			}
		}
	}
	for _, project := range p.Projects {
		if seen[project.ID()] {
			dependents = append(dependents, project)
		}
	}
	return dependents
}
