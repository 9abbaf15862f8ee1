//go:build integration

package faults_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/testkit/githubsim"
	"proofmill/internal/testkit/harness"
)

var kills = flag.Int("kills", 0, "how often to kill the service; 0 is once at each aim")

// aim is a moment to kill at: during a node, or else at a write.
type aim struct {
	node           string
	method, ending string
	applied        bool
}

func everyAim() (aims []aim) {
	for _, node := range []string{run.Prepare, "plan", "test", "red", "build", "gates", "try-faults", "review", "publish", "necessity"} {
		aims = append(aims, aim{node: node})
	}
	for _, write := range []string{"POST /comments", "PATCH {comment_id}", "POST /reactions", "POST git", "POST /pulls", "PATCH {pull_number}", "POST /check-runs"} {
		method, ending, _ := strings.Cut(write, " ")
		aims = append(aims, aim{method: method, ending: ending}, aim{method: method, ending: ending, applied: true})
	}
	return aims
}

func (a aim) matches(call githubsim.Call) bool {
	return call.Write && call.Method == a.method && strings.HasSuffix(call.Route, a.ending) && call.Applied == a.applied
}

// trap holds the first call that its aim matches until the service is dead.
type trap struct {
	aim
	sprung atomic.Bool
	dead   chan struct{}
}

// hunt kills one service again and again, while it always has issues to work on.
type hunt struct {
	*world
	service   *harness.Service
	dice      *rand.Rand
	trap      atomic.Pointer[trap]
	paid      ledger
	restarted time.Time
	// cutShort counts, by node, the runs that a kill found there.
	cutShort map[string]int
}

func TestKilledAtEveryStage(t *testing.T) {
	w, weather, aims := newWorld(t, 4), newWeather(), everyAim()
	h := &hunt{world: w, dice: rand.New(rand.NewPCG(*seed, 1)), paid: ledger{}, cutShort: map[string]int{}}
	h.service = w.serve(w.service("lease: 2s\nreconcile: 5s\n"))
	w.sim.Disturb(weather.fate)
	w.sim.Intercept(func(call githubsim.Call) githubsim.Fault {
		if trap := h.trap.Load(); trap != nil && trap.matches(call) && !trap.sprung.Swap(true) {
			select {
			case <-trap.dead:
			case <-t.Context().Done():
			}
			return githubsim.Fault{HangUp: true}
		}
		return weather.fault(call)
	})
	total := max(*kills, len(aims))
	for kill := range total {
		if kill%len(aims) == 0 {
			h.dice.Shuffle(len(aims), func(i, j int) { aims[i], aims[j] = aims[j], aims[i] })
		}
		h.killAt(aims[kill%len(aims)])
	}
	w.sim.Intercept(nil)
	repeatedChecks := w.audit(h.database(), h.service)
	h.checkPayments()
	removed := slices.DeleteFunc(w.sim.Calls().Writes, func(write string) bool { return !strings.HasPrefix(write, http.MethodDelete) })
	if late := lateKeys([]*harness.Service{h.service}); len(removed) > len(late) {
		t.Errorf("%d comments appeared twice", len(removed))
	}
	t.Logf("seed %d: %d kills over %d issues; %s; %d comments and %d checks came twice\nnodes cut short: %v\nfaults: %s",
		*seed, total, len(w.issues), h.paid, len(removed), repeatedChecks, h.cutShort, weather)
}

func (h *hunt) database() database { return database{dir: h.service.Data()} }

func (h *hunt) killAt(target aim) {
	trap := &trap{aim: target, dead: make(chan struct{})}
	h.trap.Store(trap)
	h.read(h.database(), func(db *store.Store) {
		h.await(fmt.Sprintf("the service reaches %+v", target), func() bool { return trap.sprung.Load() || h.atNode(db, target.node) })
	})
	if target.node != "" {
		time.Sleep(time.Duration(h.dice.IntN(40)) * time.Millisecond)
	}
	h.service.Kill()
	h.trap.Store(nil)
	close(trap.dead)
	// The service opens its database first, so that it is the one to recover it.
	h.restarted = time.Now()
	h.service.Start()
	for _, r := range h.checkPayments() {
		if r.State == run.Running {
			h.cutShort[r.Node]++
		}
	}
}

// await looks more often than Until would, since some nodes take milliseconds.
func (h *hunt) await(what string, reached func() bool) {
	h.until(what, func() bool {
		if h.attend() < 4 {
			h.open(len(h.issues) % len(h.repos))
		}
		for range 20 {
			if reached() {
				return true
			}
			time.Sleep(5 * time.Millisecond)
		}
		return false
	})
}

// atNode reports whether a run has just come to a node.
func (h *hunt) atNode(db *store.Store, node string) bool {
	if node == "" {
		return false
	}
	ids, err := db.RunIDs(h.Context(), "", 2)
	harness.Must(h.T, err)
	return slices.ContainsFunc(ids, func(id string) bool {
		r, err := db.Run(h.Context(), id)
		harness.Must(h.T, err)
		return r.State == run.Running && r.Node == node && r.Updated.After(h.restarted)
	})
}

func (h *hunt) checkPayments() (runs []run.Run) {
	h.read(h.database(), func(db *store.Store) {
		var again int
		runs, again = h.paid.update(h.world, db)
		h.equal("calls for nodes that had finished", again, 0)
	})
	return runs
}
