package pipeline

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/config"
	"proofmill/internal/config/yamlfile"
	"proofmill/internal/judge"
)

// BriefNode is the name under which ${{ }} finds the brief's fields.
const BriefNode = "brief"

const maxBudget = 100

var (
	nodeName    = regexp.MustCompile(`^[A-Za-z][\w-]*$`)
	notWord     = regexp.MustCompile(`[^\p{L}\p{N}]+`)
	fillerWords = []string{"the", "a", "pipeline", "step", "our", "my"}
	briefFields = []string{"change", "title"}
	gatesFields = []string{"advisories", "failed", "held_out_only", "hollow", "missed", "testers_only", "untested"}
	// keysOf lists the keys that only some kinds of node take.
	keysOf = map[string][]string{
		"agent": {"role"}, "prompt": {"role"}, "instructions": {"role"}, "require": {"role"},
		"default_proof": {envelope.Planner}, "adds_writes": {envelope.Planner}, "keep": {envelope.Scout},
		"env": {"role", "run"}, "outputs": {"role", "run"}, "timeout": {"role", "run", "gates"}, "with": {"uses"},
		"writes": {"run", envelope.Tester, envelope.Builder, envelope.Documenter},
	}
)

type validator struct {
	Library
	*Pipeline
	problems []error
}

func (v *validator) fail(at yamlfile.Place, cause, remedy string) {
	v.problems = append(v.problems, at.Problem(cause, remedy))
}

func (v *validator) oneOf(at yamlfile.Place, what string, name string, known []string) {
	if !slices.Contains(known, name) {
		v.fail(at, fmt.Sprintf("unknown %s %q", what, name), yamlfile.Suggest(name, known))
	}
}

func (l Library) validate(p *Pipeline) error {
	v := &validator{Library: l, Pipeline: p}
	if p.Nodes[p.Start] == nil {
		v.fail(p.file.At("start"), "the pipeline does not say which of its nodes it starts at", "add nodes, and write start: NODE")
	}
	if p.AfterMerge != "" {
		v.oneOf(p.file.At("after_merge"), "node", p.AfterMerge, p.names())
	}
	for _, name := range p.names() {
		v.checkKind(name, p.Nodes[name])
		v.checkSettings(p.Nodes[name])
		v.checkValues(p.Nodes[name])
		v.checkEdges(name, "next", p.Nodes[name].Next)
		v.checkEdges(name, "on_failure", p.Nodes[name].OnFailure)
	}
	if len(v.problems) == 0 {
		v.checkReachable()
		v.checkCycles()
		v.checkPaths()
	}
	return errors.Join(append(v.problems, checkDescription(p.Name, p.Description, p.file))...)
}

func checkDescription(name, description string, file *yamlfile.File) error {
	words := func(text string) []string {
		return strings.Fields(notWord.ReplaceAllString(strings.ToLower(text), " "))
	}
	for _, word := range words(description) {
		if !slices.Contains(words(name), word) && !slices.Contains(fillerWords, word) {
			return nil
		}
	}
	return file.At("description").Problem("the description is blank, or only repeats the name", "say what it does and when to choose it")
}

func (v *validator) checkKind(name string, node *Node) {
	if !nodeName.MatchString(name) || name == BriefNode || name == "inputs" {
		v.fail(node.at(""), fmt.Sprintf("%q cannot name a node", name), "use letters, digits and hyphens, and neither brief nor inputs")
	}
	switch kind := node.kind(); {
	case kind == "role":
		v.oneOf(node.at(kind), "role", node.Role, envelope.Roles)
	case kind == "action":
		v.oneOf(node.at(kind), "action", node.Action, actions)
	case len(node.kinds()) != 1 || (strings.TrimSpace(node.Run) == "" && len(node.Gates) == 0):
		v.fail(node.at(""), fmt.Sprintf("node %q must do exactly one thing", name), "give it one of role, run, gates, uses and action")
		return
	}
	for _, key := range slices.Sorted(maps.Keys(node.places)) {
		if takers, limited := keysOf[key]; limited && !slices.Contains(takers, node.kind()) && !slices.Contains(takers, node.Role) {
			v.fail(node.at(key), fmt.Sprintf("%q means nothing on node %q", key, name), "remove it; it is for: "+strings.Join(takers, ", "))
		}
	}
	if node.Terminal == (len(node.Next) > 0) && (node.Terminal || node.Action == Approval) {
		v.fail(node.at("terminal"), fmt.Sprintf("node %q must either end the run or lead on", name), "write one of terminal: true and next")
	}
}

