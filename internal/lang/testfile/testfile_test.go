package testfile_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/lang/all"
	"proofmill/internal/lang/testfile"
)

type files map[string]string

func read(file, text string) *testfile.File {
	language := all.Languages.Of(file)
	return testfile.Read(language, file, text, language.Tokens(file, text).Code())
}

// allKept takes the names one and two, in each spelling, for tests.
func allKept(before, after files) bool {
	tests := map[string]bool{"one": true, "two": true, "test_one": true, "test_two": true, "TestOne": true, "TestTwo": true}
	paths := maps.Clone(before)
	maps.Copy(paths, after)
	var edits []testfile.Edit
	for _, file := range slices.Sorted(maps.Keys(paths)) {
		edits = append(edits, testfile.Edit{Old: read(file, before[file]), Now: read(file, after[file]), Tests: tests})
	}
	testfile.Match(edits)
	return !slices.ContainsFunc(edits, func(e testfile.Edit) bool {
		return slices.ContainsFunc(e.Old.Parts, func(p *testfile.Part) bool { return !p.Kept })
	})
}

const (
	jsTop, jsOne, jsTwo = "import { a, b } from '../src/m.js';\n", "test('one', () => {\n  eq(a(), 1);\n});\n", "test('two', () => {\n  eq(b(), 2);\n});\n"
	pyTop, pyOne, pyTwo = "from m import a, b\n\ndef near(x, y):\n    assert x == y\n\n", "def test_one():\n    near(a(), 1)\n\n", "@slow\ndef test_two():\n    assert b()\n"
	goTop, goOne, goTwo = "package m\n\nimport (\n\t\"os\"\n\t\"testing\"\n)\n\n", "func TestOne(t *testing.T) { os.Exit(a()) }\n", "func TestTwo(t *testing.T) { b() }\n"
	rsOne               = "#[test]\nfn one() {\n    assert_eq!(a(), 1);\n}\n"
	javaTest            = "package m;\nimport org.junit.Test;\npublic class MTest {\n  @Test\n  public void one() {\n    eq(1, a());\n  }\n  public void tearDown() { check(); }\n}\n"
)

func TestWhatIsFoundAgain(t *testing.T) {
	js, py, golang := files{"t/a.js": jsTop + jsOne + jsTwo}, files{"test_a.py": pyTop + pyOne + pyTwo}, files{"a_test.go": goTop + goOne + goTwo}
	java, swap := files{"MTest.java": javaTest}, func(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }
	for name, tc := range map[string]struct {
		before, after files
		kept          bool
	}{
		"renamed and reordered":     {js, files{"t/a.js": jsTop + jsTwo + swap(jsOne, "one", "first")}, true},
		"put in a group":            {js, files{"t/a.js": jsTop + "describe('m', () => {\n" + jsOne + jsTwo + "});\n"}, true},
		"its group is spread out":   {files{"a.js": "describe('m', () => { test('one', () => { a() }) })\n"}, files{"a.js": "describe('n', () => {\n  test('one', () => {\n a();\n });\n});\n"}, true},
		"split into a new folder":   {js, files{"t/a.js": swap(jsTop, ", b", "") + jsOne, "t/u/b.js": swap(jsTop, "a, ", "", "../", "../../") + jsTwo}, true},
		"moved beside a fake":       {js, files{"t/a.js": jsTop + jsOne, "t/b.js": swap(jsTop, "src/m", "fake") + jsTwo}, false},
		"given a fake":              {js, files{"t/a.js": swap(jsTop, "src/m", "fake") + jsOne + jsTwo}, false},
		"put under a condition":     {js, files{"t/a.js": jsTop + "if (CI) {\n" + jsOne + "}\n" + jsTwo}, false},
		"moved, and expects less":   {js, files{"t/a.js": jsTop + jsOne, "t/b.js": jsTop + swap(jsTwo, "eq(b(), 2)", "b()")}, false},
		"moved with its helper":     {py, files{"test_a.py": "from m import b\n" + pyTwo, "test_b.py": swap(pyTop, ", b", "") + pyOne}, true},
		"moved to a weaker helper":  {py, files{"test_a.py": pyTop + pyTwo, "test_b.py": swap(pyTop, "x == y", "x") + pyOne}, false},
		"its helper's copy is kept": {py, files{"test_a.py": swap(pyTop, "x == y", "x") + pyOne + pyTwo, "test_b.py": pyTop}, false},
		"loses a decorator":         {py, files{"test_a.py": pyTop + pyOne + swap(pyTwo, "@slow\n", "")}, false},
		"moved within a package":    {golang, files{"a_test.go": swap(goTop, "\t\"os\"\n", "") + goTwo, "b_test.go": goTop + swap(goOne, "TestOne", "TestA")}, true},
		"deleted":                   {golang, files{"a_test.go": goTop + goOne}, false},
		"moved out of a module":     {files{"a.rs": "#[cfg(test)]\nmod tests {\nuse super::*;\n" + rsOne + "}\n"}, files{"b.rs": "use m::a;\n" + rsOne}, true},
		"its class is renamed":      {java, files{"NTest.java": swap(javaTest, "MTest", "NTest", "one", "first")}, true},
		"its hook is renamed":       {java, files{"MTest.java": swap(javaTest, "tearDown", "unused")}, false},
	} {
		if got := allKept(tc.before, tc.after); got != tc.kept {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func FuzzAFileKeepsAllOfItself(f *testing.F) {
	for _, seed := range []string{jsTop + jsOne, pyTop + pyTwo, goTop + goOne, rsOne, javaTest, "import", "const a = require('a')", "use {", "from"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		same := files{"a.js": text, "a.py": text, "a.go": text, "a.rs": text, "A.java": text}
		if !allKept(same, same) {
			t.Fatal("a part was lost")
		}
		allKept(same, files{"b.js": text, "b.py": text})
	})
}
