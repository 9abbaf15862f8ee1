package all_test

import (
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"proofmill/internal/lang"
	"proofmill/internal/lang/all"
)

// crafted is a file of one unit many times over, as in "((((1))))".
type crafted struct{ before, open, middle, close, after string }

func (c crafted) ofSize(size int) string {
	n := size / len(c.open+c.close)
	return c.before + strings.Repeat(c.open, n) + c.middle + strings.Repeat(c.close, n) + c.after
}

// inFunction has the text around a function's body, by the language's extension.
var inFunction = map[string][2]string{
	".go": {"package a\nfunc f() int {\n", "\n}\n"}, ".js": {"function f() {\n", "\n}\n"}, ".ts": {"function f(): number {\n", "\n}\n"},
	".py": {"def f():\n    ", "\n"}, ".rs": {"fn f() -> u8 {\n", "\n}\n"}, ".java": {"class A { int f() {\n", "\n}}\n"}, ".cs": {"class A { int F() {\n", "\n}}\n"},
}

// Each list has an opening and a closing half, which may be empty.
var (
	deepForAll = [][2]string{{"(", ")"}, {"[", "]"}, {"{", "}"}, {"f(", ")"}, {"(", ""}, {"!", ""}, {"a+", ""}, {"if (a) {} else ", ""}}
	badForAll  = [][2]string{{`\`, ""}, {"#", ""}, {`"\`, ""}, {`'\`, ""}, {"/* ", ""}, {"a ", ""}, {"a<", ""}, {")", ""}, {"@a", ""}}
	particular = map[string][][2]string{
		".go":   {{"func(){", "}()"}, {"if a := 1; a {} else ", ""}, {"1 1\n", ""}},
		".js":   {{"a=>", ""}, {"if(a)", ""}, {"`${", "}`"}, {"=/[", ""}, {"<a>", ""}, {"function\n", ""}, {"it('a',()=>{\n", "})"}, {"it('a',f);", ""}, {"/**/", ""}},
		".ts":   {{"a as ", ""}, {"(a: ", ")"}},
		".py":   {{`f"{`, `}"`}, {"a.b[\n", ""}, {"def a():1;", ""}, {"pytest.exit;", ""}},
		".rs":   {{"mod a{", "}"}, {"fn a(){\n", "}"}, {"if ", ""}, {"#![", ""}, {`r#"`, ""}, {"#[test] fn a(){}", ""}, {"fn a ", ""}},
		".java": {{"class A{", "}"}, {"a a(", ""}, {"new A(){void a(){", "}}"}},
	}
)

// readEveryWay does all that proofmill does with a source file outside the sandbox.
func readEveryWay(file, text string) {
	language := all.Languages.Of(file)
	if source := language.Dialect().Read(file, text, 0); source != nil {
		source.Mutants(func(int) bool { return true })
		source.Test(source.From(0)).Examples()
		probed(source)
	}
	edit := lang.Edit{File: file, Before: "a", After: text}
	language.Outline(file, text).Define([]string{"a"})
	language.Reach(edit)
	language.Functions(file, text)
	language.Imports(file, map[string][]byte{file: []byte(text)})
	all.Languages.NewMeddling(edit)
	all.Languages.Hook("conftest.py", text)
	lang.Paths{Set: all.Languages}.KeepsCode(edit)
}

func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// Recursion that follows the nesting overflows the small stack, which ends the test. Errors that each copy their line break the bound on allocation.
func TestACraftedFileTakesLittleStackAndMemoryInProportion(t *testing.T) {
	const size, bytesPerByte = 24 << 10, 4 << 10
	defer debug.SetMaxStack(debug.SetMaxStack(16 << 20))
	for extension, around := range inFunction {
		readEveryWay("a"+extension, around[0]+around[1]) // a lexer may be compiled on first use
		for _, units := range [][][2]string{deepForAll, badForAll, particular[extension]} {
			for _, unit := range units {
				text := crafted{around[0], unit[0], "1", unit[1], around[1]}.ofSize(size)
				if allocated := allocatedBy(func() { readEveryWay("a"+extension, text) }); allocated > size*bytesPerByte {
					t.Errorf("%q in %s allocates %d bytes for each of its own", unit[0], extension, allocated/size)
				}
			}
		}
	}
}

func TestADeeplyNestedFileIsTooComplex(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(16 << 20))
	for _, extension := range []string{".go", ".js", ".ts", ".rs", ".java"} {
		around := inFunction[extension]
		dialect := all.Languages.Of("a" + extension).Dialect()
		for size, want := range map[int]bool{200: false, 900 << 10: true} {
			source := dialect.Read("a"+extension, crafted{around[0] + "return ", "(", "1", ")", ";" + around[1]}.ofSize(size), 0)
			if source.TooComplex != want || (len(source.Functions) == 0) != want {
				t.Errorf("%d bytes of %s: too complex is %v, with %d functions", size, extension, source.TooComplex, len(source.Functions))
			}
		}
	}
}

func TestALongFlatFileIsNotTooComplex(t *testing.T) {
	for extension, file := range map[string]crafted{
		".go":   {before: "package a\nfunc f() {\n", open: "if a { b() } else { c() }\n", after: "}"},
		".js":   {before: "f(", open: "a => a + 1,\n", after: ")"},
		".rs":   {before: "fn f() {\n", open: "if a { b(); }\n", after: "}"},
		".java": {before: "class A { void f() {\n", open: "if (a) { b(); } else { c(); }\n", after: "}}"},
		".py":   {open: "if a:\n    b()\n"},
	} {
		if source := all.Languages.Of("a"+extension).Dialect().Read("a"+extension, file.ofSize(100<<10), 0); len(source.Statements) < 1000 {
			t.Errorf("%s has %d statements", extension, len(source.Statements))
		}
	}
}
