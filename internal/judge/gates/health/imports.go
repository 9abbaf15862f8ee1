package health

import (
	"slices"

	"proofmill/internal/config"
	"proofmill/internal/lang/all"
	"proofmill/internal/lang/measure"
)

func (m *measuring) imports(files []string, rules []config.ImportRule) {
	graph := map[string][]measure.Import{}
	for _, file := range files {
		graph[file] = all.Languages.Of(file).Imports(file, m.files)
	}
	tangles := components(files, graph)
	for _, file := range files {
		for _, imported := range graph[file] {
			breach := Breach{Metric: Cycles, Path: file, Line: imported.Line, Subject: imported.Target, Value: 1}
			if imported.Target != file && tangles[imported.Target] == tangles[file] {
				m.add(breach)
			}
			forbids := func(rule config.ImportRule) bool {
				return config.Matches([]string{rule.From}, file) && config.Matches(rule.Deny, imported.Target)
			}
			if slices.ContainsFunc(rules, forbids) {
				breach.Metric = Rules
				m.Breaches = append(m.Breaches, breach)
			}
		}
	}
}

// components numbers the files so that two share a number if each can reach the other (Tarjan).
func components(files []string, graph map[string][]measure.Import) map[string]int {
	order, component := map[string]int{}, map[string]int{}
	var stack []string
	var visit func(file string) int
	visit = func(file string) int {
		if order[file] != 0 {
			return order[file]
		}
		order[file] = len(order) + 1
		lowest, height := order[file], len(stack)
		stack = append(stack, file)
		for _, imported := range graph[file] {
			if reach := visit(imported.Target); component[imported.Target] == 0 {
				lowest = min(lowest, reach)
			}
		}
		if lowest == order[file] {
			for _, member := range stack[height:] {
				component[member] = lowest
			}
			stack = stack[:height]
		}
		return lowest
	}
	for _, file := range files {
		visit(file)
	}
	return component
}
