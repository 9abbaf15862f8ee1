//go:build integration

package necessity

import (
	"slices"
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/testkit/judgetest"
	"proofmill/internal/testkit/testenv"
)

// In each project one test pins limit at 9 and at 10, and nothing pins its last line.
var schemaProjects = map[string]struct {
	needs  string
	base   judgetest.Files
	change judgetest.Files
	// missed is the one mutant that survives on the line with 100, and alone how many cannot be in the schema.
	missed string
	alone  int
}{
	"Go, with a mutant that does not build": {"go", judgetest.Files{
		"go.mod": "module m\n\ngo 1.21\n", "old_test.go": "package m\n\nimport \"testing\"\n\nfunc TestOld(*testing.T) {}\n",
	}, judgetest.Files{
		"m.go":      "package m\n\nfunc Limit(n int, a, b string) string {\n\tif n < 10 {\n\t\treturn a + b\n\t}\n\tif n > 100 {\n\t\tpanic(n)\n\t}\n\treturn b\n}\n",
		"m_test.go": "package m\n\nimport \"testing\"\n\nfunc TestLimit(t *testing.T) {\n\tif Limit(9, \"a\", \"b\") != \"ab\" || Limit(10, \"a\", \"b\") != \"b\" {\n\t\tt.Fail()\n\t}\n}\n",
	}, "if n >= 100 {", 1},
	"Rust": {"cargo", judgetest.Files{
		"Cargo.toml": "[package]\nname = \"m\"\nversion = \"1.0.0\"\nedition = \"2021\"\n[lib]\ndoctest = false\n", "src/lib.rs": "#![deny(warnings)]\n#[test]\nfn old() {}\n",
	}, judgetest.Files{
		"src/lib.rs": "#![deny(warnings)]\npub fn limit(n: u32) -> u32 {\n    if n < 10 {\n        return n;\n    }\n    if n > 100 {\n        panic!();\n    }\n    1\n}\n" +
			"#[test]\nfn old() {}\n#[test]\nfn test_limit() {\n    assert_eq!((limit(9), limit(10)), (9, 1));\n}\n",
	}, "if n >= 100 {", 0},
	"Python, with a function that runs as the module loads": {"pytest", judgetest.Files{"test_old.py": "def test_old():\n    pass\n"}, judgetest.Files{
		"m.py": "def ten():\n\t'''A docstring.'''\n\treturn 5 * 2\n\n\nTEN = ten()\n\n\ndef limit(n):\n    global TEN\n    if n < TEN:\n        return len('''\n  a''')\n" +
			"    if n > 100:\n        raise ValueError\n    return 1\n",
		"test_m.py": "import m\n\n\ndef test_limit():\n    assert (m.limit(9), m.limit(10), m.ten.__doc__) == (4, 1, 'A docstring.')\n",
	}, "if n >= 100:", 0},
}

func TestMutantsAreCompiledInOnce(t *testing.T) {
	for name, project := range schemaProjects {
		t.Run(name, func(t *testing.T) {
			testenv.Need(t, project.needs)
			f := judgetest.Of(t, config.Config{}, project.base)
			test := map[bool]string{true: "TestLimit", false: "test_limit"}[project.needs == "go"]
			f.Expect.Criteria, f.Expect.Tests = []judge.Criterion{{ID: "C1", Priority: judge.Must}}, map[string][]string{"C1": {test}}
			verdict := f.Want(Gate, f.Change(project.change), judge.Failed)
			account := Lines.Of(&verdict)
			missed := account.With(Missed)
			if len(missed) == 0 || missed[0].After != project.missed || len(account.With(Caught)) < 4 || len(account.With(NotBuilt)) != project.alone ||
				slices.ContainsFunc(missed, func(m Mutant) bool { return !strings.Contains(m.Before, "100") }) {
				t.Errorf("%+v", account.Mutants)
			}
			alone := 0
			for _, command := range verdict.Results[0].Commands {
				if command.Tree == verdict.Tree {
					alone++
				}
			}
			if alone != project.alone {
				t.Errorf("%d mutants were built by themselves, want %d: %+v", alone, project.alone, verdict.Results[0].Commands)
			}
		})
	}
}
