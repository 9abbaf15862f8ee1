package alter_test

import (
	"slices"
	"testing"

	"proofmill/internal/lang/all"
	"proofmill/internal/lang/syntax"
)

func TestAValueIsNamedAfterItsOwnVariable(t *testing.T) {
	for file, text := range map[string]string{
		"a.py":   "class A:\n    other = column(\n        unique=True)\n    size: Mapped[int] = column(width=64)\n",
		"a.ts":   "const other = 1;\nexport const size: Width = 64;\n",
		"a.rs":   "const OTHER: u32 = 1;\npub const size: u32 = 64;\n",
		"a.go":   "package a\n\nvar other = 1\nvar size = []int{\n\t64,\n}\n",
		"A.java": "class A {\n  int other = 1;\n  static int size = 64;\n}\n",
	} {
		source := all.Languages.Of(file).Dialect().Read(file, text, 0)
		for _, word := range []string{"size", "64"} {
			if got := source.NameAround(slices.IndexFunc(source.Tokens, func(t syntax.Token) bool { return t.Text == word })); got != "size" {
				t.Errorf("in %s, %s belongs to %q", file, word, got)
			}
		}
	}
}
