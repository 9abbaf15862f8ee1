package golang

import (
	"go/ast"
	"go/token"
	"slices"

	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

// reader fills a parsed file from go/ast's tree.
type reader struct {
	*parsed.Reader
	tree syntaxTree
	// sides has the two sides of each assertion, by the first token of its statement.
	sides map[int][]ast.Expr
}

func parseFile(name, text string) *parsed.File {
	tokens, tree := Language{}.Tokens(name, text).Code(), parse(text)
	if tree.tooComplex {
		return parsed.TooComplex(tokens)
	}
	return parsed.Read(tokens, func(file *parsed.Reader) {
		if tree.err != nil {
			return
		}
		r := reader{Reader: file, tree: tree, sides: map[int][]ast.Expr{}}
		ast.Inspect(tree.File, r.visit)
		r.Sort()
		slices.SortFunc(r.Operators, func(a, b parsed.Operator) int { return a.Token - b.Token })
		slices.SortFunc(r.Literals, func(a, b parsed.Literal) int { return a.Token - b.Token })
		r.addAssertions()
	})
}

func (r reader) visit(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.ImportSpec:
		return false
	case *ast.FuncDecl:
		r.function(parsed.Function{Span: r.span(node), Name: node.Name.Name, NameAt: r.span(node.Name)}, node.Type, node.Body)
	case *ast.FuncLit:
		r.function(parsed.Function{Span: r.span(node)}, node.Type, node.Body)
	case *ast.BlockStmt:
		r.statements(node.List)
	case *ast.CaseClause:
		r.statements(node.Body)
	case *ast.CommClause:
		r.statements(node.Body)
	case *ast.IfStmt:
		if next, chained := node.Else.(*ast.IfStmt); chained {
			r.Add(parsed.Statement{Span: r.span(next), Kind: parsed.ElseIf, Value: r.span(next.Cond)})
		}
	case *ast.BinaryExpr:
		r.operator(node.OpPos, parsed.Signs[node.Op.String()])
	case *ast.AssignStmt:
		r.operator(node.TokPos, parsed.Signs[node.Tok.String()])
	case *ast.IncDecStmt:
		r.operator(node.TokPos, parsed.Arithmetic)
	case *ast.BasicLit:
		r.literal(node, literalKinds[node.Kind])
	case *ast.Ident:
		if node.Name == "true" || node.Name == "false" {
			r.literal(node, parsed.Boolean)
		}
	}
	return true
}

var literalKinds = map[token.Token]parsed.LiteralKind{
	token.INT: parsed.Number, token.FLOAT: parsed.Number, token.IMAG: parsed.Number, token.CHAR: parsed.Character, token.STRING: parsed.String,
}

func (r reader) at(pos token.Pos) int {
	i, _ := slices.BinarySearchFunc(r.Tokens, r.tree.offset(pos), func(t syntax.Token, offset int) int { return t.Offset - offset })
	return i
}

func (r reader) span(node ast.Node) parsed.Span {
	return parsed.Span{Start: r.at(node.Pos()), End: r.at(node.End())}
}

func (r reader) operator(pos token.Pos, kind parsed.OperatorKind) {
	if i := r.at(pos); kind != 0 && !parsed.JoinsStrings(r.Tokens, i) {
		r.Operators = append(r.Operators, parsed.Operator{Token: i, Kind: kind})
	}
}

// literal takes the digits of .5, whose point is a token of its own.
func (r reader) literal(node ast.Node, kind parsed.LiteralKind) {
	if span := r.span(node); !span.Empty() {
		r.Literals = append(r.Literals, parsed.Literal{Token: span.End - 1, Kind: kind})
	}
}

func (r reader) function(function parsed.Function, signature *ast.FuncType, body *ast.BlockStmt) {
	if body == nil {
		return
	}
	function.Body = r.at(body.Pos())
	if signature.Results != nil {
		function.Results = r.span(signature.Results)
	}
	for _, field := range signature.Params.List {
		if len(field.Names) == 0 {
			function.Parameters = append(function.Parameters, parsed.Parameter{Type: r.span(field.Type)})
		}
		for _, name := range field.Names {
			function.Parameters = append(function.Parameters, parsed.Parameter{Name: name.Name, Type: r.span(field.Type)})
		}
	}
	r.Functions = append(r.Functions, function)
}

func (r reader) statements(list []ast.Stmt) {
	for _, node := range list {
		statement := parsed.Statement{Span: r.span(node)}
		switch node := node.(type) {
		case *ast.CaseClause, *ast.CommClause, *ast.EmptyStmt:
			continue
		case *ast.ReturnStmt:
			statement.Kind, statement.Value = parsed.Return, parsed.Span{Start: statement.Start + 1, End: statement.End}
		case *ast.IfStmt:
			statement.Kind, statement.Value = parsed.If, r.span(node.Cond)
			r.sides[statement.Start] = sidesOfIf(node)
		case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt, *ast.BlockStmt, *ast.LabeledStmt:
			statement.Kind = parsed.Compound
		case *ast.ExprStmt:
			statement.IsCall = r.Tokens.Is(statement.End-1, ")")
			r.sides[statement.Start] = sidesOfTestify(node.X)
		case *ast.DeferStmt, *ast.GoStmt, *ast.SendStmt:
			statement.IsCall = r.Tokens.Is(statement.End-1, ")")
		}
		r.Add(statement)
	}
}
