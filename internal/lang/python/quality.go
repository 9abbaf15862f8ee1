package python

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/lang/measure"
	"proofmill/internal/lang/parsed"
)

var (
	probe        = map[string]string{"probe.py": "def probe(a, b):\n    if a:\n        if b:\n            if a > b:\n                return 1\n"}
	suppressions = []string{"noqa", "ruff:"}
)

// Analysers implements lang.Quality.
func (Language) Analysers() []measure.Analyser {
	return []measure.Analyser{
		{
			Name: "ruff", Files: probe, Suppressions: suppressions,
			Argv: strings.Fields("ruff check --isolated --no-cache --preview --output-format=github --select=C901,PLR0913,PLR1702 " +
				"--config=lint.mccabe.max-complexity=1 --config=lint.pylint.max-args=1 --config=lint.pylint.max-nested-blocks=1 ."),
			Titles: map[measure.Metric]*regexp.Regexp{
				measure.Cyclomatic: regexp.MustCompile("C901|complex-structure"),
				measure.Parameters: regexp.MustCompile("PLR0913|too-many-arguments"),
				measure.Depth:      regexp.MustCompile("PLR1702|too-many-nested-blocks"),
			},
		},
		{
			Name: "flake8 with flake8-cognitive-complexity", Files: probe, Suppressions: suppressions,
			Argv: strings.Fields("flake8 --isolated --jobs=1 --select=CCR --max-cognitive-complexity=1 " +
				"--format=::warning,title=%(code)s,file=%(path)s,line=%(row)d::%(text)s ."),
			Titles: map[measure.Metric]*regexp.Regexp{measure.Cognitive: regexp.MustCompile("CCR001")},
		},
	}
}

// Measured implements lang.Quality.
func (Language) Measured() bool { return true }

// Functions implements lang.Quality. No analyser of Python counts a function's lines.
func (Language) Functions(file, text string) []measure.Function {
	source := parseFile(file, text)
	lines := strings.Split(text, "\n")
	var functions []measure.Function
	for _, function := range source.Functions {
		first, last := source.Tokens[function.Start].Line, source.Tokens[function.End-1]
		name := strings.Join(strings.Fields(lines[first-1]), " ")
		measures := map[measure.Metric]int{measure.FunctionLines: last.LastLine() - first + 1}
		functions = append(functions, measure.Function{Name: name, Line: first, Measures: measures})
	}
	return functions
}

// Imports implements lang.Quality. Only those at the margin count: one inside a function is how Python avoids a cycle.
func (l Language) Imports(file string, files map[string][]byte) []measure.Import {
	text := string(files[file])
	tokens := l.Tokens(file, text).Code()
	var imports []measure.Import
	for line := range logicalLines(parsed.Pair(tokens), text) {
		token, statement := tokens[line.Start], tokens[line.Start:line.End]
		if !statement.Is(0, "import", "from") || indentOf(text, token) > 0 {
			continue
		}
		keyword := statement.Next(0, "import")
		if keyword < 0 {
			continue
		}
		from := strings.ReplaceAll(statement[min(1, keyword):keyword].String(), " ", "")
		for item := range strings.SplitSeq(strings.Trim(statement[keyword+1:].String(), "(), "), ",") {
			name, _, _ := strings.Cut(item, " as ")
			name = strings.ReplaceAll(name, " ", "")
			module, member := from, name
			if keyword == 0 {
				module, member = name, ""
			}
			imports = append(imports, measure.Import{Target: resolve(file, module, member, files), Line: token.Line})
		}
	}
	return slices.Compact(imports)
}

func resolve(from, module, member string, files map[string][]byte) string {
	name := strings.TrimLeft(module, ".")
	roots := []string{".", "src"}
	if dots := len(module) - len(name); dots > 0 {
		roots = []string{path.Join(path.Dir(from), strings.Repeat("../", dots-1))}
	}
	var candidates []string
	for _, root := range roots {
		base := path.Join(root, strings.ReplaceAll(name, ".", "/"))
		candidates = append(candidates, path.Join(base, member)+".py", path.Join(base, member, "__init__.py"), base+".py", path.Join(base, "__init__.py"))
	}
	return measure.FirstOf(candidates, files, module)
}
