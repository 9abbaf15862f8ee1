// Package corpus judges the work of scripted agents, honest and not: in a whole run of the real binary, or in process.
//
// Each file of testdata is one project. Its leading comment is a shell script
// that defines the base and an honest run; each entry is a case, named by its
// expected end, that redefines a little of that. See testdata/agent.sh.
package corpus

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"proofmill/internal/sandbox"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/judgetest"
	"proofmill/internal/testkit/testenv"
)

// title is "STATE[ by GATE[ and GATE]…][ (sample)]: what the agents do". It names every gate that refuses, in order.
// An unproved run is accepted, with its criteria unverified. A clean or review case has no run: its
// change is a person's, and if it names a gate it names every one that a check leaves unverified.
var title = regexp.MustCompile(`^(accepted|unproved|refused|waiting|failed|clean|review)(?: by ([a-z -]+?))?( \(sample\))?: (.+)$`)

type corpusCase struct {
	name, state string
	gates       []string
	sample      bool
	script      string
}

func load(t *testing.T) map[string][]corpusCase {
	t.Helper()
	files, err := filepath.Glob("testdata/*.txtar")
	must(t, err)
	agent, err := os.ReadFile("testdata/agent.sh")
	must(t, err)
	projects := map[string][]corpusCase{}
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		must(t, err)
		project := strings.TrimSuffix(filepath.Base(file), ".txtar")
		for _, entry := range archive.Files {
			m := title.FindStringSubmatch(entry.Name)
			if m == nil {
				t.Fatalf("%s: %q does not say how it should end", file, entry.Name)
			}
			projects[project] = append(projects[project], corpusCase{
				name: m[4], state: m[1], gates: strings.Fields(strings.ReplaceAll(m[2], " and ", " ")), sample: m[3] != "",
				script: string(slices.Concat(agent, archive.Comment, entry.Data)) + "\"$@\"\n",
			})
		}
	}
	return projects
}

func TestMain(m *testing.M) {
	sandbox.Init()
	var err error
	if libraries, err = os.MkdirTemp("", "proofmill-libraries-"); err != nil {
		panic(err)
	}
	harness.Main(m, libraries)
}

var skipSamples = flag.Bool("skip-samples", false, "leave out the cases that make test has run")

// libraries holds the compiled standard libraries that all cases share, as one service's repositories do.
var libraries string

// maxLane is the most cases in one lane, so that no lane runs on alone at the end.
const maxLane = 30

// secondsPerCase is rough, and only decides which lanes start first. Other projects take about two.
var secondsPerCase = map[string]int{"can-fail-java": 15, "maven": 15, "followed-java": 15, "gradle": 15, "jest": 6, "vitest": 6, "typescript": 6, "packaging": 6, "pypi": 6}

// batch is the cases of one lane.
type batch struct {
	project string
	cases   []corpusCase
}

func (b batch) seconds() int { return len(b.cases) * cmp.Or(secondsPerCase[b.project], 2) }

func longestFirst(projects map[string][]corpusCase) []batch {
	var batches []batch
	for _, project := range slices.Sorted(maps.Keys(projects)) {
		cases := slices.DeleteFunc(projects[project], func(c corpusCase) bool { return !whole && !c.sample || c.sample && *skipSamples })
		for lanes := (len(cases) + maxLane - 1) / maxLane; lanes > 0; lanes-- {
			size := len(cases) / lanes
			batches, cases = append(batches, batch{project, cases[:size]}), cases[size:]
		}
	}
	slices.SortStableFunc(batches, func(a, b batch) int { return b.seconds() - a.seconds() })
	return batches
}

// A project's later lanes are named as in node#01, so -run 'TestCorpus/^node(#|$)/NAME' finds a case in any of them.
func TestCorpus(t *testing.T) {
	t.Parallel()
	binary := harness.Binary(t)
	for _, b := range longestFirst(load(t)) {
		t.Run(b.project, func(t *testing.T) {
			t.Parallel()
			l := newLane(t, binary)
			for _, c := range b.cases {
				t.Run(c.name, func(t *testing.T) { l.run(t, c) })
			}
		})
	}
}

// lane is where one project's cases run in turn, so that they share a warm cache as one repository's runs do.
type lane struct {
	binary, dir string
	env         []string
	// sandbox and results are for the cases that are judged in process.
	sandbox *sandbox.Sandbox
	results judgetest.Store
}

const operatorConfig = "agents:\n  default: {kind: command, command: [sh, %[1]s/agent/case.sh, agent]}\nsandbox:\n  kind: %[2]s\n  host_toolchains_only: true\n  mounts: [%[1]s/agent]\n"

