package javascript

import (
	"path"
	"regexp"
	"strings"

	"proofmill/internal/lang/measure"
	"proofmill/internal/lang/syntax"
)

const probe = "function probe(a, b) {\n if (a) {\n  if (b) {\n   if (a > b) { return 1 }\n  }\n }\n}\n"

var suppressions = []string{"eslint-disable", "oxlint-disable", "biome-ignore"}

// Analysers implements lang.Quality.
func (Language) Analysers() []measure.Analyser {
	return []measure.Analyser{
		{
			Name: "oxlint", Argv: strings.Fields("oxlint -c rules.json -f github ."), Suppressions: suppressions,
			Titles: map[measure.Metric]*regexp.Regexp{
				measure.Cyclomatic:    regexp.MustCompile(`\(complexity`),
				measure.Depth:         regexp.MustCompile("max-depth"),
				measure.Parameters:    regexp.MustCompile("max-params"),
				measure.FunctionLines: regexp.MustCompile("max-lines-per-function"),
			},
			Files: map[string]string{"probe.js": probe, "rules.json": `{"categories": {"correctness": "off"}, "rules": {
				"complexity": ["warn", 1], "max-depth": ["warn", 1], "max-params": ["warn", 1], "max-lines-per-function": ["warn", {"max": 1}]}}`},
		},
		{
			Name: "biome", Argv: strings.Fields("biome lint --reporter=github --max-diagnostics=none ."), Suppressions: suppressions,
			Titles: map[measure.Metric]*regexp.Regexp{measure.Cognitive: regexp.MustCompile("noExcessiveCognitiveComplexity")},
			Files: map[string]string{"probe.js": probe, "biome.json": `{"linter": {"rules": {"complexity":
				{"noExcessiveCognitiveComplexity": {"level": "warn", "options": {"maxAllowedComplexity": 1}}}}}}`},
		},
	}
}

// Measured implements lang.Quality.
func (Language) Measured() bool { return true }

// Functions implements lang.Quality. The analysers measure everything.
func (Language) Functions(_, _ string) []measure.Function { return nil }

var importing = syntax.Compile("from|import ~", "require ( ~")

// Imports implements lang.Quality.
func (l Language) Imports(file string, files map[string][]byte) []measure.Import {
	tokens := l.Tokens(file, string(files[file])).Code()
	var imports []measure.Import
	for _, match := range importing.Find(tokens) {
		if tokens.Is(match.Start, "from") && onlyTypes(tokens, match.Start) {
			continue
		}
		name := tokens[match.End-1]
		target := name.Value()
		if strings.HasPrefix(target, ".") {
			target = resolve(path.Join(path.Dir(file), target), files)
		}
		imports = append(imports, measure.Import{Target: target, Line: name.Line})
	}
	return imports
}

// onlyTypes is true of an import that is gone when the code runs.
func onlyTypes(tokens syntax.Tokens, from int) bool {
	start := from
	for start > 0 && !tokens.Is(start, "import", "export") && !tokens.IsKind(start, syntax.String) {
		start--
	}
	return tokens.Is(start+1, "type") && start+2 != from
}

func resolve(name string, files map[string][]byte) string {
	var candidates []string
	for _, extension := range []string{"", ".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs"} {
		candidates = append(candidates, name+extension, strings.TrimSuffix(name, ".js")+extension, path.Join(name, "index"+extension))
	}
	return measure.FirstOf(candidates, files, name)
}
