package golang

import (
	"go/ast"
	"go/token"
	"path"
	"slices"

	"proofmill/internal/lang"
)

// Reach implements lang.Sources. The tests of a package share one process.
func (Language) Reach(edit lang.Edit) lang.Reach {
	switch {
	case !isTest(edit.File):
		return lang.UsualReach(edit)
	case onlyAddsTests(edit.Before, edit.After):
		return lang.NoTests
	}
	return lang.Reach(path.Dir(edit.File) + "/*")
}

// onlyAddsTests reports whether an edit plainly cannot alter what the package's other tests do.
func onlyAddsTests(before, after string) bool {
	old, oldOK := parts(before)
	now, nowOK := parts(after)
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

// parts maps the text of a file's header, imports and declarations to their syntax.
func parts(text string) (map[string]ast.Node, bool) {
	found := map[string]ast.Node{}
	if text == "" {
		return found, true
	}
	file := parse(text)
	if file.err != nil {
		return nil, false
	}
	found[text[:file.offset(file.Name.End())]] = file.File
	for _, spec := range file.Imports {
		found[file.textOf(spec)] = spec
	}
	for _, declaration := range file.Decls {
		if general, ok := declaration.(*ast.GenDecl); !ok || general.Tok != token.IMPORT {
			found[file.textOf(declaration)] = declaration
		}
	}
	return found, true
}

func harmless(node ast.Node, newFile bool) bool {
	switch node := node.(type) {
	case *ast.File:
		return newFile
	case *ast.ImportSpec:
		return node.Name == nil || node.Name.Name != "_"
	case *ast.FuncDecl:
		name := node.Name.Name
		return node.Recv == nil && name != "TestMain" && isTestName(name) && !assignsOutside(node)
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
				if node.Tok == token.DEFINE {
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
