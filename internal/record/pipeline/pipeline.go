// Package pipeline reads and checks the graphs that runs follow.
//
// A Pipeline that Load returns ends: every cycle in it spends a budget. On no
// path does it write before approval, or publish what the mandatory gates have
// not judged since the last write.
package pipeline

import (
	"maps"
	"slices"
	"strings"
	"time"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/config/yamlfile"
)

// The actions that a node can name.
const (
	Approval = "approval"
	SeeRed   = "see-red"
	Publish  = "publish"
	Release  = "release"
	Report   = "report"
)

// JudgeCommit is the action of a check's first node. No pipeline file can name it.
const JudgeCommit = "@judge-commit"

var actions = []string{Approval, SeeRed, Publish, Release, Report}

// Pipeline is a graph with everything that it extends and uses filled in.
type Pipeline struct {
	Name        string           `yaml:"-" json:"name"`
	Description string           `yaml:"description" json:"description"`
	Extends     string           `yaml:"extends" json:"-"`
	Start       string           `yaml:"start" json:"start"`
	AfterMerge  string           `yaml:"after_merge" json:"after_merge,omitempty"`
	Nodes       map[string]*Node `yaml:"nodes" json:"nodes"`

	// Prompts holds the repository's own and the built-in prompts that the nodes name.
	Prompts map[string]string `yaml:"-" json:"prompts,omitempty"`
	file    *yamlfile.File
}

// Node is one step. It has a Role, a Run, Gates or an Action.
type Node struct {
	Role   string         `yaml:"role" json:"role,omitempty"`
	Run    string         `yaml:"run" json:"run,omitempty"`
	Gates  []string       `yaml:"gates" json:"gates,omitempty"`
	Action string         `yaml:"action" json:"action,omitempty"`
	Uses   string         `yaml:"uses" json:"uses,omitempty"`
	With   map[string]any `yaml:"with" json:"-"`

	Agent        string            `yaml:"agent" json:"agent,omitempty"`
	Prompt       string            `yaml:"prompt" json:"prompt,omitempty"`
	Instructions string            `yaml:"instructions" json:"instructions,omitempty"`
	Require      []string          `yaml:"require" json:"require,omitempty"`
	DefaultProof string            `yaml:"default_proof" json:"default_proof,omitempty"`
	AddsWrites   []string          `yaml:"adds_writes" json:"adds_writes,omitempty"`
	Keep         bool              `yaml:"keep" json:"keep,omitempty"`
	Env          map[string]string `yaml:"env" json:"env,omitempty"`
	Writes       []string          `yaml:"writes" json:"writes,omitempty"`
	Outputs      map[string]string `yaml:"outputs" json:"outputs,omitempty"`
	Timeout      time.Duration     `yaml:"timeout" json:"timeout,omitempty"`

	Next      Edges `yaml:"next" json:"next,omitempty"`
	OnFailure Edges `yaml:"on_failure" json:"on_failure,omitempty"`
	Terminal  bool  `yaml:"terminal" json:"terminal,omitempty"`

	// places says where each key was written; "" is the node's name.
	places map[string]yamlfile.Place
}

// Edge leads to another node. Of a list, the first that applies and has budget left is taken.
type Edge struct {
	To string `yaml:"to" json:"to"`
	// When maps "field" or "node.field" to a value. True and false ask whether the field is filled in.
	When          map[string]any `yaml:"when" json:"when,omitempty"`
	MaxTraversals int            `yaml:"max_traversals" json:"max_traversals,omitempty"`
	// Advisory edges are not taken once a person has made the run passive.
	Advisory bool `yaml:"advisory" json:"advisory,omitempty"`
}

// UnmarshalYAML accepts a node's name in place of a mapping.
func (e *Edge) UnmarshalYAML(decode func(any) error) error {
	if decode(&e.To) == nil {
		return nil
	}
	type plain Edge
	return decode((*plain)(e))
}

// Edges is a list that may be written as its one item.
type Edges []Edge

// UnmarshalYAML accepts one edge in place of a list.
func (e *Edges) UnmarshalYAML(decode func(any) error) error {
	var raw any
	if err := decode(&raw); err != nil {
		return err
	}
	if _, isList := raw.([]any); isList {
		return decode((*[]Edge)(e))
	}
	*e = make(Edges, 1)
	return decode(&(*e)[0])
}

// Writer reports whether the node can change the run's files.
func (n *Node) Writer() bool {
	if n.Role == "" {
		return len(n.Writes) > 0
	}
	return n.Role == envelope.Tester || n.Role == envelope.Builder || n.Role == envelope.Documenter
}

// PromptName names the prompt of an agent node.
func (n *Node) PromptName() string {
	if n.Prompt != "" {
		return n.Prompt
	}
	return n.Role
}

func (n *Node) edges() []Edge { return slices.Concat(n.Next, n.OnFailure) }

func (n *Node) at(key string) yamlfile.Place {
	if place, ok := n.places[key]; ok {
		return place
	}
	return n.places[""]
}

func (p *Pipeline) names() []string { return slices.Sorted(maps.Keys(p.Nodes)) }

// Order lists the nodes that can be reached from the given nodes, nearest first and success before failure.
func (p *Pipeline) Order(from ...string) []string {
	var order []string
	visit := func(name string) {
		if p.Nodes[name] != nil && !slices.Contains(order, name) {
			order = append(order, name)
		}
	}
	for _, name := range from {
		visit(name)
	}
	for i := 0; i < len(order); i++ {
		for _, edge := range p.Nodes[order[i]].edges() {
			visit(edge.To)
		}
	}
	return order
}

// First returns the nearest node that matches, counting from one node, or "".
func (p *Pipeline) First(from string, matches func(*Node) bool) string {
	for _, name := range p.Order(from) {
		if matches(p.Nodes[name]) {
			return name
		}
	}
	return ""
}

// Playing returns the first node with a role, or "".
func (p *Pipeline) Playing(role string) string {
	return p.First(p.Start, func(n *Node) bool { return n.Role == role })
}

// Doing returns the first node with an action, or "".
func (p *Pipeline) Doing(action string) string {
	return p.First(p.Start, func(n *Node) bool { return n.Action == action })
}

// GateNames lists every gate that some node runs.
func (p *Pipeline) GateNames() []string {
	var names []string
	for _, node := range p.Order(p.Start) {
		for _, name := range p.Nodes[node].Gates {
			name = strings.TrimSuffix(name, "!")
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// CatchesMutants reports whether a node is a tester's that is reached only when gates report missed mutants.
// Such a tester adds tests to work that has passed, and cannot make it fail.
func (p *Pipeline) CatchesMutants(name string) bool {
	if p.Nodes[name] == nil || p.Nodes[name].Role != envelope.Tester || name == p.Start {
		return false
	}
	for _, node := range p.Nodes {
		if slices.ContainsFunc(node.edges(), func(edge Edge) bool { return edge.To == name && edge.When["missed"] != true }) {
			return false
		}
	}
	return true
}
