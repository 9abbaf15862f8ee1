package mutate

import (
	"slices"
	"testing"
)

var examples = []struct{ file, text, want string }{
	{"a.go", "func (s *S) A() (a, b []int, err error) {\n\treturn\n}\n", "func (s *S) A() (a, b []int, err error) { if true { return *new([]int), *new([]int), *new(error) };\n\treturn\n}\n"},
	{"a.go", "const Limit = 10\n", "const Limit = 11\n"},
	{"a.py", "def a(n: int) -> int:\n    return n\n", "def a(n: int) -> int:\n    return None\n    return n\n"},
	{"a.py", "def a(n): return n\n", "def a(n): return None; return n\n"},
	{"a.js", "export function a({ n }) {\n  return n;\n}\n", "export function a({ n }) { return undefined;\n  return n;\n}\n"},
	{"a.js", "exports.a = (n) => n;\n", "exports.a = (n) => true ? undefined : n;\n"},
	{"a.ts", "class A {\n  b(n: number): boolean {\n    return n < m;\n  }\n}\n", "class A {\n  b(n: number): boolean {\n    return n >= m;\n  }\n}\n"},
	{"a.rs", "pub fn a() -> u8 {\n    b()\n}\n", "pub fn a() -> u8 { if true { return Default::default(); }\n    b()\n}\n"},
}

func TestMutants(t *testing.T) {
	for _, tc := range examples {
		var texts []string
		for _, m := range Of(tc.file, tc.text) {
			texts = append(texts, m.Text())
		}
		if !slices.Contains(texts, tc.want) {
			t.Errorf("want %q among %q", tc.want, texts)
		}
	}
}

func FuzzMutants(f *testing.F) {
	for _, tc := range examples {
		f.Add(tc.file, tc.text)
	}
	f.Fuzz(func(t *testing.T, file, text string) {
		for _, m := range Of(file, text) {
			if m.Text() == text {
				t.Errorf("%+v breaks nothing", m)
			}
		}
	})
}
