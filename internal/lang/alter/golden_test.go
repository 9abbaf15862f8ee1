package alter_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"proofmill/internal/lang/all"
	"proofmill/internal/lang/alter"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// Each archive of testdata holds a language's source files, and the golden file beside it all that is made of them.
func TestGolden(t *testing.T) {
	archives, err := filepath.Glob("testdata/*.txtar")
	if err != nil {
		t.Fatal(err)
	}
	covered := map[string]bool{}
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		var got report
		for _, file := range archive.Files {
			language := all.Languages.Of(file.Name)
			covered[language.Name()] = true
			got.describe(language.Dialect().Read(file.Name, string(file.Data), 0))
		}
		compare(t, strings.TrimSuffix(name, "txtar")+"golden", got.String())
	}
	for _, language := range all.Languages.Known {
		if language.Dialect() != nil && !covered[language.Name()] {
			t.Errorf("testdata has no archive for %s", language.Name())
		}
	}
}

func compare(t *testing.T, golden, got string) {
	if *update {
		if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(golden); err != nil || string(want) != got {
		t.Errorf("%s differs (%v); run the test with -update and read the diff. Got:\n%s", golden, err, got)
	}
}

type report struct{ strings.Builder }

func (r *report) line(format string, values ...any) { fmt.Fprintf(r, format+"\n", values...) }

func everyLine(int) bool { return true }

func (r *report) describe(s *alter.Source) {
	r.line("== %s", s.Path)
	if strings.Contains(strings.ToLower(s.Path), "test") {
		r.describeTests(s)
		return
	}
	for i, function := range s.Functions {
		var parameters []string
		for _, parameter := range function.Parameters {
			parameters = append(parameters, fmt.Sprintf("%s «%s»", parameter.Name, s.TextOf(parameter.Type)))
		}
		r.line("function %s(%s) «%s»", function.Name, strings.Join(parameters, ", "), s.TextOf(function.Results))
		for _, way := range s.WrongResults(i) {
			r.changedLines("  wrong results", s, way)
		}
	}
	for line := range strings.Count(s.Text, "\n") {
		for _, mutant := range s.Mutants(func(n int) bool { return n == line+1 }) {
			_, after := s.Diff(mutant)
			kind := mutant.Kind.String()
			if mutant.Cosmetic {
				kind += " (cosmetic)"
			}
			r.line("%d %s: %s", line+1, kind, after)
		}
	}
	var probes []alter.Splice
	for i := range s.Statements {
		probes = append(probes, s.Probe(i)...)
	}
	r.changedLines("probed", s, probes)
	if s.FirstEnvRead(everyLine) > 0 {
		r.changedLines("hidden", s, s.HideRunner(func(line int) bool { return line == s.FirstEnvRead(everyLine) }, alter.Hidden{Runner: true, Caller: true}))
	}
}

func (r *report) describeTests(s *alter.Source) {
	for _, expectation := range s.Test(s.From(0)).Expectations() {
		r.line("%s should be %s", s.TextOf(expectation.Actual), s.TextOf(expectation.Expected))
		if falsified, can := s.Test(s.From(0)).Falsify(expectation); can {
			r.changedLines(fmt.Sprintf("  false (certain: %v)", falsified.Certain), s, falsified.Splices)
		}
	}
	for _, example := range s.Test(s.From(0)).Examples() {
		r.line("example %s%q gives %q (an edge value: %v)", example.Callee, example.Inputs, example.Answers, example.AnswersEdge)
	}
	file, text, _ := s.Rename([]string{"TestArea", "test_area", "testArea", "area of a square"})
	r.diff("renamed to "+file, s.Text, text)
}

// changedLines leaves out the helper, and shortens Rust's probe, which holds its own.
func (r *report) changedLines(title string, s *alter.Source, splices []alter.Splice) {
	text := strings.ReplaceAll(alter.Apply(s.Text, splices), s.HelperName(), "HELPER")
	if before, after, _ := strings.Cut(s.ProbeCall, "%q"); !strings.Contains(before, "HELPER") {
		text = strings.NewReplacer(before, "probe(", after, ")").Replace(text)
	}
	r.diff(title, s.Text, text)
}

func (r *report) diff(title, before, after string) {
	for line := range strings.Lines(after) {
		if !strings.Contains("\n"+before, "\n"+line) {
			r.line("%s: %s", title, strings.TrimSpace(line))
		}
	}
}
