package normal_test

import (
	"testing"

	"proofmill/internal/lang/all"
	"proofmill/internal/lang/normal"
)

func TestOnlyWhatMeansNothingIsLeftOut(t *testing.T) {
	for _, tc := range []struct {
		file, a, b string
		same       bool
	}{
		{"a.js", "eq(f('it\\'s'), [1, 2]);", "eq(\n  f(\"it's\"),\n  [1, 2,],\n)", true},
		{"a.js", "x = {'a': 1}", "x = { a: 1 }", true},
		{"a.py", "x = {'a': 1}", "x = {a: 1}", false},
		{"a.js", "xs.map(x => x + 1)", "xs.map((x) => x + 1);", true},
		{"a.js", "function f() { return check() }", "function f() { return\n check() }", false},
		{"a.js", "for (i = 0; i < 3; i++)\n check(i)", "for (i = 0; i < 3; i++);\n check(i)", false},
		{"a.js", "eq((1 + 2) * 3)", "eq(1 + 2 * 3)", false},
		{"a.js", "eq('a b')", "eq('a  b')", false},
		{"a.py", "def f():\n  assert g('a') == 1\n  h()\n", "def f():\n    assert (\n        g(\"a\")\n        == 1\n    )\n    h()  # once\n", true},
		{"a.py", "from m import a, b\nx = 1 + \\\n  2\n", "from m import (\n    a,\n    b,\n)\nx = 1 + 2\n", true},
		{"a.py", "assert a == 1, 'why'\n", "assert (a == 1, 'why')\n", false},
		{"a.py", "assert (a == 1)\n", "assert (a == 1,)\n", false},
		{"a.py", "if a:\n    b()\nc()\n", "if a:\n    b()\n    c()\n", false},
		{"a.py", "f('\\n')\n", "f(r'\\n')\n", false},
		{"a.go", "x := []int{1, 2}; f(x)", "x := []int{\n\t1,\n\t2,\n}\nf(x)", true},
		{"a.go", "f('a')", `f("a")`, false},
		{"a.rs", "assert_eq!(f(1), 2);", "assert_eq!(\n    f(1),\n    2,\n);", true},
		{"a.rs", "fn f() { g() }", "fn f() { g(); }", false},
		{"A.java", "void a() { eq(1, f()); }", "void a()\n{\n  eq(1,\n     f());\n}", true},
	} {
		a, b := all.Languages.Form(tc.file, tc.a).String(), all.Languages.Form(tc.file, tc.b).String()
		if (a == b) != tc.same {
			t.Errorf("%s: want same to be %t:\n%s\n%s", tc.file, tc.same, a, b)
		}
	}
}

func FuzzStatementsHoldEveryTokenOnce(f *testing.F) {
	for _, seed := range []string{"a(1,)\nb;", "@d\ndef f():\n  x = (1)\n", "})(;'", "class A { void a() {} }"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, language := range all.Languages.Known {
			file := "a" + language.Layout().Extensions[0]
			source, tokens := normal.Source{Rules: language.Idioms().Format, File: file, Text: text}, language.Tokens(file, text).Code()
			count := 0
			for _, statement := range source.Statements(tokens) {
				count += len(statement)
				if head, body := source.Block(statement); len(head)+len(body) > len(statement) || len(source.Form(statement)) > 3*len(statement) {
					t.Fatalf("%s: %q grew", file, statement)
				}
			}
			if count != len(tokens) {
				t.Fatalf("%s: %d of %d tokens", file, count, len(tokens))
			}
		}
	})
}
