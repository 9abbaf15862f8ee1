package syntax

import (
	"slices"
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	for text, want := range map[string]string{
		"a*b + c":           "a * b + c",
		"0..n":              "0 .. n",
		"1..=9":             "1 ..= 9",
		"1.5e-3-1. +0x1e-2": "1.5e-3 - 1. + 0x1e - 2",
		"1.max(x.0.y)":      "1 . max ( x . 0 . y )",
		"a!==b<<=c?.d":      "a !== b <<= c ?. d",
		"\uFEFFé$_1\xff":    "é$_1 \xff",
	} {
		if got := Split(text).String(); got != want {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}

// takeC is the lexer of a small language like C.
func takeC(s *Scanner) bool {
	switch {
	case s.At("//"):
		return s.TakeLine("\n")
	case s.At("/*"):
		return s.TakeUntil(Comment, 2, Closer{Text: "*/"})
	}
	return s.At(`"`) && s.TakeUntil(String, 1, Closer{Text: `"`, Escapes: true, OneLine: true})
}

func TestScanTellsCodeFromStringsAndComments(t *testing.T) {
	tokens := Scan("a /* \"\n */ \"b\\\" // c\" // d\n\"open\n\"e\"", takeC)
	want := Tokens{
		{Kind: Word, Text: "a", Line: 1},
		{Kind: Comment, Text: "/* \"\n */", Offset: 2, Line: 1},
		{Kind: String, Text: `"b\" // c"`, Offset: 11, Line: 2},
		{Kind: Comment, Text: "// d", Offset: 22, Line: 2},
		{Kind: Symbol, Text: `"`, Offset: 27, Line: 3},
		{Kind: Word, Text: "open", Offset: 28, Line: 3},
		{Kind: String, Text: `"e"`, Offset: 33, Line: 4},
	}
	if !slices.Equal(tokens, want) {
		t.Errorf("got %+v", tokens)
	}
	if value := tokens[2].Value(); value != `b" // c` || tokens.StartsLine(2) || !tokens.StartsLine(4) {
		t.Errorf("the string is %q", value)
	}
}

func TestNoSearchCoversTextInWhichOneHasFailed(t *testing.T) {
	text, searched := strings.Repeat(strings.Repeat("( ", 1000)+"\n", 3), 0
	Scan(text, func(s *Scanner) bool {
		return s.Take(String, s.Search(")", func(rest string) (int, bool) {
			length := strings.Index(rest, "\n")
			searched += length
			return length, false
		}))
	})
	if searched != len(text)-3 {
		t.Errorf("%d bytes were searched in %d", searched, len(text))
	}
}

func TestPatterns(t *testing.T) {
	tokens := Scan(`assertTrue(x) "assertTrue" f("a b") g("xyz")`, takeC)
	for pattern, want := range map[string][]Match{
		"assert* (":   {{0, 2}},
		"f|g ( _":     {{5, 8}, {9, 12}},
		"'a␣b'":       {{7, 8}},
		"( ~y":        {{10, 12}},
		"assertTrue":  {{0, 1}},
		"assertFalse": nil,
	} {
		if got := Compile(pattern).Find(tokens); !slices.Equal(got, want) {
			t.Errorf("%q matches %v, want %v", pattern, got, want)
		}
	}
}

func TestAFileOfAnotherLanguageIsAllCodePastTheLimits(t *testing.T) {
	for text, want := range map[string]Kind{
		"# a\nputs 1\n": Comment,
		"# a\n" + strings.Repeat("a ", maxLexedLine):  Symbol,
		"# a\n" + strings.Repeat("a\n", maxLexedSize): Symbol,
	} {
		if got := LexFile("a.rb", text)[0].Kind; got != want {
			t.Errorf("%d bytes start with the kind %d, want %d", len(text), got, want)
		}
	}
}

func FuzzScan(f *testing.F) {
	f.Add("a /* b */ \"c\\\r\n\" // d\n1.5e-3..x")
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, token := range Scan(text, takeC) {
			if text[token.Offset:token.End()] != token.Text || strings.TrimSpace(strings.ReplaceAll(text[end:token.Offset], "\uFEFF", "")) != "" {
				t.Fatalf("%+v is out of place", token)
			}
			end = token.End()
		}
	})
}
