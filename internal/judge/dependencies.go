package judge

import (
	"context"
	"maps"
	"slices"

	"proofmill/internal/lang/manifest"
)

// dependencies lists the packages that the manifests add, move or drop.
func (t *trial) dependencies(ctx context.Context) []Dependency {
	var changed []Dependency
	for _, change := range t.changed(func(file string) bool { return manifest.Is(file) && t.paths.IsManifest(file) }) {
		before := manifest.Dependencies(change.Path, []byte(t.text(ctx, change.Old)))
		after := manifest.Dependencies(change.Path, []byte(t.text(ctx, change.New)))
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
