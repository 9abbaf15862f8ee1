package all_test

import (
	"testing"

	"proofmill/internal/lang"
	"proofmill/internal/lang/all"
)

func check(file, text string) (*lang.SyntaxError, bool) {
	if parser, parses := all.Languages.Of(file).(lang.Parser); parses {
		return parser.Check(file, text)
	}
	return nil, false
}

func TestWhereAFileDoesNotParse(t *testing.T) {
	const parses = -1
	for _, tc := range []struct {
		file, text string
		line       int
	}{
		{"a.json", "{\n\"a\": 1,\n}", 3}, {"a.json", "\uFEFF{}\r\n", parses}, {"tsconfig.json", "{/* a */}", parses},
		{"a.yml", "a: 1\nb: [1", 2}, {"a.yml", "a: !Ref b\r\n---\r\nc: ${{ d }}\r\n", parses}, {"a.yaml", "{{- if .A }}\na: [", parses},
		{"a.toml", "a = 1\nb = ", 2}, {"a.xml", "<a>\n<b></a>", 2}, {"a.xml", `<?xml version="1.0" encoding="ISO-8859-1"?><a>&nbsp;</a>`, parses},
		{"a.sh", "true\nif true; then", 2}, {"a.go", "package a\n\nfunc (", 3},
		{"a.js", "const a = <b />;\nlet let", 2}, {"a.ts", "const a = <T,>(b: T) => <string>b;", parses},
	} {
		line := parses
		if problem, _ := check(tc.file, tc.text); problem != nil {
			line = problem.Line
		}
		if line != tc.line {
			t.Errorf("%s, %q: line %d, want %d", tc.file, tc.text, line, tc.line)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add("{\"a\": [1, <b>")
	f.Fuzz(func(t *testing.T, text string) {
		for _, file := range []string{"a.json", "a.yml", "a.toml", "a.xml", "a.sh", "a.go", "a.tsx"} {
			if problem, checked := check(file, text); problem != nil && (!checked || problem.Message == "") {
				t.Errorf("%s: %+v", file, problem)
			}
		}
	})
}
