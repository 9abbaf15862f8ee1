package cmake

import (
	"regexp"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

// Tokens implements lang.Sources.
func (Language) Tokens(file, text string) syntax.Tokens {
	if isScript(file) {
		return syntax.Scan(text, takeFromScript)
	}
	return syntax.Scan(text, take)
}

func takeFromScript(s *syntax.Scanner) bool {
	if length, _ := bracketed(s.Rest()); length == 0 && !s.At("#") && !s.At(`"`) {
		return false
	}
	length, _, isWord := nextWord(s.Rest())
	if isWord {
		return s.Take(syntax.String, length)
	}
	return s.Take(syntax.Comment, length)
}

var rawOpener = regexp.MustCompile(`^(?:u8|[uUL])?R"([^\s()\\"]{0,16})\(`)

func take(s *syntax.Scanner) bool {
	const longestOpener = 21
	switch rest := s.Rest(); {
	case s.At("//"):
		return s.TakeLine("\n\r")
	case s.At("/*"):
		return s.TakeUntil(syntax.Comment, 2, syntax.Closer{Text: "*/"})
	case s.At(`"`), s.At("'"):
		return s.TakeUntil(syntax.String, 1, syntax.Closer{Text: rest[:1], Escapes: true, OneLine: true})
	case strings.IndexByte("RuUL", rest[0]) >= 0:
		opener := rawOpener.FindStringSubmatch(rest[:min(len(rest), longestOpener)])
		// One that is never closed takes the rest, or each new delimiter would cost a search of it all.
		return opener != nil && (s.TakeUntil(syntax.String, len(opener[0]), syntax.Closer{Text: ")" + opener[1] + `"`}) || s.Take(syntax.String, len(rest)))
	}
	return false
}

var (
	// paired is GoogleTest's way to name a test, and titled is Catch2's and doctest's.
	paired = syntax.Compile("TEST|TEST_F|TEST_P|TYPED_TEST|TYPED_TEST_P ( _ , _ )")
	titled = syntax.Compile("TEST_CASE|SCENARIO|TEMPLATE_TEST_CASE ( ~", "TEST_CASE_METHOD|TEST_CASE_FIXTURE ( _ , ~")
	// unnamed are the signs of tests whose names only CMake's files give.
	unnamed = syntax.Compile("int main (", "BOOST_AUTO_TEST_CASE|BOOST_FIXTURE_TEST_CASE|START_TEST|RUN_TEST|cmocka_unit_test (")
)

// Outline implements lang.Sources. It names tests as CTest does once a framework has discovered them.
func (l Language) Outline(file, text string) lang.Outline {
	code := l.Tokens(file, text).Code()
	source := parsed.Pair(code)
	// CTest may as well know a whole program by one name, which is written nowhere in it.
	outline := lang.Outline{Text: text, ComputesNames: true}
	define := func(name string, match syntax.Match) {
		if body := source.After(match.Start + 1); code.Is(body, "{") {
			outline.AddLines(name, code[match.Start].Line, code[match.Start:source.After(body)])
		}
	}
	for _, match := range paired.Find(code) {
		define(code[match.Start+2].Text+"."+code[match.Start+4].Text, match)
	}
	for _, match := range titled.Find(code) {
		name := code[match.End-1].Value()
		if code.Is(match.Start, "SCENARIO") {
			name = "Scenario: " + name
		}
		define(name, match)
	}
	outline.HoldsTests = len(outline.Definitions) > 0 || unnamed.In(code) && (layout.Tests.Has(file) || lang.TestFolderOf(file) != "")
	return outline
}

var idioms = lang.Idioms{
	Assertions: syntax.Compile("assert*|ASSERT*|EXPECT*|CHECK*|REQUIRE*|TEST_ASSERT*|BOOST_CHECK*|BOOST_REQUIRE*|BOOST_TEST|ck_assert* ("),
	Loading:    syntax.Compile("# include|embed", "fopen|ifstream ("),
	Meddling:   syntax.Compile("# define|undef assert|__assert_fail|EXPECT_*|ASSERT_EQ|ASSERT_TRUE", "# define NDEBUG", "void __assert_fail (", "UnitTest :: GetInstance"),
}

// Idioms implements lang.Sources.
func (Language) Idioms() *lang.Idioms { return &idioms }