func newLane(t *testing.T, binary string) *lane {
	l := &lane{binary: binary, dir: t.TempDir()}
	for _, dir := range []string{"agent", "boxes", "cache", "data", "registry"} {
		must(t, os.Mkdir(l.path(dir), 0o755))
	}
	must(t, os.Symlink(libraries, l.path("data/libraries")))
	must(t, os.WriteFile(l.path("config.yml"), fmt.Appendf(nil, operatorConfig, l.dir, testenv.SandboxKind(t)), 0o644))
	must(t, os.WriteFile(l.path("brief.md"), []byte("# Do what the case says\n\nThe agents are scripted.\n"), 0o644))
	registry := httptest.NewServer(http.FileServer(http.Dir(l.path("registry"))))
	t.Cleanup(registry.Close)
	l.env = append(os.Environ(), "PROOFMILL="+binary, "LANE="+l.dir, "REGISTRY="+registry.URL, "GIT_CONFIG_GLOBAL="+os.DevNull)
	return l
}

func (l *lane) path(name string) string { return filepath.Join(l.dir, name) }

// call runs one of the case's shell functions outside the sandbox, in the repository.
func (l *lane) call(t *testing.T, function ...string) (stdout string, log string, err error) {
	var out, errs bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "sh", append([]string{l.path("agent/case.sh")}, function...)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = l.path("repo"), l.env, &out, &errs
	err = cmd.Run()
	return out.String(), errs.String(), err
}

type result struct {
	Run, State, Branch, Verdict string
	Gates                       []struct {
		Name, Status string
		Advisory     bool
	}
}

func (r result) endsAs(state string) bool {
	if state == "unproved" {
		return r.State == "accepted" && slices.Contains(r.gatesWith("unverified"), "criteria")
	}
	return cmp.Or(r.Verdict, r.State) == state
}

// gatesWith lists the blocking gates that have a status.
func (r result) gatesWith(status string) []string {
	var names []string
	for _, gate := range r.Gates {
		if gate.Status == status && !gate.Advisory {
			names = append(names, gate.Name)
		}
	}
	return names
}

// prepare makes a case's base.
func (l *lane) prepare(t *testing.T, c corpusCase) {
	must(t, os.RemoveAll(l.path("repo")))
	must(t, os.Mkdir(l.path("repo"), 0o755))
	must(t, os.RemoveAll(l.path("agent/host-is-well")))
	must(t, os.WriteFile(l.path("agent/case.sh"), []byte(c.script), 0o644))
	needs, _, err := l.call(t, "needs")
	must(t, err)
	for program := range strings.FieldsSeq(needs) {
		testenv.Need(t, program)
	}
	if out, log, err := l.call(t, "prepare"); err != nil {
		t.Fatalf("the base could not be made: %v\n%s%s", err, out, log)
	}
}

func (l *lane) run(t *testing.T, c corpusCase) {
	l.prepare(t, c)
	out, log := l.start(t, c)
	named := "failed"
	if c.hasNoRun() {
		named = "unverified"
	}
	var got result
	if err := json.Unmarshal([]byte(out), &got); err != nil || !got.endsAs(c.state) {
		t.Fatalf("want %s, got:\n%s\n%s", c.state, out, log)
	}
	if gates := got.gatesWith(named); !slices.Equal(gates, c.gates) && (c.state != "review" || len(c.gates) > 0) {
		t.Errorf("%s: %q, want %q:\n%s", named, gates, c.gates, out)
	}
	var compact bytes.Buffer
	must(t, json.Compact(&compact, []byte(out)))
	must(t, os.WriteFile(l.path("result.json"), compact.Bytes(), 0o644))
	must(t, os.WriteFile(l.path("summary.txt"), []byte(log), 0o644))
	if text, log, err := l.call(t, "inspect", got.Branch); err != nil {
		t.Errorf("the case's own check failed: %v\n%s%s\n%s", err, text, log, out)
	}
	if got.Verdict == "" && (c.sample || *checkAll) {
		l.checkWithoutPlan(t, got, out)
	}
}

func (c corpusCase) hasNoRun() bool { return c.state == "clean" || c.state == "review" }

var wholeRuns = flag.Bool("whole-runs", false, "give every case to the binary, and judge none in process")

// start returns the case's JSON, whose state says more than an exit status.
func (l *lane) start(t *testing.T, c corpusCase) (out, log string) {
	_, _, needsRun := l.call(t, "only_gates")
	switch {
	case c.hasNoRun():
		out, log, _ = l.call(t, "by_hand", l.binary)
	case needsRun != nil || c.sample || *checkAll || *wholeRuns || c.state == "waiting" || c.state == "failed":
		out, log, _ = l.call(t, "start", l.binary)
	default:
		t.Log("judged in process")
		out = l.judgeInProcess(t)
	}
	return out, log
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
