package all_test

import (
	"slices"
	"testing"

	"proofmill/internal/lang/all"
	"proofmill/internal/lang/syntax"
)

func TestEachLexerFindsItsStringsAndComments(t *testing.T) {
	for _, tc := range []struct {
		file, text string
		want       []string
	}{
		{"a.js", "#!/bin/node\na / b / c; x = /[/]'/g // d\u2028e", []string{"#!/bin/node", "/[/]'/g", "// d"}},
		{"a.js", "`a${ {b: `c`} }d${e}` <p>it's</p>\n'f'", []string{"`a${", "`c`", "}d${", "}`", "'f'"}},
		{"a.py", `rb'a\'' f"{{{b["c"]!r:>{d}}" # e`, []string{`rb'a\''`, `f"{{{`, `"c"`, `!r:>{`, `}}"`, "# e"}},
		{"a.py", "'''a\n'b''' if\"c\" else'd'\rf() # e\rg()", []string{"'''a\n'b'''", `"c"`, "'d'", "# e"}},
		{"a.rs", `&'a x<'b> '"' b'\'' r#"a"b"# r#fn /* c /* d */ */ e`, []string{`'"'`, `b'\''`, `r#"a"b"#`, "/* c /* d */ */"}},
		{"a.java", "\"\"\"\n a\"b\"\"\" '\"' /* c */ // d\re", []string{"\"\"\"\n a\"b\"\"\"", `'"'`, "/* c */", "// d"}},
		{"a.go", "`a\r\n\"` '\"' // b\r\nc", []string{"`a\r\n\"`", `'"'`, "// b"}},
	} {
		var got []string
		for _, token := range all.Languages.Of(tc.file).Tokens(tc.file, tc.text) {
			if token.Kind == syntax.String || token.Kind == syntax.Comment {
				got = append(got, token.Text)
			}
		}
		if !slices.Equal(got, tc.want) {
			t.Errorf("%s: %q has %q", tc.file, tc.text, got)
		}
	}
}
