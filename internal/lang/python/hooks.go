package python

import (
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/manifest"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

var (
	// hooks leaves out the hooks that only add options, markers and cases.
	hooks = syntax.Compile("pytest_runtest*|pytest_collect*|pytest_ignore_collect|pytest_pycollect*|pytest_pyfunc_call|" +
		"pytest_make_collect_report|pytest_report_*|pytest_session*|pytest_cmdline*|pytest_deselected|pytest_itemcollected|" +
		"pytest_unconfigure|pytest_fixture_setup|pytest_exception_interact|pytest_load_initial_conftests")
	otherRunner = syntax.Compile("TEST_RUNNER =")
	switches    = syntax.Compile(
		"collect_ignore*|pytest_plugins|pluginmanager|hookimpl|xmlpath",
		"~pytest_runtest|~pytest_collect|~pytest_plugins|~collect_ignore",
		"_pytest . _ . _ =",
		"os . _exit",
		"pytest . exit",
		"config . option . _ =",
	)
)

// Hook implements lang.Settings.
func (l Language) Hook(file, text string) lang.Hook {
	switch name := path.Base(file); {
	case name == conftest:
		return lang.Hook{Text: l.statements(file, text, switches, hooks) + patches(file, text)}
	case name == setupCfg || name == toxINI:
		return lang.Hook{Text: pytestSection(text) + manifest.ReadINI([]byte(text)).Text("options.entry_points", "pytest11")}
	case name == setupPy && strings.Contains(text, "pytest11"):
		return lang.Hook{Text: text}
	case path.Ext(file) == ".py" && otherRunner.MayMatch(text):
		return lang.Hook{Text: l.statements(file, text, otherRunner)}
	case amongTests.Has(file) && strings.Contains(text, "pytest_plugins"):
		return lang.Hook{Text: l.statements(file, text, switches)}
	}
	return lang.Hook{}
}

var (
	imports = syntax.Compile("import _", "as _")
	// assignments are by where the object's name stands in each.
	assignments = [...]syntax.Patterns{0: syntax.Compile("_ . _ =", "_ . __dict__"), 2: syntax.Compile("setattr ( _", "vars ( _")}
)

// patches returns the statements that assign into an imported module as a file loads. In a conftest.py they change the code that every test sees.
func patches(file, text string) (found string) {
	source, modules := parseFile(file, text), map[string]bool{}
	for _, match := range imports.Find(source.Tokens) {
		modules[source.Tokens[match.Start+1].Text] = true
	}
	owners := source.Owners()
	for object, patterns := range assignments {
		for _, match := range patterns.Find(source.Tokens) {
			if owner := owners[match.Start]; owner.Function < 0 && owner.Statement >= 0 && modules[source.Tokens[match.Start+object].Text] {
				if statement := source.Statements[owner.Statement]; statement.Start == match.Start {
					found += "\n" + source.Of(statement.Span).String()
				}
			}
		}
	}
	return found
}

// statements returns the whole of each statement or function that holds one of some patterns.
func (l Language) statements(file, text string, patterns ...syntax.Patterns) string {
	source := parsed.Pair(l.Tokens(file, text).Code())
	lines := slices.Collect(logicalLines(source, text))
	decorated := decoratedFrom(source, text)
	var found []string
	for _, kind := range patterns {
		taken := 0
		for _, match := range kind.Find(source.Tokens) {
			if match.Start < taken {
				continue
			}
			block := blockAround(source.Tokens, text, lines, match.Start)
			if start, isDecorated := decorated[block.Start]; isDecorated {
				block.Start = start
			}
			found, taken = append(found, text[source.Tokens[block.Start].Offset:source.Tokens[block.End-1].End()]), block.End
		}
	}
	return strings.Join(found, "\n")
}

// blockAround returns a token's logical line, with the lines that are indented under it.
func blockAround(tokens syntax.Tokens, text string, lines []parsed.Span, token int) parsed.Span {
	at, _ := slices.BinarySearchFunc(lines, token, func(line parsed.Span, token int) int { return line.End - 1 - token })
	block := lines[at]
	for _, line := range lines[at+1:] {
		if indentOf(text, tokens[line.Start]) <= indentOf(text, tokens[block.Start]) {
			break
		}
		block.End = line.End
	}
	return block
}

func pytestSection(text string) string {
	var section strings.Builder
	inside := false
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		if strings.HasPrefix(line, "[") {
			inside = strings.HasPrefix(line, "[pytest]") || strings.HasPrefix(line, "[tool:pytest]")
		}
		if inside {
			section.WriteString(line)
		}
	}
	return strings.TrimSpace(section.String())
}
