package suite

import (
	"go/ast"
	"go/parser"
	gotoken "go/token"
	"path"
	"regexp"
	"slices"
	"strings"
)

// pythonEffect matches what reaches beyond its own module when pytest imports or runs it.
var pythonEffect = regexp.MustCompile(`(?m)^(?:[\w.]+\(|(?:for|with|try|while)\b)|^\s*(?:[^s\W]|s[^e\W]|se[^l\W])\w*(?:\.\w+)+(?:\[.*\])?\s*=[^=]|` +
	`(?:^|[^.\w])setattr\(|sys\.(?:modules|path)|autouse`)

// Inert reports whether a change to a file of tests only adds tests, and
// plainly cannot alter what the other tests of its package or process do.
func Inert(file, before, after string) bool {
	switch path.Ext(file) {
	case ".go":
		return strings.HasSuffix(file, "_test.go") && inertGo(before, after)
	case ".py":
		return before == "" && !pythonEffect.MatchString(after)
	}
	return before == "" // each file has a process or a context of its own
}

func inertGo(before, after string) bool {
	old, oldOK := goParts(before)
	now, nowOK := goParts(after)
	if !oldOK || !nowOK {
		return false
	}
	for text := range old {
		if _, kept := now[text]; !kept {
			return false
		}
	}
	for text, node := range now {
		if _, existed := old[text]; !existed && !harmless(node, before == "") {
			return false
		}
	}
	return true
}

// goParts maps the text of a file's header, imports and declarations to their syntax.
func goParts(text string) (map[string]ast.Node, bool) {
	parts := map[string]ast.Node{}
	if text == "" {
		return parts, true
	}
	files := gotoken.NewFileSet()
	file, err := parser.ParseFile(files, "", text, parser.SkipObjectResolution)
	if err != nil {
		return nil, false
	}
	offset := func(pos gotoken.Pos) int { return files.PositionFor(pos, false).Offset }
	parts[text[:offset(file.Name.End())]] = file
	for _, spec := range file.Imports {
		parts[text[offset(spec.Pos()):offset(spec.End())]] = spec
	}
	for _, decl := range file.Decls {
		if general, ok := decl.(*ast.GenDecl); !ok || general.Tok != gotoken.IMPORT {
			parts[text[offset(decl.Pos()):offset(decl.End())]] = decl
		}
	}
	return parts, true
}

func harmless(node ast.Node, newFile bool) bool {
	switch node := node.(type) {
	case *ast.File:
		return newFile
	case *ast.ImportSpec:
		return node.Name == nil || node.Name.Name != "_"
	case *ast.FuncDecl:
		name := node.Name.Name
		return node.Recv == nil && name != "TestMain" && goFunction.FindString(name) == name && !assignsOutside(node)
	}
	return false
}

// assignsOutside reports whether a function assigns to anything that it did not declare.
func assignsOutside(function *ast.FuncDecl) bool {
	local := []string{"_"}
	outside := false
	ast.Inspect(function, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.ValueSpec:
			for _, name := range node.Names {
				local = append(local, name.Name)
			}
		case *ast.AssignStmt:
			for _, target := range node.Lhs {
				if node.Tok == gotoken.DEFINE {
					local = append(local, rootName(target))
				}
				outside = outside || !slices.Contains(local, rootName(target))
			}
		}
		return !outside
	})
	return outside
}

func rootName(expression ast.Expr) string {
	for node := range ast.Preorder(expression) {
		if name, ok := node.(*ast.Ident); ok {
			return name.Name
		}
	}
	return ""
}
