//go:build integration

package faults_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"
	"time"

	"proofmill/internal/store"
	"proofmill/internal/testkit/harness"
)

var (
	issueCount = flag.Int("issues", 24, "how many issues the fleet gets")
	repoCount  = flag.Int("repositories", 6, "over how many repositories")
)

const (
	fleetLease = 3 * time.Second
	perWorker  = 2
)

// fleet is an intake and three workers, which share nothing but the servers.
type fleet struct {
	*world
	postgres, redis *harness.Server
	intake          *harness.Service
	workers         []*harness.Service
	dice            *rand.Rand
	paid            ledger
	paidAgain       int
	blows           map[string]int
}

func newFleet(w *world) *fleet {
	f := &fleet{world: w, postgres: harness.Postgres(w.T), redis: harness.Redis(w.T), paid: ledger{}, blows: map[string]int{}}
	f.dice = rand.New(rand.NewPCG(*seed, 2))
	config := fmt.Sprintf("database: %s\nredis: %s\nlease: %s\nreconcile: 10s\nruns: {per_worker: %d}\n", f.postgres.URL, f.redis.URL, fleetLease, perWorker)
	f.intake = w.serve(w.service(config, "--role", "intake"))
	for range 3 {
		worker := w.service(config, "--role", "worker")
		worker.Start()
		f.workers = append(f.workers, worker)
	}
	return f
}

func TestFleetOutlastsItsWorkersAndServers(t *testing.T) {
	w, weather := newWorld(t, *repoCount), newWeather()
	f := newFleet(w)
	w.sim.Disturb(weather.fate)
	w.sim.Intercept(weather.fault)
	for i := range *issueCount {
		w.open(i % *repoCount)
	}
	round := []func(){f.killWorker, f.freezeWorker, f.restartPostgres, f.killWorker, f.freezeWorker, f.restartRedis}
	for blow := 0; blow < len(round) || w.attend() > *issueCount/10+3*perWorker; blow++ {
		f.awaitProgress()
		round[blow%len(round)]()
	}
	w.sim.Intercept(nil)
	repeatedChecks := w.audit(database{address: f.postgres.URL}, append(f.workers, f.intake)...)
	f.checkPayments()
	// A worker that thaws may start the agent that it was about to, before it learns that its lease is gone.
	if f.paidAgain > f.blows["freezes"]*perWorker {
		t.Errorf("%d calls were made for nodes that had finished", f.paidAgain)
	}
	for i, worker := range f.workers {
		if !strings.Contains(worker.Log(), "node ended") {
			t.Errorf("worker %d did none of the work", i)
		}
		worker.Stop()
	}
	w.equal("the intake did work", strings.Contains(f.intake.Log(), "node ended"), false)
	t.Logf("seed %d: %d issues over %d repositories; %v; %s, %d of them after the node had finished; %d late writes, of which %d repeated a check\nfaults: %s",
		*seed, *issueCount, *repoCount, f.blows, f.paid, f.paidAgain, len(lateKeys(f.workers)), repeatedChecks, weather)
}

// awaitProgress lets some more agent nodes finish between blows, so that the fleet is hit while at work.
func (f *fleet) awaitProgress() {
	f.checkPayments()
	enough := min(len(f.paid)+10, 4*len(f.issues))
	f.until("the fleet goes on", func() bool {
		f.pause(time.Second)
		f.checkPayments()
		return len(f.paid) >= enough
	})
}

func (f *fleet) checkPayments() {
	f.read(database{address: f.postgres.URL}, func(db *store.Store) {
		_, again := f.paid.update(f.world, db)
		f.paidAgain += again
	})
}

// pause is the length of a fault, during which people go on approving.
func (f *fleet) pause(length time.Duration) {
	for end := time.Now().Add(length); time.Now().Before(end); time.Sleep(250 * time.Millisecond) {
		f.attend()
	}
}

func (f *fleet) killWorker() {
	worker := f.workers[f.dice.IntN(len(f.workers))]
	worker.Kill()
	worker.Start()
	f.blows["kills"]++
}

func (f *fleet) freezeWorker() {
	worker := f.workers[f.dice.IntN(len(f.workers))]
	worker.Signal(syscall.SIGSTOP)
	f.pause(2 * fleetLease)
	worker.Signal(syscall.SIGCONT)
	f.blows["freezes"]++
}

func (f *fleet) restartPostgres() {
	f.postgres.Crash()
	f.pause(fleetLease)
	f.postgres.Start()
	f.blows["Postgres restarts"]++
}

func (f *fleet) restartRedis() {
	f.redis.Crash()
	f.pause(fleetLease)
	f.redis.Start()
	f.blows["Redis restarts"]++
}
