package judge

import (
	"maps"
	"slices"
)

// dependencies lists the packages that the manifests add, move or drop.
func dependencies(pass *Pass) []Dependency {
	var changed []Dependency
	for _, change := range pass.Changed(pass.Paths.IsManifest) {
		language := pass.Paths.OfManifest(change.Path)
		if language == nil {
			continue
		}
		before := language.Dependencies(change.Path, []byte(pass.Text(change.Old)))
		after := language.Dependencies(change.Path, []byte(pass.Text(change.New)))
		all := maps.Clone(before)
		maps.Copy(all, after)
		for _, name := range slices.Sorted(maps.Keys(all)) {
			if before[name] != after[name] {
				changed = append(changed, Dependency{Manifest: change.Path, Name: name, From: before[name], To: after[name]})
			}
		}
	}
	return changed
}
