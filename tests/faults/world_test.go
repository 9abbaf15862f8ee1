//go:build integration

// Package faults_test holds the real binary to "nothing lost, nothing twice"
// while it, its servers and the GitHub simulator fail. The agent is scripted.
package faults_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"proofmill/forge"
	"proofmill/internal/store"
	"proofmill/internal/testkit/githubsim"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

var seed = flag.Uint64("seed", 1, "the seed of the faults")

func TestMain(m *testing.M) { harness.Main(m) }

// Both people can write.
const owner, writer = "olive", "wren"

// world is a simulator, and all that a service needs to work for it.
type world struct {
	*testing.T
	sim    *githubsim.Sim
	agent  *harness.Agent
	forges string
	repos  []*githubsim.Repo
	issues []*issue
}

type issue struct {
	repo     *githubsim.Repo
	number   int
	title    string
	approved bool
}

func newWorld(t *testing.T, repositories int) *world {
	sim, err := githubsim.Start(t.TempDir())
	harness.Must(t, err)
	t.Cleanup(func() {
		if err := sim.Close(); err != nil {
			t.Error(err)
		}
	})
	w := &world{T: t, sim: sim, agent: harness.NewAgent(t)}
	w.forges, err = sim.Config(t.TempDir())
	harness.Must(t, err)
	for i := range repositories {
		files := harness.Project()
		if i%2 == 1 {
			files[".proofmill/pipelines/default.yml"] = faultsLast
		}
		repo, err := sim.CreateRepo(fmt.Sprint(owner, "/greeter-", i), "main", files)
		harness.Must(t, err)
		repo.Grant(writer, "write")
		w.repos = append(w.repos, repo)
	}
	return w
}

// faultsLast has a gate report after the pull request has opened, which then must be edited.
const faultsLast = "description: Try faults after publishing.\nextends: default\nnodes: {gates: {next: review}}\n"

// service is not yet started.
func (w *world) service(config string, args ...string) *harness.Service {
	service := harness.NewService(w.T, w.forges+w.agent.Config("none")+config)
	service.Args = args
	return service
}

// serve starts a service, and has deliveries go to it.
func (w *world) serve(service *harness.Service) *harness.Service {
	service.Start()
	w.sim.DeliverTo(service.URL + "/webhook/github")
	return service
}

// open labels an issue as it is opened, so that two deliveries tell of it.
func (w *world) open(repo int) *issue {
	i := &issue{repo: w.repos[repo], title: fmt.Sprintf("Greeting no. %04d", len(w.issues))}
	i.number = i.repo.OpenIssue(writer, i.title, "It should greet the world.", forge.Label)
	w.issues = append(w.issues, i)
	return i
}

func (i *issue) String() string { return fmt.Sprint(i.repo.Repo().Name, "#", i.number) }

func (i *issue) said(text string) []forge.Comment {
	return slices.DeleteFunc(i.repo.Comments(i.number), func(c forge.Comment) bool {
		return c.Author.Login != githubsim.Bot || !strings.Contains(c.Body, text)
	})
}

const (
	planMarker   = forge.MarkerPrefix + "plan "
	statusMarker = forge.MarkerPrefix + "status "
	opened       = "**Opened**"
)

func (w *world) hears(i *issue, text string) {
	w.Helper()
	w.until(fmt.Sprintf("the bot says %q on %s", text, i), func() bool { return len(i.said(text)) > 0 })
}

// approve has two people approve at once.
func (i *issue) approve() {
	i.repo.Comment(writer, i.number, "/approve")
	i.repo.Comment(owner, i.number, "/approve")
	i.approved = true
}

// planned opens an issue in the first repository, and waits for its plan.
func (w *world) planned() *issue {
	w.Helper()
	i := w.open(0)
	w.hears(i, planMarker)
	return i
}

// attend approves the plans that wait, and counts the issues that have no pull request yet.
func (w *world) attend() (unfinished int) {
	for _, i := range w.issues {
		if !i.approved && len(i.said(planMarker)) > 0 {
			i.approve()
		}
		if stopped := i.said(forge.MarkerPrefix + "ended "); len(stopped) > 0 {
			w.Fatalf("the run of %s stopped:\n%s", i, stopped[0].Body)
		}
		if len(i.said(opened)) == 0 {
			unfinished++
		}
	}
	return unfinished
}

// finish waits for every pull request, for as long as they keep coming.
func (w *world) finish() {
	w.Helper()
	for left := w.attend(); left > 0; left = w.attend() {
		w.until(fmt.Sprint("one of the last ", left, " issues gets its pull request"), func() bool { return w.attend() < left })
	}
}

func (i *issue) pulls() []standin.Pull {
	return slices.DeleteFunc(i.repo.Pulls(), func(p standin.Pull) bool { return !strings.HasPrefix(p.Branch, i.branchPrefix()) })
}

func (i *issue) branchPrefix() string { return fmt.Sprint(forge.BranchPrefix, i.number, "-") }

func (w *world) called(role string, n int) harness.Call {
	w.Helper()
	w.until(fmt.Sprintf("the %s has call %d", role, n), func() bool { return len(w.agent.Calls(role)) >= n })
	return w.agent.Calls(role)[n-1]
}

// run runs a subcommand that must succeed, and returns what it printed.
func (w *world) run(service *harness.Service, args ...string) string {
	w.Helper()
	out, err := service.Command(args...).CombinedOutput()
	if err != nil {
		w.Fatalf("proofmill %s: %v\n%s", args[0], err, out)
	}
	return string(out)
}

// database is where a test can read what was stored.
type database struct{ address, dir string }

func (w *world) read(at database, use func(*store.Store)) {
	w.Helper()
	db, err := store.Open(w.Context(), at.address, at.dir)
	harness.Must(w.T, err)
	defer db.Close()
	use(db)
}

func (w *world) until(what string, holds func() bool) {
	w.Helper()
	harness.Until(w.T, what, holds)
}

func (w *world) equal(what string, got, want any) {
	w.Helper()
	if got != want {
		w.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (w *world) holds(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func (w *world) logs(service *harness.Service, text string) {
	w.Helper()
	w.until("the log says "+text, func() bool { return strings.Contains(service.Log(), text) })
}
