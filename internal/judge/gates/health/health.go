// Package health is the gate that measures how hard source code is to read and to change.
//
// Only what a change makes worse counts against it. Analysers see copies of
// the files under other names, so nothing in a repository can configure them,
// and one that is missing is named, never installed.
package health

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"proofmill/internal/config"
	"proofmill/internal/lang/all"
	"proofmill/internal/lang/measure"
)

// The metrics of files and of the whole source. Those of functions are the languages'.
const (
	FileLines   measure.Metric = "file_lines"
	Duplication measure.Metric = "duplication"
	Cycles      measure.Metric = "cycles"
	Rules       measure.Metric = "rules"
)

// MaxFileSize is the most that is read of a file. Nobody writes a larger one by hand.
const MaxFileSize = 1 << 20

// Breach is one measure over its limit.
type Breach struct {
	Metric measure.Metric `json:"metric"`
	Path   string         `json:"path,omitempty"`
	Line   int            `json:"line,omitempty"`
	// Subject is the function, the line or the import that it is about.
	Subject string  `json:"subject,omitempty"`
	Value   float64 `json:"value"`
	Limit   int     `json:"limit"`
}

// Message words the breach.
func (b Breach) Message() string {
	switch b.Metric {
	case Cycles:
		return fmt.Sprintf("Importing `%s` is part of a cycle.", b.Subject)
	case Rules:
		return fmt.Sprintf("A dependency rule forbids importing `%s` here.", b.Subject)
	case Duplication:
		return fmt.Sprintf("%.1f%% of the source's lines are duplicated, most of them in this file; the limit is %d%%.", b.Value, b.Limit)
	case FileLines:
		return fmt.Sprintf("The file has %.0f lines; the limit is %d.", b.Value, b.Limit)
	}
	return fmt.Sprintf("`%s` measures %.0f for %s; the limit is %d.", b.Subject, b.Value, b.Metric, b.Limit)
}

// limits holds the metrics that are switched on.
type limits map[measure.Metric]int

func limitsOf(cfg config.Health) limits {
	set := map[measure.Metric]config.Limit{
		measure.Cyclomatic: cmp.Or(cfg.Cyclomatic, 20), measure.Cognitive: cmp.Or(cfg.Cognitive, 15), measure.FunctionLines: cmp.Or(cfg.FunctionLines, 50),
		measure.Depth: cmp.Or(cfg.Depth, 4), measure.Parameters: cmp.Or(cfg.Parameters, 3), FileLines: cmp.Or(cfg.FileLines, 300),
		Duplication: cmp.Or(cfg.Duplication, 5), Cycles: min(cfg.Cycles, 0),
	}
	on := limits{}
	for metric, limit := range set {
		if limit != config.Off {
			on[metric] = int(limit)
		}
	}
	return on
}

// isMeasured is false of a language that has no measures of its functions.
func isMeasured(file string) bool { return all.Languages.Of(file).Measured() }

// Source is one version of a repository's source.
type Source struct {
	Files map[string][]byte
	// Only, if not nil, names the files whose functions are measured.
	Only []string
}

// Report is what Measure saw.
type Report struct {
	Breaches []Breach `json:"breaches"`
	// Unmeasured says what was left out because its analyser is missing.
	Unmeasured []string `json:"unmeasured,omitempty"`
}

// isGenerated goes by the marks that generators leave in a file's first lines.
func isGenerated(content []byte) bool {
	const headLines = 6
	lines := bytes.SplitN(content, []byte("\n"), headLines+1)
	return slices.ContainsFunc(lines[:min(len(lines), headLines)], func(line []byte) bool {
		return bytes.Contains(line, []byte("@generated")) || bytes.Contains(line, []byte("Code generated ")) && bytes.Contains(line, []byte(" DO NOT EDIT"))
	})
}

// Measure finds every breach.
func Measure(ctx context.Context, cfg config.Health, source Source, run Runner) (Report, error) {
	m := measuring{limits: limitsOf(cfg), files: source.Files, Report: Report{Breaches: []Breach{}}}
	var code, chosen []string
	for _, file := range slices.Sorted(maps.Keys(source.Files)) {
		if !isMeasured(file) || source.Only == nil && isGenerated(source.Files[file]) {
			continue
		}
		code = append(code, file)
		if source.Only == nil || slices.Contains(source.Only, file) {
			chosen = append(chosen, file)
		}
	}
	for _, file := range chosen {
		m.add(Breach{Metric: FileLines, Path: file, Value: float64(len(m.lines(file)))})
		m.functions(file)
	}
	m.duplicates(code)
	m.imports(code, cfg.Rules)
	for _, language := range all.Languages.Known {
		for _, tool := range language.Analysers() {
			if err := m.analyse(ctx, language, tool, chosen, run); err != nil {
				return Report{}, err
			}
		}
	}
	slices.SortStableFunc(m.Breaches, func(a, b Breach) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	return m.Report, nil
}

type measuring struct {
	Report
	limits limits
	files  map[string][]byte
}

func (m *measuring) functions(file string) {
	for _, function := range all.Languages.Of(file).Functions(file, string(m.files[file])) {
		for _, metric := range slices.Sorted(maps.Keys(function.Measures)) {
			m.add(Breach{Metric: metric, Path: file, Line: function.Line, Subject: subject([]byte(function.Name)), Value: float64(function.Measures[metric])})
		}
	}
}

// add keeps a measure if it is over its limit.
func (m *measuring) add(b Breach) {
	if limit, on := m.limits[b.Metric]; on && b.Value > float64(limit) {
		b.Limit = limit
		m.Breaches = append(m.Breaches, b)
	}
}

func (m *measuring) lines(file string) [][]byte {
	return slices.Collect(bytes.Lines(bytes.TrimPrefix(m.files[file], []byte("\ufeff"))))
}

// Worse returns the breaches that are new or have grown. A function or file that
// was moved or renamed is still the old breach. Files are those that remain.
func Worse(before, after []Breach, files map[string][]byte) []Breach {
	unmatched, worse := slices.Clone(before), slices.Clone(after)
	var grown []Breach
	exact := func(old, now Breach) bool {
		return old.Metric == Duplication || (old.Path == now.Path && old.Subject == now.Subject)
	}
	noWorse := func(old, now Breach) bool { return exact(old, now) && old.Value >= now.Value }
	moved := func(old, now Breach) bool {
		_, remains := files[old.Path]
		return old.Value >= now.Value && (old.Path == now.Path || !remains || (old.Subject != "" && old.Subject == now.Subject))
	}
	for _, same := range []func(old, now Breach) bool{noWorse, exact, moved} {
		worse = slices.DeleteFunc(worse, func(now Breach) bool {
			at := slices.IndexFunc(unmatched, func(old Breach) bool { return old.Metric == now.Metric && same(old, now) })
			if at < 0 {
				return false
			}
			if now.Value > unmatched[at].Value {
				grown = append(grown, now)
			}
			unmatched = slices.Delete(unmatched, at, at+1)
			return true
		})
	}
	return append(append([]Breach{}, grown...), worse...)
}