func (v *validator) checkSettings(node *Node) {
	for _, gate := range node.Gates {
		v.oneOf(node.at("gates"), "gate", strings.TrimSuffix(gate, "!"), v.Gates)
	}
	if node.Agent != "" && v.Agents != nil {
		v.oneOf(node.at("agent"), "agent", node.Agent, v.Agents)
	}
	for _, output := range slices.Sorted(maps.Keys(node.Outputs)) {
		v.oneOf(node.at("outputs"), "type", node.Outputs[output], envelope.OutputTypes)
		if slices.Contains(fields(&Node{Role: node.Role}), output) {
			v.fail(node.at("outputs"), fmt.Sprintf("the envelope already has a field %q", output), "give the output another name")
		}
	}
	for _, field := range node.Require {
		v.oneOf(node.at("require"), "field", field, fields(node))
	}
	if node.DefaultProof != "" {
		v.oneOf(node.at("default_proof"), "proof", node.DefaultProof, judge.Proofs)
	}
	for _, pattern := range slices.Concat(node.Writes, node.AddsWrites) {
		if cause, remedy := config.CheckPattern(pattern); cause != "" {
			v.fail(node.at("writes"), cause, remedy)
		}
	}
	if node.Timeout < 0 {
		v.fail(node.at("timeout"), "the time-out is negative", "write one such as 10m")
	}
}

func (v *validator) checkValues(node *Node) {
	if strings.Contains(node.Run, "${{") {
		v.fail(node.at("run"), "a value here would become shell text", `put it under env, and write "$NAME" in the command`)
	}
	texts := map[string]string{"instructions": node.Instructions, "env": strings.Join(slices.Sorted(maps.Values(node.Env)), "\n")}
	for _, key := range []string{"instructions", "env"} {
		for _, match := range placeholder.FindAllStringSubmatch(texts[key], -1) {
			v.checkField(node.at(key), match[1], match[2])
		}
		if strings.Contains(placeholder.ReplaceAllString(texts[key], ""), "${{") {
			v.fail(node.at(key), "this ${{ names no value", "write ${{ NODE.FIELD }}")
		}
	}
}

func (v *validator) checkField(at yamlfile.Place, node, field string) {
	switch {
	case node == BriefNode:
		v.oneOf(at, "field", field, briefFields)
	case v.Nodes[node] == nil:
		v.oneOf(at, "node", node, v.names())
	default:
		v.oneOf(at, "field", field, fields(v.Nodes[node]))
	}
}

func fields(node *Node) []string {
	if len(node.Gates) > 0 {
		return gatesFields
	}
	schema, err := envelope.For(node.Role, node.Outputs)
	if err != nil {
		return nil
	}
	return schema.Fields()
}

func (v *validator) checkEdges(name, key string, edges Edges) {
	at := v.Nodes[name].at(key)
	for _, edge := range edges {
		v.oneOf(at, "node", edge.To, v.names())
		if edge.MaxTraversals < 0 || edge.MaxTraversals > maxBudget {
			v.fail(at, "max_traversals is out of range", fmt.Sprintf("write a number from 1 to %d", maxBudget))
		}
		for _, path := range slices.Sorted(maps.Keys(edge.When)) {
			node, field := splitPath(name, path)
			v.checkField(at, node, field)
			v.checkChoice(at, v.Nodes[node], field, edge.When[path])
		}
	}
}

func (v *validator) checkChoice(at yamlfile.Place, node *Node, field string, want any) {
	value, isText := want.(string)
	if node == nil || !isText {
		return
	}
	if schema, err := envelope.For(node.Role, node.Outputs); err == nil && schema.Choices(field) != nil {
		var known []string
		for _, choice := range schema.Choices(field) {
			known = append(known, Text(choice))
		}
		v.oneOf(at, field, value, known)
	}
}
