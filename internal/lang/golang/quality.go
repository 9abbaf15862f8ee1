package golang

import (
	"go/ast"
	"go/types"
	"path"
	"strings"

	"github.com/fzipp/gocyclo"
	"github.com/uudashr/gocognit"
	"golang.org/x/mod/modfile"

	"proofmill/internal/lang/measure"
)

// Analysers implements lang.Quality. Go's are linked in.
func (Language) Analysers() []measure.Analyser { return nil }

// Measured implements lang.Quality.
func (Language) Measured() bool { return true }

// Functions implements lang.Quality.
func (Language) Functions(_, text string) []measure.Function {
	var functions []measure.Function
	file := parse(text)
	for _, function := range file.functions() {
		first := file.line(function.Pos())
		functions = append(functions, measure.Function{Name: function.Name.Name, Line: first, Measures: map[measure.Metric]int{
			measure.Cyclomatic:    gocyclo.Complexity(function),
			measure.Cognitive:     gocognit.Complexity(function),
			measure.FunctionLines: file.line(function.End()) - first + 1,
			measure.Depth:         depth(function.Body),
			measure.Parameters:    parameters(function),
		}})
	}
	return functions
}

// Imports implements lang.Quality. It names folders, which are in no cycle: the compiler refuses those.
func (Language) Imports(name string, files map[string][]byte) []measure.Import {
	root := path.Dir(name)
	for root != "." && files[path.Join(root, goMod)] == nil {
		root = path.Dir(root)
	}
	module := modfile.ModulePath(files[path.Join(root, goMod)])
	file := parse(string(files[name]))
	var imports []measure.Import
	for _, spec := range file.Imports {
		target := strings.Trim(spec.Path.Value, "\"`")
		if inside, ours := strings.CutPrefix(target, module+"/"); ours {
			target = path.Join(root, inside)
		}
		imports = append(imports, measure.Import{Target: target, Line: file.line(spec.Pos())})
	}
	return imports
}

// parameters leaves out a context, which Go passes where other languages pass nothing.
func parameters(function *ast.FuncDecl) (count int) {
	for _, field := range function.Type.Params.List {
		if types.ExprString(field.Type) != "context.Context" {
			count += max(len(field.Names), 1)
		}
	}
	return count
}

func depth(body ast.Node) (deepest int) {
	chained := map[ast.Stmt]bool{}
	// levels has the level of each node from the body down to the one that is being visited.
	levels := []int{0}
	ast.PreorderStack(body, nil, func(node ast.Node, above []ast.Node) bool {
		level := levels[len(above)]
		if branch, ok := node.(*ast.IfStmt); ok {
			chained[branch.Else] = true
		}
		switch node := node.(type) {
		case *ast.IfStmt, *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
			if !chained[node.(ast.Stmt)] {
				level++
			}
		}
		levels = append(levels[:len(above)+1], level)
		deepest = max(deepest, level)
		return true
	})
	return deepest
}
