package golang

import (
	"go/ast"
	"go/token"
	"slices"

	"proofmill/internal/lang/shape"
	"proofmill/internal/lang/syntax"
)

type reader struct {
	*shape.Shape
	file parsed
}

func parseShape(name, text string) *shape.Shape {
	r := reader{shape.New(Language{}.Tokens(name, text).Code()), parse(text)}
	if r.file.err != nil {
		return r.Shape
	}
	ast.Inspect(r.file.File, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			r.routine(node, node.Name.Name, node.Type, node.Body)
		case *ast.FuncLit:
			r.routine(node, "", node.Type, node.Body)
		case *ast.BlockStmt:
			r.statements(node.List)
		case *ast.CaseClause:
			r.statements(node.Body)
		case *ast.CommClause:
			r.statements(node.Body)
		case *ast.IfStmt:
			if next, chained := node.Else.(*ast.IfStmt); chained {
				r.Add(shape.Statement{Span: r.span(next), Kind: shape.ElseIf, Value: r.span(next.Cond)})
			}
		}
		return true
	})
	return r.Sorted()
}

func (r reader) at(pos token.Pos) int {
	i, _ := slices.BinarySearchFunc(r.Tokens, r.file.offset(pos), func(t syntax.Token, offset int) int { return t.Offset - offset })
	return i
}

func (r reader) span(node ast.Node) shape.Span {
	return shape.Span{Start: r.at(node.Pos()), End: r.at(node.End())}
}

func (r reader) routine(node ast.Node, name string, signature *ast.FuncType, body *ast.BlockStmt) {
	if body == nil {
		return
	}
	routine := shape.Routine{Span: r.span(node), Name: name, Body: r.at(body.Pos())}
	if signature.Results != nil {
		routine.Results = r.span(signature.Results)
	}
	r.Routines = append(r.Routines, routine)
}

func (r reader) statements(list []ast.Stmt) {
	for _, node := range list {
		statement := shape.Statement{Span: r.span(node)}
		switch node := node.(type) {
		case *ast.CaseClause, *ast.CommClause, *ast.EmptyStmt:
			continue
		case *ast.ReturnStmt:
			statement.Kind, statement.Value = shape.Return, shape.Span{Start: statement.Start + 1, End: statement.End}
		case *ast.IfStmt:
			statement.Kind, statement.Value = shape.If, r.span(node.Cond)
		case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt, *ast.BlockStmt, *ast.LabeledStmt:
			statement.Kind = shape.Compound
		}
		r.Add(statement)
	}
}
