// Package journey_test holds the conversation on a forge, with the real service and a scripted agent.
//
// A scenario does and sees only what people on the forge can, so the same one
// runs on the GitHub simulator and on a real Gitea.
package journey_test

import (
	"maps"
	"slices"
	"testing"

	"proofmill/forge"
	"proofmill/internal/testkit/githubsim"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

func TestMain(m *testing.M) { harness.Main(m) }

// The people: the repository's owner, two writers, and a reader who files the issues.
const (
	owner  = "olive"
	writer = "wren"
	second = "wade"
	reader = "rosa"
)

type scenario struct {
	name string
	play func(*world)
	// files are added to the project, or with empty set there are none.
	files standin.Files
	empty bool
	// branch is the default one, if not main.
	branch string
	// reconciles has the service ask for changes often. The others show that deliveries are enough.
	reconciles bool
	// polls has no delivery sent at all.
	polls bool
}

func (s scenario) seed() (branch string, files standin.Files) {
	branch = s.branch
	if branch == "" {
		branch = "main"
	}
	if !s.empty {
		files = harness.Project()
		maps.Copy(files, s.files)
	}
	return branch, files
}

// world is one repository, with a service of its own.
type world struct {
	*testing.T
	repo    standin.Repository
	bot     string
	agent   *harness.Agent
	service *harness.Service
	issue   int
	// sim and github are set only on the simulator.
	sim    *githubsim.Sim
	github *githubsim.Repo
}

func simulator(t *testing.T) (sim *githubsim.Sim, config string) {
	sim, err := githubsim.Start(t.TempDir())
	harness.Must(t, err)
	t.Cleanup(func() {
		if err := sim.Close(); err != nil {
			t.Error(err)
		}
	})
	config, err = sim.Config(t.TempDir())
	harness.Must(t, err)
	return sim, config
}

func playOnSimulator(t *testing.T, scenarios []scenario) {
	t.Parallel()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			sim, config := simulator(t)
			branch, files := s.seed()
			repo, err := sim.CreateRepo(owner+"/greeter", branch, files)
			harness.Must(t, err)
			w := &world{T: t, repo: repo, bot: githubsim.Bot, sim: sim, github: repo}
			w.serveScripted(s, config)
			if !s.polls {
				w.sim.DeliverTo(w.service.URL + "/webhook/github")
			}
			s.play(w)
		})
	}
}

func (w *world) serveScripted(s scenario, config string) {
	w.agent = harness.NewAgent(w.T)
	if s.polls {
		config += "    poll: 1s\n"
	}
	config += w.agent.Config("none") + "runs: {retest_interval: 1s}\n"
	if s.reconciles {
		config += "reconcile: 1s\n"
	}
	w.serve(harness.NewService(w.T, config))
}

func (w *world) serve(service *harness.Service) {
	w.repo.Grant(writer, "write")
	w.repo.Grant(second, "write")
	w.service = service
	w.Cleanup(w.showThreads)
	service.Start()
	w.until("the bot has made its label", func() bool { return slices.Contains(w.repo.Labels(), forge.Label) })
}

func (w *world) showThreads() {
	if !w.Failed() || w.issue == 0 {
		return
	}
	numbers := []int{w.issue}
	for _, pull := range w.repo.Pulls() {
		numbers = append(numbers, pull.Number)
	}
	for _, number := range numbers {
		for _, c := range w.repo.Comments(number) {
			w.Logf("#%d, %s: %.900s", number, c.Author.Login, c.Body)
		}
	}
}

func (w *world) until(what string, holds func() bool) {
	w.Helper()
	harness.Until(w.T, what, holds)
}
