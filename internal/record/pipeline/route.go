package pipeline

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// Outputs holds each node's latest envelope, by node and field.
type Outputs map[string]map[string]any

// Position is what choosing an edge depends on.
type Position struct {
	Node    string
	Failed  bool
	Passive bool
	Outputs Outputs
	// Traversals counts the budgeted edges taken. Route adds to it.
	Traversals map[string]int
}

// Route takes the first edge that applies, and returns its node, or "" where the run ends.
func (p *Pipeline) Route(at Position) string {
	edges := p.Nodes[at.Node].Next
	if at.Failed {
		edges = p.Nodes[at.Node].OnFailure
	}
	for i, edge := range edges {
		if (edge.Advisory && at.Passive) || !at.satisfies(edge.When) {
			continue
		}
		if edge.MaxTraversals > 0 {
			key := fmt.Sprintf("%s/%t/%d", at.Node, at.Failed, i)
			if at.Traversals[key] >= edge.MaxTraversals {
				continue
			}
			at.Traversals[key]++
		}
		return edge.To
	}
	return ""
}

func (at Position) satisfies(when map[string]any) bool {
	for path, want := range when {
		node, field := splitPath(at.Node, path)
		have := at.Outputs[node][field]
		if flag, isFlag := want.(bool); isFlag && flag != Filled(have) || !isFlag && Text(have) != Text(want) {
			return false
		}
	}
	return true
}

func splitPath(own, path string) (node, field string) {
	if node, field, dotted := strings.Cut(path, "."); dotted {
		return node, field
	}
	return own, path
}

// Filled reports whether a field holds a value other than empty, false or zero.
func Filled(value any) bool {
	switch strings.TrimSpace(Text(value)) {
	case "", "false", "0", "[]", "{}":
		return false
	}
	return true
}

// Text returns a string as it is, and any other value as JSON.
func Text(value any) string {
	if text, ok := value.(string); ok || value == nil {
		return text
	}
	raw, _ := json.Marshal(value) // values come from JSON or YAML
	return string(raw)
}

var placeholder = regexp.MustCompile(`\$\{\{\s*([\w-]+)\.([\w-]+)\s*\}\}`)

// Expand replaces each ${{ node.field }}. Inserted text is not expanded again.
func (o Outputs) Expand(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(match string) string {
		parts := placeholder.FindStringSubmatch(match)
		return Text(o[parts[1]][parts[2]])
	})
}
