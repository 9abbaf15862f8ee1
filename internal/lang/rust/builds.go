package rust

import (
	"maps"
	"path"
	"slices"

	"proofmill/internal/lang"
	"proofmill/internal/lang/manifest"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/shell"
)

// Builds implements lang.Builder. The tests build only a crate's default features, and none of its benchmarks.
func (Language) Builds(change lang.Changeset) (builds []lang.Build) {
	for _, project := range slices.Concat(change.Projects, change.Idle) {
		affected := slices.ContainsFunc(change.Dependents(change.Changed), func(other lang.Project) bool { return other.ID() == project.ID() })
		if !change.Tree.Has(project.Dir, cargoToml) || !affected && !slices.ContainsFunc(change.Changed, project.Owns) {
			continue
		}
		add := func(what, flags string) {
			// Without --keep-going, whichever broken target came first would be the only one reported.
			builds = append(builds, lang.Build{What: what, Command: shell.InFolder(project.Dir, "cargo check --offline --quiet --keep-going "+flags), Slow: true})
		}
		crate := manifest.Read(cargoToml, change.Tree.Read(project.Dir, cargoToml))
		features, defaults := crate.Table("features"), crate.Strings("features", "default")
		optional := func(name string) bool { return name != "default" && !slices.Contains(defaults, name) }
		switch {
		case slices.ContainsFunc(slices.Collect(maps.Keys(features)), optional):
			add("with all features", "--all-targets --all-features")
		case len(change.Tree.Matching(func(file string) bool { return pathset.Within(file, path.Join(project.Dir, "benches")) })) > 0:
			add("with its benchmarks", "--benches")
		}
		if len(defaults) > 0 {
			add("without default features", "--no-default-features")
		}
	}
	return builds
}
