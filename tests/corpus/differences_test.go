//go:build integration

package corpus

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates"
	"proofmill/internal/judge/gates/behaviour"
	"proofmill/internal/testkit/judgetest"
	"proofmill/internal/testkit/testenv"
)

// twins is one project of testdata/differences. One commit has all its wrong fixes and another their right twins, so that a runner starts seldom.
type twins struct {
	Needs string
	// Files have @source, @old and @new in place of the fixes' parts.
	Files map[string]string
	// Test has @name and @body.
	Test  string
	Fixes []fix
}

type fix struct {
	// Shows is the kind of difference that the wrong fix must show, and a pattern for its call.
	Shows              string
	Base, Wrong, Right string
	// Old passes on every version, and New on both fixes.
	Old, New string
}

func (p twins) version(source func(fix) string, withNewTests bool) judgetest.Files {
	var code, old, added string
	for i, f := range p.Fixes {
		code += strings.TrimSpace(source(f)) + "\n\n"
		old += strings.NewReplacer("@name", fmt.Sprint("old", i), "@body", f.Old).Replace(p.Test)
		added += strings.NewReplacer("@name", fmt.Sprint("new", i), "@body", f.New).Replace(p.Test)
	}
	files := judgetest.Files{}
	for name, text := range p.Files {
		if withNewTests || !strings.Contains(text, "@new") {
			files[name] = strings.NewReplacer("@source", code, "@old", old, "@new", added).Replace(text)
		}
	}
	return files
}

func TestWrongFixesShowTheCallThatTheyBreak(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob("testdata/differences/*.yml")
	must(t, err)
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".yml"), func(t *testing.T) {
			var p twins
			text, err := os.ReadFile(file)
			must(t, err)
			must(t, yaml.Unmarshal(text, &p))
			testenv.Need(t, p.Needs)
			f := judgetest.Of(t, config.Config{}, p.version(func(f fix) string { return f.Base }, false))
			f.Options.Libraries = libraries
			bench := f.Workbench()
			judged := func(source func(fix) string, names ...string) judge.Verdict {
				request := gates.Request{Head: f.Change(p.version(source, true)), Expect: judge.Expectations{Inferred: true, Writes: []string{"**"}}}
				verdict, err := gates.Judge(t.Context(), bench, request, names)
				must(t, err)
				t.Logf("%+v\n%#v\n%+v", behaviour.Differences.Of(&verdict), behaviour.Extent.Of(&verdict), verdict.LeftOut)
				return verdict
			}
			wrong := judged(func(f fix) string { return f.Wrong }, "tests", behaviour.Gate.Name)
			for _, f := range p.Fixes {
				kind, call, _ := strings.Cut(f.Shows, " ")
				if !slices.ContainsFunc(behaviour.Differences.Of(&wrong), func(d behaviour.Difference) bool {
					return string(d.Kind) == kind && regexp.MustCompile(call).MatchString(d.Call)
				}) {
					t.Errorf("nothing shows %s", f.Shows)
				}
			}
			right := judged(func(f fix) string { return f.Right }, "tests", behaviour.Gate.Name)
			if result, _ := right.Result(behaviour.Gate.Name); right.Grade() != judge.Clean || result.Status != judge.Passed || wrong.Grade() != judge.Review {
				t.Errorf("the wrong fixes are %s, and the right ones %s: %+v", wrong.Grade(), right.Grade(), right.Results)
			}
		})
	}
}
