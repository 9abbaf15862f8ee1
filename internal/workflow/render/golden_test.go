package render

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/template"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/txtar"

	"proofmill/templates"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// goldenFiles maps each file of testdata to what writes its texts.
var goldenFiles = map[string]func(*sheet){
	"plans.golden":     plans,
	"pulls.golden":     pulls,
	"checkruns.golden": checkRuns,
	"checks.golden":    checks,
	"commits.golden":   commits,
	"statuses.golden":  statuses,
	"stops.golden":     stops,
	"overruled.golden": overruled,
	"replies.golden":   replies,
	"reports.golden":   reports,
	"handoffs.golden":  handoffs,
	"terminal.golden":  terminal,
	"prompts.golden":   rolePrompts,
	"notes.golden":     notes,
}

func TestGolden(t *testing.T) {
	for name, write := range goldenFiles {
		t.Run(name, func(t *testing.T) {
			s := &sheet{T: t}
			write(s)
			got := txtar.Format(&s.archive)
			file := filepath.Join("testdata", name)
			if *update {
				must(t, os.WriteFile(file, got, 0o644))
			}
			want, err := os.ReadFile(file)
			must(t, err)
			if changes := diff.Diff(file, want, "now", got); changes != nil {
				t.Errorf("the wording changed; if that is meant, run this test with -update:\n%s", changes)
			}
		})
	}
}

func TestEveryGoldenFileIsCompared(t *testing.T) {
	found, err := fs.Glob(os.DirFS("testdata"), "*.golden")
	must(t, err)
	if want := slices.Sorted(maps.Keys(goldenFiles)); !slices.Equal(found, want) {
		t.Errorf("testdata holds %q, want %q", found, want)
	}
}

func TestEveryTemplateHasAGoldenCase(t *testing.T) {
	unreached := map[string]bool{}
	watch(t, &comments, "comments/*.tmpl", unreached)
	watch(t, &prompts, "prompts/*.tmpl", unreached)
	s := &sheet{T: t}
	for _, write := range goldenFiles {
		write(s)
	}
	for _, name := range slices.Sorted(maps.Keys(unreached)) {
		t.Errorf("no golden case reaches %s", name)
	}

	all := string(txtar.Format(&s.archive))
	methods, err := fs.Glob(templates.Files, "prompts/*.md")
	must(t, err)
	for _, file := range methods {
		method, err := templates.Files.ReadFile(file)
		must(t, err)
		if !strings.Contains(all, strings.TrimSpace(string(method))) {
			t.Errorf("no golden case shows %s", file)
		}
	}
}

// watch lists a set's templates, and has each strike itself off when it runs.
// A template that is only called in a branch that no case takes thus stays listed.
func watch(t *testing.T, load *func() (*template.Template, error), pattern string, unreached map[string]bool) {
	set, err := parseOnce(pattern)()
	must(t, err)
	hooks := template.FuncMap{"reach": func(name string) string {
		delete(unreached, name)
		return ""
	}}
	set.Funcs(hooks)
	for _, defined := range set.Templates() {
		if path.Ext(defined.Name()) == ".tmpl" { // a file, which only holds definitions
			continue
		}
		name := path.Join(path.Dir(pattern), defined.Name())
		unreached[name] = true
		call, err := template.New("").Funcs(hooks).Parse(fmt.Sprintf("{{reach %q}}", name))
		must(t, err)
		defined.Root.Nodes = slices.Concat(call.Root.Nodes, defined.Root.Nodes)
	}
	original := *load
	t.Cleanup(func() { *load = original })
	*load = func() (*template.Template, error) { return set, nil }
}

// sheet collects the texts of one golden file.
type sheet struct {
	*testing.T
	archive txtar.Archive
}

func (s *sheet) add(title, text string, err error) {
	s.Helper()
	if err != nil {
		s.Fatalf("%s: %v", title, err)
	}
	// The space that defuses a mention has no width, so a reader of the file could not see it.
	text = strings.ReplaceAll(text, "\u200b", "␣")
	s.archive.Files = append(s.archive.Files, txtar.File{Name: title, Data: []byte(text + "\n\n")})
}

func (s *sheet) render(title, name string, view View) {
	s.Helper()
	text, err := view.Render(name)
	s.add(title, text, err)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
