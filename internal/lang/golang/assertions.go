package golang

import (
	"go/ast"
	"go/token"
	"slices"

	"proofmill/internal/lang/parsed"
)

func (r reader) addAssertions() {
	for i, statement := range r.Statements {
		if sides := r.sides[statement.Start]; len(sides) == 2 {
			r.Assertions = append(r.Assertions, parsed.Assertion{Statement: i, Left: r.span(sides[0]), Right: r.span(sides[1])})
		}
	}
}

// methodCall takes apart a call such as receiver.Name(arguments), if it has one of some names.
func methodCall(node ast.Expr, names ...string) (receiver ast.Expr, arguments []ast.Expr) {
	if call, isCall := node.(*ast.CallExpr); isCall {
		if method, selects := call.Fun.(*ast.SelectorExpr); selects && slices.Contains(names, method.Sel.Name) {
			return method.X, call.Args
		}
	}
	return nil, nil
}

// sidesOfIf reads an if statement that fails the test when it finds a difference.
func sidesOfIf(branch *ast.IfStmt) []ast.Expr {
	if len(branch.Body.List) == 0 || !failsTest(branch.Body.List[0]) {
		return nil
	}
	switch condition := branch.Cond.(type) {
	case *ast.BinaryExpr:
		if condition.Op == token.NEQ {
			return []ast.Expr{condition.X, condition.Y}
		}
	case *ast.UnaryExpr:
		receiver, arguments := methodCall(condition.X, "Equal", "DeepEqual", "Equals")
		if len(arguments) == 1 {
			return []ast.Expr{receiver, arguments[0]}
		}
		return arguments
	}
	return nil
}

func failsTest(statement ast.Stmt) bool {
	expression, isExpression := statement.(*ast.ExprStmt)
	if !isExpression {
		return false
	}
	receiver, _ := methodCall(expression.X, "Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow")
	_, isVariable := receiver.(*ast.Ident)
	return isVariable
}

// sidesOfTestify reads assert.Equal(t, a, b), which may have a message after its values, and has no t after assert.New.
func sidesOfTestify(call ast.Expr) []ast.Expr {
	receiver, arguments := methodCall(call, "Equal", "EqualValues", "Exactly")
	if name, named := receiver.(*ast.Ident); !named || name.Name != "assert" && name.Name != "require" {
		return nil
	}
	if len(arguments) > 2 {
		arguments = arguments[1:]
	}
	if len(arguments) > 2 && !isString(arguments[0]) && isString(arguments[2]) {
		return arguments[:2]
	}
	return arguments
}

func isString(node ast.Expr) bool {
	literal, isLiteral := node.(*ast.BasicLit)
	return isLiteral && literal.Kind == token.STRING
}
