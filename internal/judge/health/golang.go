package health

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"

	"github.com/fzipp/gocyclo"
	"github.com/uudashr/gocognit"
)

func (m *measuring) goFunctions(file string) {
	if path.Ext(file) != ".go" {
		return
	}
	positions := token.NewFileSet()
	parsed, _ := parser.ParseFile(positions, file, m.files[file], parser.SkipObjectResolution) // the compiler reports what does not parse
	for _, declaration := range parsed.Decls {
		function, ok := declaration.(*ast.FuncDecl)
		if !ok || function.Body == nil {
			continue
		}
		first, last := positions.PositionFor(function.Pos(), false).Line, positions.PositionFor(function.End(), false).Line
		for _, measured := range []struct {
			metric Metric
			value  int
		}{
			{Cyclomatic, gocyclo.Complexity(function)}, {Cognitive, gocognit.Complexity(function)},
			{FunctionLines, last - first + 1}, {Depth, goDepth(function.Body)}, {Parameters, goParameters(function)},
		} {
			m.add(Breach{Metric: measured.metric, Path: file, Line: first, Subject: function.Name.Name, Value: float64(measured.value)})
		}
	}
}

// goParameters leaves out a context, which Go passes where other languages pass nothing.
func goParameters(function *ast.FuncDecl) (count int) {
	for _, field := range function.Type.Params.List {
		if types.ExprString(field.Type) != "context.Context" {
			count += max(len(field.Names), 1)
		}
	}
	return count
}

func goDepth(body ast.Node) (deepest int) {
	chained := map[ast.Stmt]bool{}
	ast.PreorderStack(body, nil, func(node ast.Node, above []ast.Node) bool {
		if branch, ok := node.(*ast.IfStmt); ok {
			chained[branch.Else] = true
		}
		depth := 0
		for _, outer := range append(above, node) {
			switch outer := outer.(type) {
			case *ast.IfStmt, *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
				if !chained[outer.(ast.Stmt)] {
					depth++
				}
			}
		}
		deepest = max(deepest, depth)
		return true
	})
	return deepest
}
