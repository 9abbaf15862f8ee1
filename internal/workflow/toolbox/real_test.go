//go:build integration

package toolbox

import (
	"flag"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"proofmill/internal/config"
	"proofmill/internal/testkit/judgetest"
	"proofmill/internal/testkit/testenv"
)

var heavy = flag.Bool("heavy", false, "also try the projects that take long with an empty cache; the corpus runs Go's and Maven's test command")

// Each project in testdata starts with lines of "fact: value": the program that it "needs", what its failing test
// "says", the "linters" that it has, a package to ask the "versions" of, and one that it "has".
func TestThePromptsCommandsWorkInEachLanguage(t *testing.T) {
	projects, _ := filepath.Glob("testdata/*.txtar")
	for _, project := range projects {
		archive, err := txtar.ParseFile(project)
		if err != nil {
			t.Fatal(err)
		}
		facts, files := map[string]string{}, judgetest.Files{}
		for line := range strings.Lines(string(archive.Comment)) {
			fact, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
			facts[fact] = value
		}
		for _, file := range archive.Files {
			files[file.Name] = string(file.Data)
		}
		if facts["heavy"] != "" && !*heavy {
			continue
		}
		t.Run(strings.TrimSuffix(filepath.Base(project), ".txtar"), func(t *testing.T) {
			testenv.Need(t, facts["needs"])
			tryCommands(open(t, judgetest.Of(t, config.Config{}, files)), facts)
		})
	}
}

func tryCommands(s shellOf, facts map[string]string) {
	t := s.t
	commands := s.TestCommands()
	if len(commands) != 1 {
		t.Fatalf("the test commands are %q", commands)
	}
	if got := s.run(commands[0]); got.ExitCode == 0 || !strings.Contains(got.Output, facts["says"]) {
		t.Errorf("%s exited with %d:\n%s", commands[0], got.ExitCode, got.Output)
	}
	if got := strings.Join(s.Pool.LinterNames(), " "); got != facts["linters"] {
		t.Errorf("the linters are %q", got)
	}
	for _, linter := range s.Pool.Linters() {
		if got := s.run(linter.Typed()); got.ExitCode != 0 {
			t.Errorf("%s exited with %d:\n%s", linter.Typed(), got.ExitCode, got.Output)
		}
	}
	if asked := facts["versions"]; asked != "" {
		if got := s.run("proofmill-versions " + asked); got.ExitCode != 0 || !strings.Contains(got.Output, facts["has"]) {
			t.Errorf("the versions of %s: %+v", asked, got)
		}
	}
	tree, err := s.ws.Snapshot(t.Context())
	s.Must(err)
	if changes, err := s.Pool.Repo.Changes(t.Context(), s.Pool.Base, tree); err != nil || len(changes) > 0 {
		t.Errorf("the commands left %v, error %v", changes, err)
	}
}

func TestAScreenshotStartsTheAppAndEndsIt(t *testing.T) {
	testenv.Need(t, "chromium")
	cfg := config.Config{Browser: config.Browser{Start: "python3 -m http.server 8123 --bind 127.0.0.1; :", URL: "http://127.0.0.1:8123"}}
	s := open(t, judgetest.Of(t, cfg, judgetest.Files{"page.html": "<script>console.error('out of tea')</script>"}))
	got := s.run(`proofmill-screenshot /page.html $TMPDIR/a.png && head -c 4 $TMPDIR/a.png && sleep 0.2 && ! bash -c ': </dev/tcp/127.0.0.1/8123'`)
	if got.ExitCode != 0 || !strings.Contains(got.Output, "out of tea") || !strings.Contains(got.Output, "PNG") {
		t.Errorf("got %+v", got)
	}
}
