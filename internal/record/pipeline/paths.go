package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge/gates"
)

func (v *validator) checkReachable() {
	reached := v.Order(v.Start, v.AfterMerge)
	for _, name := range v.names() {
		if !slices.Contains(reached, name) {
			v.fail(v.Nodes[name].at(""), fmt.Sprintf("node %q is unreachable", name), "lead to it with next or on_failure, or remove it")
		}
	}
}

// checkCycles leaves the budgeted edges out. Any cycle that remains, however it is nested in
// budgeted cycles, could go round for ever.
func (v *validator) checkCycles() {
	finished := map[string]bool{}
	var visit func(path []string)
	visit = func(path []string) {
		name := path[len(path)-1]
		for _, edge := range v.Nodes[name].edges() {
			if edge.MaxTraversals > 0 || finished[edge.To] {
				continue
			}
			if from := slices.Index(path, edge.To); from >= 0 {
				cycle := strings.Join(append(slices.Clone(path[from:]), edge.To), " → ")
				v.fail(v.Nodes[name].at(""), "the cycle "+cycle+" has no budget", "set max_traversals on one of its edges")
				continue
			}
			visit(append(path, edge.To))
		}
		finished[name] = true
	}
	for _, name := range v.Order(v.Start, v.AfterMerge) {
		if !finished[name] {
			visit([]string{name})
		}
	}
}

// pathState is what holds on one path into a node. There are few such states, so all are tried.
type pathState struct {
	node                                 string
	planned, approved, published, merged bool
	gated                                uint // a bit for each mandatory gate passed since the last write
}

func (v *validator) checkPaths() {
	queue := []pathState{{node: v.Start}}
	if v.AfterMerge != "" {
		queue = append(queue, pathState{node: v.AfterMerge, planned: true, approved: true, published: true, merged: true})
	}
	seen, reported := map[pathState]bool{}, map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if seen[at] {
			continue
		}
		seen[at] = true
		node := v.Nodes[at.node]
		if cause, remedy := at.objection(node); cause != "" && !reported[at.node] {
			reported[at.node] = true
			v.fail(node.at(""), fmt.Sprintf("node %q %s", at.node, cause), remedy)
		}
		queue = append(queue, at.after(node, true).along(node.Next)...)
		queue = append(queue, at.after(node, false).along(node.OnFailure)...)
	}
}

func (s pathState) along(edges Edges) (next []pathState) {
	for _, edge := range edges {
		s.node = edge.To
		next = append(next, s)
	}
	return next
}

func (s pathState) after(node *Node, passed bool) pathState {
	switch {
	case node.Writer():
		s.gated = 0
	case node.Role == envelope.Planner:
		s.planned, s.approved, s.gated = s.planned || passed, false, 0
	case node.Action == Approval:
		s.approved = passed
	case node.Action == Publish:
		s.published = passed
	case len(node.Gates) > 0 && !passed:
		s.gated = 0
	}
	for bit, name := range gates.Required() {
		if passed && (slices.Contains(node.Gates, name) || slices.Contains(node.Gates, name+"!")) {
			s.gated |= 1 << bit
		}
	}
	return s
}

func (s pathState) objection(node *Node) (cause, remedy string) {
	switch {
	case s.published && (node.Writer() || node.Role == envelope.Planner || node.Action == Publish):
		return "would change the work after it was published", "move it before the last gates"
	case node.Writer() && !s.approved:
		return "can write before a plan is approved", "put a planner and an approval node on every path to it"
	case node.Action == Approval && !s.planned:
		return "can be reached with no plan to approve", "put a planner before it"
	case (len(node.Gates) > 0 || node.Action == SeeRed || node.Action == Publish) && !s.approved:
		return "can be reached with no approved plan to judge by", "put a planner and an approval node on every path to it"
	case node.Action == Release && !s.merged:
		return "can release what is not merged", "reach it only from after_merge"
	case node.Action == Publish && len(s.missing()) > 0:
		missing := strings.Join(s.missing(), ", ")
		return "can be reached without " + missing + " passing after the last write", "put gates: [" + missing + "] on that path"
	}
	return "", ""
}

func (s pathState) missing() (names []string) {
	for bit, name := range gates.Required() {
		if s.gated&(1<<bit) == 0 {
			names = append(names, name)
		}
	}
	return names
}

// GatesBeforePublishing lists the gates on every path from the start to publishing. A gate
// that is blocking on every path keeps that mark.
func (p *Pipeline) GatesBeforePublishing() []string {
	var names []string
	for _, name := range p.GateNames() {
		blocking := name + gates.Blocking
		switch {
		case !p.publishesWithout(blocking):
			names = append(names, blocking)
		case !p.publishesWithout(name, blocking):
			names = append(names, name)
		}
	}
	return names
}

// publishesWithout reports whether some path to publishing meets none of a gate's spellings.
func (p *Pipeline) publishesWithout(spellings ...string) bool {
	meant := func(name string) bool { return slices.Contains(spellings, name) }
	seen := map[string]bool{}
	for open := []string{p.Start}; len(open) > 0; open = open[1:] {
		node := p.Nodes[open[0]]
		if node == nil || seen[open[0]] || slices.ContainsFunc(node.Gates, meant) {
			continue
		}
		if node.Action == Publish {
			return true
		}
		seen[open[0]] = true
		for _, edge := range slices.Concat(node.Next, node.OnFailure) {
			open = append(open, edge.To)
		}
	}
	return false
}
