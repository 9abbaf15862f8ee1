//go:build bench

package bench_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"

	"proofmill/internal/git"
	"proofmill/internal/record/run"
	"proofmill/internal/sandbox/hostfs"
	"proofmill/internal/store"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

// desk is a local repository with a scripted agent that answers at once.
type desk struct {
	b     *testing.B
	dir   string
	agent *harness.Agent
	runs  int
}

func newDesk(b *testing.B, extra standin.Files) *desk {
	d := &desk{b: b, dir: harness.Dir(b), agent: harness.NewAgent(b)}
	b.Cleanup(func() { _ = hostfs.RemoveTree(d.dir) })
	files := harness.Project()
	maps.Copy(files, extra)
	must(b, files.Write(d.repo()))
	must(b, standin.Files{"config.yml": d.agent.Config("bubblewrap"), "brief.md": "# Greet the world\n"}.Write(d.dir))
	d.git("init", "-q", "-b", "main")
	d.commit()
	harness.Binary(b)
	return d
}

func (d *desk) repo() string { return filepath.Join(d.dir, "repo") }

func (d *desk) data() string { return filepath.Join(d.dir, fmt.Sprint("data", d.runs)) }

func (d *desk) git(args ...string) string {
	out, err := standin.Git{Dir: d.repo(), As: "bench"}.Run(args...)
	must(d.b, err)
	return out
}

func (d *desk) commit() {
	d.git("add", "-A")
	d.git("-c", "gc.auto=0", "commit", "-q", "-m", "Work")
}

type cost struct{ wall, cpu, peak float64 }

func (d *desk) measure(cmd *exec.Cmd) (cost, []byte) {
	// The kernel starts a child's peak at its parent's, so ours is brought down first.
	debug.FreeOSMemory()
	must(d.b, os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
	var out []byte
	wall := seconds(func() { out, _ = cmd.Output() }) // callers look at what it printed
	state := cmd.ProcessState
	return cost{wall, (state.UserTime() + state.SystemTime()).Seconds(), float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024}, out
}

func (d *desk) product(want run.State, args ...string) (cost, run.Run) {
	cmd := exec.Command(harness.Binary(d.b), append(args, "--json", "--config", "../config.yml", "--data", d.data())...)
	cmd.Dir = d.repo()
	spent, out := d.measure(cmd)
	var outcome struct{ Run, State string }
	if err := json.Unmarshal(out, &outcome); err != nil || outcome.State != string(want) {
		d.b.Fatalf("%v\n%s", err, out)
	}
	db, err := store.Open(d.b.Context(), "", d.data())
	must(d.b, err)
	defer db.Close()
	r, err := db.Run(d.b.Context(), outcome.Run)
	must(d.b, err)
	return spent, r
}

// cold runs the brief with nothing cached.
func (d *desk) cold() cost {
	d.runs++
	spent, _ := d.product(run.Accepted, "run", "../brief.md", "--approve")
	return spent
}

func (d *desk) sh(script string) *exec.Cmd {
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir = d.repo()
	return cmd
}

func (d *desk) shell(script string) cost {
	spent, _ := d.measure(d.sh(script))
	return spent
}

func stepAt(r run.Run, node string) run.Step {
	return r.Steps[slices.IndexFunc(r.Steps, func(s run.Step) bool { return s.Node == node })]
}

func overhead(b *testing.B, t *table) {
	d := newDesk(b, nil)
	// A run calls the suite three times and the agent four.
	own := median(5, func() float64 {
		return d.shell("for i in 1 2 3; do sh run-tests; done; for i in 1 2 3 4; do sh -c 'cat </dev/null; cat </dev/null'; done").cpu
	})
	cpu, peak := median(7, func() float64 { return d.cold().cpu })-own, d.cold().peak
	t.add("A trivial run: CPU on top of the tests' and agents' own", fmt.Sprintf("%.2f s", cpu), "≤ 0.5 s", cpu <= 0.5)
	t.add("The same: peak memory of its largest process", fmt.Sprintf("%.0f MiB", peak), "≤ 60 MiB", peak <= 60)
}

func checkouts(b *testing.B, t *table) {
	d := newDesk(b, manyFiles())
	d.git("repack", "-adq")
	head := d.git("rev-parse", "HEAD")
	repo, err := git.NewRepo(filepath.Join(d.dir, "own"), filepath.Join(d.repo(), ".git", "objects"))
	must(b, err)
	repo.Mirrored(head)
	var ours, theirs []float64
	for i := range 5 {
		dir := filepath.Join(d.dir, fmt.Sprint("checkout", i))
		must(b, os.Mkdir(dir, 0o755))
		syscall.Sync()
		ours = append(ours, seconds(func() { _, err = repo.Checkout(b.Context(), head, dir) }))
		must(b, err)
		syscall.Sync()
		theirs = append(theirs, seconds(func() { d.git("worktree", "add", "-q", "--detach", dir+"-git") }))
	}
	t.atMost("A checkout of 20,000 files, beside `git worktree add`", pair{slices.Min(ours), slices.Min(theirs), "s"}, 1.2)
}

func tenfold(b *testing.B, t *table) {
	const suite = `awk 'BEGIN { print "<testsuite>"; for (i = 0; i < %d; i++) print "<testcase name=\"t" i "\"/>"; print "</testsuite>" }' >many.xml` + "\n"
	ofSize := map[string]func(times int) *desk{
		"tests in a suite (2,000 to 20,000)": func(times int) *desk {
			return newDesk(b, standin.Files{
				"run-tests": fmt.Sprintf(suite, 2000*times) + harness.Project()["run-tests"], ".gitignore": "*.xml\n",
				".proofmill/config.yml": "test: {run: sh run-tests, junit: \"*.xml\", files: [\"tests/**\"]}\n",
			})
		},
		"files in a diff (200 to 2,000)": func(times int) *desk {
			d := newDesk(b, standin.Files{".proofmill/config.yml": harness.Project()[".proofmill/config.yml"] + "necessity: {budget: 1ms}\n"})
			d.agent.Play("planner", "", strings.Replace(harness.Plan, "src/greeting", "src/**", 1))
			d.agent.Play("builder", fmt.Sprintf("%s; for i in $(seq %d); do echo $i >src/f$i; done", harness.Build, 200*times), harness.Built)
			return d
		},
		"log size (5 MB to 50 MB)": func(times int) *desk {
			return newDesk(b, standin.Files{"run-tests": fmt.Sprintf("yes a line of the log | head -c %d\n", 5_000_000*times) + harness.Project()["run-tests"]})
		},
	}
	for _, name := range slices.Sorted(maps.Keys(ofSize)) {
		usual, large := ofSize[name](1).cold(), ofSize[name](10).cold()
		t.atMost("Ten times the "+name+": a run's time", pair{large.wall, usual.wall, "s"}, 10)
		if strings.HasPrefix(name, "log") {
			t.atMost("The same: peak memory", pair{large.peak, usual.peak, "MiB"}, 1.2)
		}
	}
}
