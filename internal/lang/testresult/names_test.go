package testresult

import "testing"

func TestFind(t *testing.T) {
	index := NewIndex([]Test{
		{Suite: "example.com/m/calc", File: "calc/a_test.go", Joiner: "/", Path: []string{"TestSum", "one_to_three"}},
		{Suite: "tests/test_a.py", File: "tests/test_a.py", Path: []string{"TestA", "test_b[1-2]"}},
		{Suite: "test/a.test.js", File: "test/a.test.js", Path: []string{"range", "includes the bound"}},
	})
	for file, names := range map[string][]string{
		"calc/a_test.go":  {"TestSum", "TestSum/one to three", "one_to_three", "calc.TestSum", "example.com/m/calc::TestSum/one_to_three"},
		"tests/test_a.py": {"test_b", "test_b[1-2]", "TestA", "TestA.test_b", "tests/test_a.py::TestA::test_b", "tests.test_a.TestA.test_b[1-2]"},
		"test/a.test.js":  {"includes the bound", "range > includes the bound", "range includes the bound", "a.test.js > range"},
		"":                {"TestSu", "the bound", "test_b[1-3]", "other > includes the bound", ""},
	} {
		for _, name := range names {
			if found := index.Find(name); file == "" && found != nil || file != "" && (len(found) != 1 || found[0].File != file) {
				t.Errorf("%q finds %+v", name, found)
			}
		}
	}
}

func TestAPlainTestDoesNotHideATableOfItsName(t *testing.T) {
	index := NewIndex([]Test{
		{Suite: "test_speed.py", File: "test_speed.py", Path: []string{"test_size"}},
		{Suite: "test_size.py", File: "test_size.py", Path: []string{"test_size[1-kB]"}},
	})
	for name, want := range map[string]int{"test_size": 2, "test_size[1-kB]": 1, "test_size.py::test_size": 1} {
		if found := index.Find(name); len(found) != want {
			t.Errorf("%q finds %+v", name, found)
		}
	}
}
