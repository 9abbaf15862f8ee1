package health

import (
	"bytes"
	"go/parser"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"proofmill/internal/config"
)

// edge is one import. Target is a path of the repository's, or else the name as it was written.
type edge struct {
	target string
	line   int
}

var (
	scriptImport = regexp.MustCompile(`(?m)(?:^\s*(?:import|export)\s+(type\s)?[^'"();=]*?from\s*|^\s*import\s*|\brequire\(\s*)['"]([^'"\n]+)['"]`)
	// Only imports at the margin count: one inside a function is how Python avoids a cycle.
	pythonImport = regexp.MustCompile(`(?m)^(?:from\s+([\w.]+)\s+import\s+\(?\s*([\w, \t]+)|import\s+([\w.]+))`)
)

func (m *measuring) imports(files []string, rules []config.ImportRule) {
	graph := map[string][]edge{}
	readers := map[string]func(string) []edge{"Go": m.goImports, script: m.scriptImports, python: m.pythonImports}
	for _, file := range files {
		graph[file] = readers[languages[path.Ext(file)]](file)
	}
	tangles := components(files, graph)
	for _, file := range files {
		for _, imported := range graph[file] {
			breach := Breach{Metric: Cycles, Path: file, Line: imported.line, Subject: imported.target, Value: 1}
			if imported.target != file && tangles[imported.target] == tangles[file] {
				m.add(breach)
			}
			if breach.Metric = Rules; slices.ContainsFunc(rules, func(rule config.ImportRule) bool {
				return config.Matches([]string{rule.From}, file) && config.Matches(rule.Deny, imported.target)
			}) {
				m.Breaches = append(m.Breaches, breach)
			}
		}
	}
}

// goImports names folders, which are in no cycle here: the compiler refuses those.
func (m *measuring) goImports(file string) (edges []edge) {
	root := path.Dir(file)
	for root != "." && m.files[path.Join(root, "go.mod")] == nil {
		root = path.Dir(root)
	}
	module := modfile.ModulePath(m.files[path.Join(root, "go.mod")])
	positions := token.NewFileSet()
	parsed, _ := parser.ParseFile(positions, file, m.files[file], parser.ImportsOnly) // the compiler reports what does not parse
	for _, spec := range parsed.Imports {
		target := strings.Trim(spec.Path.Value, "\"`")
		if inside, ours := strings.CutPrefix(target, module+"/"); ours {
			target = path.Join(root, inside)
		}
		edges = append(edges, edge{target, positions.Position(spec.Pos()).Line})
	}
	return edges
}

func (m *measuring) scriptImports(file string) (edges []edge) {
	content := m.files[file]
	for _, at := range scriptImport.FindAllSubmatchIndex(content, -1) {
		if at[2] >= 0 {
			continue // a type, which is gone when the code runs
		}
		target := string(content[at[4]:at[5]])
		if strings.HasPrefix(target, ".") {
			target = m.scriptFile(path.Join(path.Dir(file), target))
		}
		edges = append(edges, edge{target, lineAt(content, at[4])})
	}
	return edges
}

func (m *measuring) scriptFile(name string) string {
	var candidates []string
	for _, extension := range []string{"", ".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs"} {
		candidates = append(candidates, name+extension, strings.TrimSuffix(name, ".js")+extension, path.Join(name, "index"+extension))
	}
	return m.firstFile(candidates, name)
}

func (m *measuring) pythonImports(file string) (edges []edge) {
	content := m.files[file]
	for _, at := range pythonImport.FindAllSubmatchIndex(content, -1) {
		if at[6] >= 0 {
			edges = append(edges, edge{m.pythonFile(file, string(content[at[6]:at[7]]), ""), lineAt(content, at[0])})
			continue
		}
		for name := range strings.SplitSeq(string(content[at[4]:at[5]]), ",") {
			name, _, _ = strings.Cut(strings.TrimSpace(name), " ")
			edges = append(edges, edge{m.pythonFile(file, string(content[at[2]:at[3]]), name), lineAt(content, at[0])})
		}
	}
	return slices.Compact(edges)
}

func (m *measuring) pythonFile(from, module, member string) string {
	name, roots := strings.TrimLeft(module, "."), []string{".", "src"}
	if dots := len(module) - len(name); dots > 0 {
		roots = []string{path.Join(path.Dir(from), strings.Repeat("../", dots-1))}
	}
	var candidates []string
	for _, root := range roots {
		base := path.Join(root, strings.ReplaceAll(name, ".", "/"))
		candidates = append(candidates, path.Join(base, member)+".py", path.Join(base, member, "__init__.py"), base+".py", path.Join(base, "__init__.py"))
	}
	return m.firstFile(candidates, module)
}

func (m *measuring) firstFile(candidates []string, otherwise string) string {
	for _, candidate := range candidates {
		if _, exists := m.files[candidate]; exists {
			return candidate
		}
	}
	return otherwise
}

func lineAt(content []byte, offset int) int { return bytes.Count(content[:offset], []byte("\n")) + 1 }

// components numbers the files so that two share a number if each can reach the other (Tarjan).
func components(files []string, graph map[string][]edge) map[string]int {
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
			if reach := visit(imported.target); component[imported.target] == 0 {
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
