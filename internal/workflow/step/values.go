package step

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"proofmill/internal/record/brief"
	"proofmill/internal/record/pipeline"
)

// Values is what ${{ }} can name.
func (v *Visit) Values() pipeline.Outputs {
	values := maps.Clone(v.Run.Outputs)
	values[pipeline.BriefNode] = map[string]any{"change": v.Slug(), "title": v.Run.Brief.Title}
	return values
}

// Slug names the change in a way that is safe in a path or a branch.
func (v *Visit) Slug() string {
	name := []rune(brief.Slug(cmp.Or(v.Run.Brief.Change, v.Run.Brief.Title)))
	return cmp.Or(strings.TrimRight(string(name[:min(len(name), 40)]), "-"), "change")
}

func (v *Visit) Variables(node *pipeline.Node) (env []string) {
	for _, name := range slices.Sorted(maps.Keys(node.Env)) {
		env = append(env, name+"="+strings.ReplaceAll(v.Values().Expand(node.Env[name]), "\x00", ""))
	}
	return env
}
