//go:build bench

package bench_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"proofmill/forge"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/testkit/githubsim"
	"proofmill/internal/testkit/harness"
)

// world is the simulator, a scripted agent, and the config of a service for them.
type world struct {
	b      *testing.B
	github *githubsim.Sim
	agent  *harness.Agent
	config string
}

func newWorld(b *testing.B, settings string) *world {
	dir := harness.Dir(b)
	github, err := githubsim.Start(filepath.Join(dir, "github"))
	must(b, err)
	b.Cleanup(func() { _ = github.Close() })
	forges, err := github.Config(dir)
	must(b, err)
	agent := harness.NewAgent(b)
	return &world{b, github, agent, forges + agent.Config("bubblewrap") + settings}
}

func (w *world) repo(name string) *githubsim.Repo {
	repo, err := w.github.CreateRepo(name, "main", harness.Project())
	must(w.b, err)
	return repo
}

func (w *world) serve(service *harness.Service) *harness.Service {
	service.Start()
	w.github.DeliverTo(service.URL + "/webhook/github")
	return service
}

func (w *world) awaitComment(repo *githubsim.Repo, number int, text string) {
	for deadline := time.Now().Add(5 * time.Minute); !slices.ContainsFunc(repo.Comments(number), func(c forge.Comment) bool { return strings.Contains(c.Body, text) }); {
		time.Sleep(10 * time.Millisecond)
		if time.Now().After(deadline) {
			w.b.Fatalf("no comment says %q", text)
		}
	}
}

// journey takes one issue from its label to its pull request.
func (w *world) journey(repo *githubsim.Repo) {
	number := repo.OpenIssue("bench", "Greet the world", "", forge.Label)
	w.awaitComment(repo, number, "Waiting for approval")
	repo.Comment("bench", number, "/approve")
	w.awaitComment(repo, number, "Opened")
}

func workers(b *testing.B, t *table) {
	perMinute := func(count int) float64 {
		w := newWorld(b, fmt.Sprintf("runs: {per_worker: %d, per_repository: %[1]d}\n", count))
		w.agent.Play("scout", "sleep 3", `{"summary": "Waited."}`)
		repo := w.repo("bench/waits")
		defer w.serve(harness.NewService(b, w.config)).Kill()
		const each = 3
		return 60 * each * float64(count) / seconds(func() {
			for range each * count {
				defer w.awaitComment(repo, repo.OpenIssue("bench", "Wait", "", "proofmill:hello"), "Waited.")
			}
		})
	}
	one := perMinute(1)
	for _, count := range []int{2, 4} {
		t.atLeast(fmt.Sprintf("Runs with %d workers and an agent that waits, beside %[1]d times one worker's", count), pair{perMinute(count), float64(count) * one, "a minute"}, 0.9)
	}
}

func storedRuns(b *testing.B, t *table) {
	beside := func(count int) (took, peak float64) {
		w := newWorld(b, "")
		service := harness.NewService(b, w.config)
		repo := w.repo("bench/busy")
		w.serve(service)
		w.journey(repo)
		service.Stop()
		multiply(b, service, repo, count)
		defer w.serve(service).Kill()
		took = median(3, func() float64 { return seconds(func() { w.journey(repo) }) })
		_, peak = usage(b, service.Pid())
		return took, peak
	}
	usualTime, usualPeak := beside(1000)
	largeTime, largePeak := beside(10000)
	t.atMost("Ten times the stored runs, half of them waiting plans (1,000 to 10,000): a run's time", pair{largeTime, usualTime, "s"}, 1.5)
	t.atMost("The same: peak memory", pair{largePeak, usualPeak, "MiB"}, 1.2)
}

// multiply stores copies of the repository's first run.
func multiply(b *testing.B, service *harness.Service, repo *githubsim.Repo, count int) {
	args := service.Command().Args
	db, err := store.Open(b.Context(), "", args[len(args)-1])
	must(b, err)
	defer db.Close()
	r, err := db.RunAt(b.Context(), run.RepoKey("github", repo.Repo()), 1)
	must(b, err)
	for i := range count {
		r.ID, r.Issue, r.Pull, r.State, r.Waiting, r.Due = fmt.Sprint("copy", i), 1000+i, nil, run.Accepted, "", time.Time{}
		if i%2 == 0 {
			r.State, r.Waiting, r.Due = run.Waiting, run.ForApproval, time.Now().Add(24*time.Hour)
		}
		_, err := db.Create(b.Context(), r, store.Change{Decide: func(r run.Run) (run.Run, store.Effects, error) { return r, store.Effects{}, nil }})
		must(b, err)
	}
}

func forgeCalls(b *testing.B, t *table) {
	w := newWorld(b, "")
	repo := w.repo("bench/counted")
	service := w.serve(harness.NewService(b, w.config))
	harness.Until(b, "the label exists", func() bool { return len(repo.Labels()) > 0 })
	before := w.github.Calls()
	w.journey(repo)
	after := w.github.Calls()
	checks := len(repo.Checks(repo.Pulls()[0].Head))
	writes := len(after.Writes) - len(before.Writes) - checks
	t.add("Forge calls of one run", fmt.Sprintf("%d that create content, %d checks, %d reads", writes, checks, after.Reads-before.Reads), "≤ 8, and one a check", writes <= 8)
	service.Stop()

	// An hour is six passes at the default interval; these come faster. Each begins with one call as the App.
	defer w.serve(harness.NewService(b, w.config+"reconcile: 1s\n")).Kill()
	repo.Close("bench", 1)
	sixPasses := func() githubsim.Calls {
		last := w.github.Calls().AsApp + 6
		harness.Until(b, "six passes are made", func() bool { return w.github.Calls().AsApp >= last })
		time.Sleep(time.Second / 2)
		return w.github.Calls()
	}
	sixPasses()          // in which the run's last changes are seen
	before = sixPasses() // in which they leave the seconds that each pass reads again
	after = sixPasses()
	counted := after.Reads - before.Reads + len(after.Writes) - len(before.Writes)
	t.rows = append(t.rows, fmt.Sprintf("| Forge calls of an idle hour, for one repository | %d that cost quota, %d answered 304, %d as the App | | |",
		counted, after.NotModified-before.NotModified, after.AsApp-before.AsApp))
}
