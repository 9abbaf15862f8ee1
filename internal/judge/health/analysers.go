package health

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"proofmill/internal/text/usertext"
)

// Runner runs a program in a folder that holds only some files. It returns the
// standard output whatever the exit status, and nothing if the program is missing.
type Runner func(ctx context.Context, files map[string][]byte, argv []string) ([]byte, error)

// analyser is a program that reports as workflow annotations. It is asked about
// everything above 1, and the real limits are applied here.
type analyser struct {
	name, language string
	// rules finds a metric by the title of an annotation.
	rules  map[Metric]*regexp.Regexp
	argv   string
	config map[string]string
}

var analysers = []analyser{
	{
		name: "oxlint", language: script, argv: "oxlint -c rules.json -f github .",
		rules: titles(map[Metric]string{Cyclomatic: `\(complexity`, Depth: "max-depth", Parameters: "max-params", FunctionLines: "max-lines-per-function"}),
		config: map[string]string{"rules.json": `{"categories": {"correctness": "off"},
			"rules": {"complexity": ["warn", 1], "max-depth": ["warn", 1], "max-params": ["warn", 1], "max-lines-per-function": ["warn", {"max": 1}]}}`},
	},
	{
		name: "biome", language: script, argv: "biome lint --reporter=github --max-diagnostics=none .",
		rules: titles(map[Metric]string{Cognitive: "noExcessiveCognitiveComplexity"}),
		config: map[string]string{"biome.json": `{"linter": {"rules": {"complexity":
			{"noExcessiveCognitiveComplexity": {"level": "warn", "options": {"maxAllowedComplexity": 1}}}}}}`},
	},
	{
		name: "ruff", language: python,
		argv: "ruff check --isolated --no-cache --preview --output-format=github --select=C901,PLR0913,PLR1702 " +
			"--config=lint.mccabe.max-complexity=1 --config=lint.pylint.max-args=1 --config=lint.pylint.max-nested-blocks=1 .",
		rules: titles(map[Metric]string{Cyclomatic: "C901|complex-structure", Parameters: "PLR0913|too-many-arguments", Depth: "PLR1702|too-many-nested-blocks"}),
	},
	{
		name: "flake8 with flake8-cognitive-complexity", language: python,
		argv:  "flake8 --isolated --jobs=1 --select=CCR --max-cognitive-complexity=1 --format=::warning,title=%(code)s,file=%(path)s,line=%(row)d::%(text)s .",
		rules: titles(map[Metric]string{Cognitive: "CCR001"}),
	},
}

func titles(patterns map[Metric]string) map[Metric]*regexp.Regexp {
	rules := map[Metric]*regexp.Regexp{}
	for metric, pattern := range patterns {
		rules[metric] = regexp.MustCompile(`title=[^,]*(` + pattern + `)`)
	}
	return rules
}

// probes break every rule. An analyser that says nothing of its probe is
// missing, too old or lacks a plugin, and its silence about the rest proves nothing.
var probes = map[string][2]string{
	python: {"probe.py", "def probe(a, b):\n    if a:\n        if b:\n            if a > b:\n                return 1\n"},
	script: {"probe.js", "function probe(a, b) {\n if (a) {\n  if (b) {\n   if (a > b) { return 1 }\n  }\n }\n}\n"},
}

var (
	annotation  = regexp.MustCompile(`^::\w+[ ,].*?file=(?:[^,]*/)?(\w+)\.\w+,line=(\d+).*?::.*?(?:\(|complexity of )(\d+)`)
	suppression = regexp.MustCompile(`(?i)(eslint|oxlint)-disable|biome-ignore|noqa|ruff: *(disable|ignore|file-ignore)`)
)

func (m *measuring) analyse(ctx context.Context, tool analyser, files []string, run Runner) error {
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return languages[path.Ext(file)] != tool.language })
	unseen := slices.DeleteFunc(slices.Sorted(maps.Keys(tool.rules)), func(metric Metric) bool { return m.limits[metric] == 0 })
	if len(files) == 0 || len(unseen) == 0 {
		return nil
	}
	output, err := run(ctx, m.copies(tool, files), strings.Fields(tool.argv))
	if err != nil {
		return fmt.Errorf("%s: %w", tool.name, err)
	}
	for line := range bytes.Lines(output) {
		match := annotation.FindStringSubmatch(string(line))
		for metric, title := range tool.rules {
			if match == nil || !title.Match(line) {
				continue
			}
			unseen = slices.DeleteFunc(unseen, func(other Metric) bool { return other == metric })
			m.addAnnotation(metric, files, match[1:])
		}
	}
	for _, metric := range unseen {
		m.Unmeasured = append(m.Unmeasured, fmt.Sprintf("%s of %s, which needs %s on PATH", metric, tool.language, tool.name))
	}
	return nil
}

func (m *measuring) copies(tool analyser, files []string) map[string][]byte {
	probe := probes[tool.language]
	copies := map[string][]byte{probe[0]: []byte(probe[1])}
	for name, content := range tool.config {
		copies[name] = []byte(content)
	}
	for i, file := range files {
		copies[strconv.Itoa(i)+path.Ext(file)] = suppression.ReplaceAll(m.files[file], []byte("-"))
	}
	return copies
}

// addAnnotation takes a copy's name, a line and a value.
func (m *measuring) addAnnotation(metric Metric, files, fields []string) {
	index, err := strconv.Atoi(fields[0])
	if err != nil || index >= len(files) {
		return // the probe
	}
	breach := Breach{Metric: metric, Path: files[index]}
	breach.Line, _ = strconv.Atoi(fields[1])            // digits
	breach.Value, _ = strconv.ParseFloat(fields[2], 64) // digits
	if breach.Value <= float64(m.limits[metric]) {
		return
	}
	if lines := m.lines(breach.Path); breach.Line >= 1 && breach.Line <= len(lines) {
		breach.Subject = subject(lines[breach.Line-1])
	}
	m.add(breach)
}

func subject(line []byte) string {
	return usertext.Clip(strings.Join(strings.Fields(string(line)), " "), 80)
}

var definition = regexp.MustCompile(`^(\s*)(async\s+)?def\s`)

// pythonLengths goes by indentation, since no analyser of Python counts a function's lines.
func (m *measuring) pythonLengths(file string) {
	if languages[path.Ext(file)] != python {
		return
	}
	lines := m.lines(file)
	for first, line := range lines {
		if match := definition.FindSubmatch(line); match != nil {
			m.add(Breach{Metric: FunctionLines, Path: file, Line: first + 1, Subject: subject(line), Value: float64(blockLength(lines[first:], len(match[1])))})
		}
	}
}

func blockLength(lines [][]byte, indent int) int {
	length := 1
	for i, line := range lines[1:] {
		text := bytes.TrimLeft(line, " \t")
		switch {
		case len(bytes.TrimSpace(text)) == 0 || text[0] == '#':
		case len(line)-len(text) > indent || text[0] == ')':
			length = i + 2
		default:
			return length
		}
	}
	return length
}

// OnHost is the Runner for a person's own work tree.
func OnHost(ctx context.Context, files map[string][]byte, argv []string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "proofmill-health-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return nil, err
		}
	}
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = dir
	output, err := cmd.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); exited || errors.Is(err, exec.ErrNotFound) {
		err = ctx.Err()
	}
	return output, err
}
