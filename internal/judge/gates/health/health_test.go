package health_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge/gates/health"
)

type files = map[string][]byte

func noAnalysers(context.Context, files, []string) ([]byte, error) { return nil, nil }

func worse(t *testing.T, cfg config.Health, before, after files) (found []string) {
	t.Helper()
	report, err := health.Compare(t.Context(), cfg, health.Change{Before: before, After: after}, noAnalysers)
	if err != nil {
		t.Fatal(err)
	}
	for _, breach := range report.Breaches {
		found = append(found, fmt.Sprintf("%s %s", breach.Metric, breach.Path))
	}
	return found
}

func goFunction(name, parameters string) []byte {
	return fmt.Appendf(nil, "package p\nfunc %s(%s int) {}\n", name, parameters)
}

func statements(count int, name string) (text string) {
	for i := range count {
		text += fmt.Sprintf("    %s%d = %d\n", name, i, i)
	}
	return text
}

func TestOnlyWhatAChangeMakesWorseCounts(t *testing.T) {
	wide := goFunction("f", "a, b, c, d")
	nested := []byte("package p\nfunc f(a bool) {\n" + strings.Repeat("if a {\n", 6) + strings.Repeat("}\n", 7))
	chained := []byte("package p\nfunc f(a bool) {\n" + strings.Repeat("if a {\n} else ", 6) + "{}\n}\n")
	block := []byte(statements(10, "x"))
	for _, tc := range []struct {
		name          string
		config        config.Health
		before, after files
		want          []string
	}{
		{name: "a new breach", after: files{"a.go": wide}, want: []string{"parameters a.go"}},
		{name: "an old one, in a file that changed", before: files{"a.go": wide}, after: files{"a.go": append([]byte("// p\n"), wide...)}},
		{name: "an old one that grew", before: files{"a.go": wide}, after: files{"a.go": goFunction("f", "a, b, c, d, e")}, want: []string{"parameters a.go"}},
		{name: "a renamed file", before: files{"a.go": wide}, after: files{"b.go": wide}},
		{name: "a renamed function", before: files{"a.go": wide}, after: files{"a.go": goFunction("g", "a, b, c, d")}},
		{name: "a copy beside the old one", before: files{"a.go": wide}, after: files{"a.go": wide, "b.go": wide}, want: []string{"parameters b.go"}},
		{name: "a raised limit", config: config.Health{Parameters: 4}, after: files{"a.go": wide}},
		{name: "a measure switched off", config: config.Health{Parameters: config.Off}, after: files{"a.go": wide}},
		{name: "nesting", after: files{"a.go": nested}, want: []string{"cognitive a.go", "depth a.go"}},
		{name: "else-if is not nesting", after: files{"a.go": chained}},
		{name: "a long Python function", after: files{"a.py": []byte("def f():\n" + statements(50, "x") + "\ndef g():\n    pass\n")}, want: []string{"function_lines a.py"}},
		{name: "a long file", after: files{"a.js": []byte(statements(301, "x"))}, want: []string{"file_lines a.js"}},
		{name: "pasted lines", before: files{"a.js": block}, after: files{"a.js": block, "b.js": block}, want: []string{"duplication b.js"}},
		{
			name:   "a cycle of scripts",
			before: files{"a.ts": []byte("import {b} from './lib/b.js'"), "lib/b.ts": []byte("import type {A} from '../a'")},
			after:  files{"a.ts": []byte("import {b} from './lib/b.js'"), "lib/b.ts": []byte("const a = require('../a')")},
			want:   []string{"cycles a.ts", "cycles lib/b.ts"},
		},
		{
			name:  "a cycle in Python",
			after: files{"p/a.py": []byte("from . import b\nimport os"), "p/b.py": []byte("from p.a import x"), "p/c.py": []byte("import p.a")},
			want:  []string{"cycles p/a.py", "cycles p/b.py"},
		},
		{
			name:   "a dependency rule",
			config: config.Health{Rules: []config.ImportRule{{From: "core/**", Deny: []string{"ui"}}}},
			after:  files{"go.mod": []byte("module m"), "core/a.go": []byte("package core\nimport \"m/ui/form\""), "cli/a.go": []byte("package cli\nimport \"m/ui\"")},
			want:   []string{"rules core/a.go"},
		},
	} {
		if got := worse(t, tc.config, tc.before, tc.after); !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}

func TestAMissingAnalyserIsNamed(t *testing.T) {
	report, err := health.Measure(t.Context(), config.Health{Cognitive: config.Off}, health.Source{Files: files{"a.py": nil}}, noAnalysers)
	if got := strings.Join(report.Unmeasured, "\n"); err != nil || !strings.Contains(got, "needs ruff") || strings.Contains(got, "flake8") {
		t.Errorf("unmeasured: %q, %v", got, err)
	}
}
