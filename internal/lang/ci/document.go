package ci

import (
	"github.com/rhysd/actionlint"
	"go.yaml.in/yaml/v4"
)

const (
	// maxWorkflow is the size above which GitHub itself refuses a workflow.
	maxWorkflow = 512 << 10
	// maxNodes bounds a document whose aliases multiply, or name themselves.
	maxNodes = 100_000
	maxDepth = 100
)

// documentOf reads a file with its aliases written out, which the parser of workflows does not follow. It is nil for one that cannot be read.
func documentOf(content []byte) *yaml.Node {
	var document yaml.Node
	if len(content) > maxWorkflow || yaml.Unmarshal(content, &document) != nil || len(document.Content) == 0 {
		return nil
	}
	room := maxNodes
	if plain := writtenOut(document.Content[0], 0, &room); room > 0 {
		return plain
	}
	return nil
}

func writtenOut(node *yaml.Node, depth int, room *int) *yaml.Node {
	if node.Alias != nil {
		node = node.Alias
	}
	if *room--; depth > maxDepth {
		*room = 0
	}
	plain := &yaml.Node{Kind: node.Kind, Tag: node.Tag, Value: node.Value}
	for _, inner := range node.Content {
		if *room > 0 {
			plain.Content = append(plain.Content, writtenOut(inner, depth+1, room))
		}
	}
	return plain
}

// parseWorkflow uses what it can read, and leaves the rest for the forge to report.
func parseWorkflow(document any) *actionlint.Workflow {
	text, err := yaml.Marshal(document)
	if err != nil {
		return nil
	}
	workflow, _ := actionlint.Parse(text)
	return workflow
}
