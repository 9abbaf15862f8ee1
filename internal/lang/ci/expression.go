package ci

import (
	"maps"
	"regexp"
	"strconv"
	"strings"

	"github.com/rhysd/actionlint"
)

// scope is what a workflow's expressions can see, by lower-case path, such as matrix.node.
// A path that it lacks under matrix, env or inputs is empty. Any other is not known.
type scope map[string]string

// pullRequest is the part of a scope that every job has.
var pullRequest = scope{"runner.os": "Linux", "runner.arch": "X64", "github.event_name": "pull_request", "github.ref": "refs/pull/1/merge"}

func (s scope) with(prefix string, values map[string]string) scope {
	wider := maps.Clone(s)
	for name, value := range values {
		wider[prefix+strings.ToLower(name)] = value
	}
	return wider
}

var placeholder = regexp.MustCompile(`(?s)\$\{\{(.*?)\}\}`)

// expand fills in a text's expressions. It reports false if one needs a secret, or anything else that only a live run knows.
func (s scope) expand(text *actionlint.String) (expanded string, known bool) {
	if text == nil {
		return "", true
	}
	known = true
	expanded = placeholder.ReplaceAllStringFunc(text.Value, func(match string) string {
		value, ok := s.evaluate(match[len("${{") : len(match)-len("}}")])
		known = known && ok
		return value
	})
	return expanded, known
}

// holds gives a condition that cannot be known the benefit of the doubt.
func (s scope) holds(condition *actionlint.String) bool {
	if condition == nil {
		return true
	}
	value, known := s.evaluate(placeholder.ReplaceAllString(condition.Value, "$1"))
	return !known || truthy(value)
}

// maxExpression keeps a parser that recurses from an expression that is nothing but brackets.
const maxExpression = 2000

func (s scope) evaluate(expression string) (string, bool) {
	if len(expression) > maxExpression {
		return "", false
	}
	node, err := actionlint.NewExprParser().Parse(actionlint.NewExprLexer(expression + "}}"))
	if err != nil {
		return "", false
	}
	return s.value(node)
}

func truthy(value string) bool { return value != "" && value != "false" && value != "0" }

func (s scope) value(node actionlint.ExprNode) (string, bool) {
	switch node := node.(type) {
	case *actionlint.StringNode:
		return node.Value, true
	case *actionlint.BoolNode, *actionlint.IntNode, *actionlint.FloatNode:
		return node.Token().Value, true
	case *actionlint.NullNode:
		return "", true
	case *actionlint.NotOpNode:
		value, known := s.value(node.Operand)
		return strconv.FormatBool(!truthy(value)), known
	case *actionlint.CompareOpNode:
		left, leftKnown := s.value(node.Left)
		right, rightKnown := s.value(node.Right)
		equal := strings.EqualFold(left, right) || !truthy(left) && !truthy(right)
		return strconv.FormatBool(equal == (node.Kind == actionlint.CompareOpNodeKindEq)), leftKnown && rightKnown && node.Kind.IsEqualityOp()
	case *actionlint.LogicalOpNode:
		return s.logical(node)
	case *actionlint.FuncCallNode:
		return s.call(node)
	}
	name := s.pathOf(node)
	value, has := s[name]
	root, _, _ := strings.Cut(name, ".")
	return value, has || root == "matrix" || root == "env" || root == "inputs"
}

func (s scope) logical(node *actionlint.LogicalOpNode) (string, bool) {
	left, leftKnown := s.value(node.Left)
	right, rightKnown := s.value(node.Right)
	decides := func(value string) bool { return truthy(value) == (node.Kind == actionlint.LogicalOpNodeKindOr) }
	switch {
	case leftKnown && decides(left):
		return left, true
	case leftKnown, rightKnown && !truthy(right) && decides(right):
		return right, rightKnown
	}
	return "", false
}

var textTests = map[string]func(text, part string) bool{"contains": strings.Contains, "startswith": strings.HasPrefix, "endswith": strings.HasSuffix}

func (s scope) call(node *actionlint.FuncCallNode) (string, bool) {
	switch name := strings.ToLower(node.Callee); {
	case name == "always" || name == "success":
		return "true", true
	case name == "failure" || name == "cancelled":
		return "false", true
	case textTests[name] != nil && len(node.Args) == 2:
		text, textKnown := s.value(node.Args[0])
		part, partKnown := s.value(node.Args[1])
		return strconv.FormatBool(textTests[name](strings.ToLower(text), strings.ToLower(part))), textKnown && partKnown
	}
	return "", false
}

func (s scope) pathOf(node actionlint.ExprNode) string {
	switch node := node.(type) {
	case *actionlint.VariableNode:
		return strings.ToLower(node.Name)
	case *actionlint.ObjectDerefNode:
		return s.pathOf(node.Receiver) + "." + strings.ToLower(node.Property)
	case *actionlint.IndexAccessNode:
		index, _ := s.value(node.Index)
		return s.pathOf(node.Operand) + "." + strings.ToLower(index)
	}
	return "?"
}
