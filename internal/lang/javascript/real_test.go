//go:build integration

package javascript

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"proofmill/internal/environment"
	"proofmill/internal/lang"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/testkit/testenv"
)

// checkout is testdata/runners.txtar on disk, with its packages.
type checkout struct {
	root string
	tree *lang.Tree
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func install(t *testing.T) checkout {
	testenv.Need(t, "npm")
	archive, err := txtar.ParseFile("testdata/runners.txtar")
	must(t, err)
	c := checkout{root: t.TempDir(), tree: &lang.Tree{Content: map[string][]byte{}, OnPath: environment.HasProgram}}
	must(t, txtar.Write(archive, c.root))
	for _, file := range archive.Files {
		c.tree.Files, c.tree.Content[file.Name] = append(c.tree.Files, file.Name), file.Data
	}
	npm := exec.CommandContext(t.Context(), "npm", "install", "--prefer-offline", "--no-audit", "--no-fund")
	npm.Dir = c.root
	if output, err := npm.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return c
}

func (c checkout) run(t *testing.T, dir string, selection testcmd.Selection) testresult.Report {
	t.Helper()
	scratch := t.TempDir()
	from := func(folder string) func(string) ([]byte, error) {
		return func(name string) ([]byte, error) { return os.ReadFile(filepath.Join(folder, name)) }
	}
	site := testcmd.Site{Root: c.root, Scratch: scratch, Files: c.tree.Files, Read: from(c.root), ReadScratch: from(scratch)}
	job, _ := Language{}.unit(c.tree, dir, ".").Prepare(selection, site)
	for name, content := range job.Inputs {
		must(t, os.WriteFile(filepath.Join(scratch, name), content, 0o644))
	}
	sh := exec.CommandContext(t.Context(), "sh", "-c", job.Script)
	sh.Dir = c.root
	output, _ := sh.CombinedOutput() // the exit status is the job's to judge
	for line := range bytes.Lines(output) {
		job.Watch(line)
	}
	t.Logf("%s\n%s", job.Script, output)
	if running := job.Running(); len(running) > 0 {
		t.Errorf("%q never ended", running)
	}
	return job.Read(sh.ProcessState.ExitCode())
}

func wantEachOutcome(t *testing.T, report testresult.Report, file string) {
	t.Helper()
	index := testresult.NewIndex(report.Tests)
	for name, want := range map[string]testresult.Test{
		"passes": {Status: testresult.Passed}, "skipped": {Status: testresult.Skipped},
		"fails": {Status: testresult.Failed, Cause: testresult.Assertion}, "throws": {Status: testresult.Failed, Cause: "TypeError"},
	} {
		if got := index.Find(name); len(got) != 1 || got[0].Status != want.Status || got[0].Cause != want.Cause || got[0].File != file {
			t.Errorf("%s: %+v", name, got)
		}
	}
	if len(report.Failures()) != 2 || report.Count(testresult.Passed) != 2 || report.Incomplete+report.Unseen != "" {
		t.Errorf("%+v", report)
	}
}

func TestEachRunnerIsReadTestByTest(t *testing.T) {
	c := install(t)
	for _, dir := range []string{"mocha", "jasmine", "tape", "ava", "tap"} {
		t.Run(dir, func(t *testing.T) {
			a, b := dir+"/test/a.js", dir+"/test/b.js"
			wantEachOutcome(t, c.run(t, dir, testcmd.Everything()), a)

			must(t, os.WriteFile(filepath.Join(c.root, a), append([]byte("require('./gone');\n"), c.tree.Content[a]...), 0o644))
			if got := c.run(t, dir, testcmd.Selection{Files: []string{b}, Names: []string{"other"}}); !got.Clean() || got.Count(testresult.Passed) != 1 {
				t.Errorf("one file: %+v", got)
			}
			got := c.run(t, dir, testcmd.Selection{Files: []string{a}})
			if len(got.Tests) != 1 || got.Tests[0].Kind != testresult.Broken || got.Tests[0].File != a || got.Incomplete != "" {
				t.Errorf("a file that does not load: %+v", got)
			}
		})
	}
}

func TestAnErrorWithNoMessageIsExplainedByItsParts(t *testing.T) {
	const script = `console.log(require('./reporting.cjs').explain(new AggregateError([new Error('connect ECONNREFUSED')])))`
	out, err := exec.CommandContext(t.Context(), "node", "-e", script).Output()
	must(t, err)
	if !strings.HasPrefix(string(out), "AggregateError: Error: connect ECONNREFUSED") {
		t.Errorf("got %s", out)
	}
}
