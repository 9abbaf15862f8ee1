package cmake

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/lang"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

const untidy = "\uFEFF# add_test(a)\r\n#[=[ add_test(b)\n]] ]=]\r\nADD_TEST (NAME \"c) \\\"d\" # why\n COMMAND [[e(]] f\\ g)\nif((A OR B))\nendif()\nadd_test(h"

func TestCommandsAreReadPastCommentsAndQuotes(t *testing.T) {
	var got [][]string
	for _, c := range parse(untidy) {
		got = append(got, append([]string{c.name}, c.arguments...))
	}
	want := [][]string{{"add_test", "NAME", `c) \"d`, "COMMAND", "e(", `f\ g`}, {"if", "A", "OR", "B"}, {"endif"}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%q", got)
	}
}

const lists = `add_executable(t t.c)
add_test(NAME old COMMAND t)
set_tests_properties(old PROPERTIES FAIL_REGULAR_EXPRESSION bad)
gtest_discover_tests(g)
`

func TestOldTestsKeepTheirSettings(t *testing.T) {
	forms := func(text string) (all []string) {
		for _, c := range parse(text) {
			all = append(all, c.form())
		}
		return slices.Sorted(slices.Values(all))
	}
	for after, allowed := range map[string]bool{
		strings.Replace(lists, "t.c", "t.c more.c", 1):                                              true,
		strings.Replace(lists, "add_test(NAME old", "ADD_TEST(\n  NAME \"old\"", 1):                 true,
		lists + "add_test(NAME new COMMAND t 1)\nset_tests_properties(new PROPERTIES WILL_FAIL ON)": true,
		lists + "set_tests_properties(old PROPERTIES LABELS quick)":                                 true,
		strings.Replace(lists, "COMMAND t", "COMMAND true", 1):                                      false,
		strings.Replace(lists, "set_tests_properties", "# ", 1):                                     false,
		strings.Replace(lists, "(g)", "(g TEST_FILTER -Hard.*)", 1):                                 false,
		lists + "set_tests_properties(old PROPERTIES WILL_FAIL ON)":                                 false,
		lists + "set_property(TEST elsewhere PROPERTY PASS_REGULAR_EXPRESSION .)":                   false,
		lists + "add_compile_definitions(NDEBUG)":                                                   false,
		lists + "set(CMAKE_CROSSCOMPILING_EMULATOR true)":                                           false,
	} {
		kept := Language{}.KeepSettings(lang.Edit{File: cmakeLists, Before: lists, After: after})
		if allowed && (kept.Content != after || kept.Keys != nil) || !allowed && (kept.Keys == nil || !slices.Equal(forms(kept.Content), forms(lists))) {
			t.Errorf("of\n%s\nit keeps %+v", after, kept)
		}
	}
}

func TestNewTestsAreGraftedOntoTheOldBuild(t *testing.T) {
	const (
		before = "project(a VERSION 1) add_library(a a.c) if(TESTS) add_test(gone x) endif() install(a)"
		tests  = "add_executable(t tests/t.c) target_link_libraries(t a) add_test(NAME t COMMAND t)"
		after  = "project(a VERSION 2) add_library(a a.c b.c) target_link_libraries(a m) if(TESTS) " + tests + " endif() install(a)"
	)
	got := strings.Join(strings.Fields(Language{}.Graft(before, after)), " ")
	if want := strings.Replace(before, "add_test(gone x)", tests, 1); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

const frameworks = `// TEST(A, Commented) {}
auto text = R"x(TEST(A, Quoted) {} )" )x";
TEST_F(Stack, Grows) {
  EXPECT_EQ('}', 1'000); // the end
}
TEST_CASE("it \"shrinks\"", "[stack]") { CHECK(true); }
`

func TestTestsAreLocatedByTheirNamesInCTest(t *testing.T) {
	outline := Language{}.Outline("a.cpp", frameworks)
	grows := outline.Define([]string{"Stack.Grows"})
	if len(outline.Definitions) != 2 || grows.Line != 3 || !strings.HasSuffix(grows.Text, "the end\n}\n") || outline.Define([]string{`it "shrinks"`}).Line != 6 {
		t.Errorf("%+v", outline.Definitions)
	}
	for file, want := range map[string]bool{"tests/a.c": true, "a_test.c": true, "src/main.c": false} {
		if (Language{}).Outline(file, "int main(void) {}").HoldsTests != want {
			t.Errorf("%s: want tests %v", file, want)
		}
	}
}

func FuzzAnyTextIsRead(f *testing.F) {
	for _, text := range []string{untidy, lists, frameworks, `<testsuite><testcase name="a" status="notrun"/></testsuite>`, `{"name":"t","sources":[{"path":"tests/a.c"}]}`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		l := Language{}
		if kept := l.KeepSettings(lang.Edit{Before: text, After: text}); kept.Content != text || kept.Keys != nil {
			t.Errorf("no edit at all is taken back: %+v", kept)
		}
		l.KeepSettings(lang.Edit{Before: lists, After: text})
		l.KeepSettings(lang.Edit{Before: text, After: lists})
		l.Inline(l.Graft(lists, text) + l.Graft(text, lists))
		l.Outline(cmakeLists, text)
		l.Outline("tests/a.c", text)
		for _, token := range l.Tokens("a.c", text) {
			if text[token.Offset:token.End()] != token.Text {
				t.Fatalf("%+v is out of place", token)
			}
		}
		read := func(string) ([]byte, error) { return []byte(text), nil }
		job := ctest{}.Prepare(testcmd.Everything(), testcmd.Site{Dir: ".", Files: []string{"tests/a.c"}, Read: read, ReadScratch: read})
		job.Watch([]byte(text))
		if report := job.Read(1); report.Clean() && text != "yes\n" || !strings.Contains(text, "testcase") && report.Count(testresult.Passed) > 0 {
			t.Errorf("a build that failed gives %+v", report)
		}
	})
}
