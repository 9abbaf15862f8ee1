package python

import (
	"path"
	"regexp"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/manifest"
)

// anyVersion stands for a dependency that names no version.
const anyVersion = "*"

var requirement = regexp.MustCompile(`^\s*([A-Za-z0-9][\w.-]*)\s*([^#\\\n]*)`)

// Dependencies implements lang.Projects.
func (Language) Dependencies(file string, content []byte) map[string]string {
	found := map[string]string{}
	if path.Base(file) != pyproject {
		addRequirements(found, strings.Split(string(content), "\n"))
		return found
	}
	root := manifest.Read(file, content)
	addRequirements(found, root.Strings("project", "dependencies"))
	addRequirements(found, root.Strings("tool", "uv", "dev-dependencies"))
	for _, groups := range []manifest.Table{root.Table("project", "optional-dependencies"), root.Table("dependency-groups")} {
		for name := range groups {
			addRequirements(found, groups.Strings(name))
		}
	}
	for _, g := range (project{toml: root}).poetryGroups() {
		addRequirements(found, g.entries)
	}
	for name := range root.Table("tool", "pdm", "dev-dependencies") {
		addRequirements(found, root.Strings("tool", "pdm", "dev-dependencies", name))
	}
	return found
}

func addRequirements(found map[string]string, lines []string) {
	for _, line := range lines {
		if m := requirement.FindStringSubmatch(line); m != nil {
			// Of two entries for one package the greater wins, so that the order of a map does not matter.
			found[m[1]] = max(found[m[1]], strings.TrimSpace(m[2]), anyVersion)
		}
	}
}

// KeepSettings implements lang.Settings.
func (l Language) KeepSettings(edit lang.Edit) lang.Kept {
	kept := lang.Kept{Content: edit.After}
	if path.Base(edit.File) == pyproject {
		kept = manifest.Keep(edit, manifest.Chains("tool.pytest", "project.entry-points.pytest11", "tool.poetry.plugins.pytest11")...)
	}
	kept.Runner = manifest.Swapped(l.Dependencies(edit.File, []byte(edit.Before)), l.Dependencies(edit.File, []byte(edit.After)), "pytest")
	return kept
}
