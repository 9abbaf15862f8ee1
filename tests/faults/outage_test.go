//go:build integration && linux

package faults_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"proofmill/internal/testkit/githubsim"
	"proofmill/internal/testkit/harness"
)

// answerToLabel opens an issue whose only delivery is its label's, and returns the answer to that.
func (w *world) answerToLabel(service *harness.Service) (status int) {
	w.Helper()
	var labelled githubsim.Delivery
	w.sim.Disturb(func(delivery githubsim.Delivery) githubsim.Fate {
		if delivery.Action == "labeled" {
			labelled = delivery
		}
		return githubsim.Fate{Drop: true}
	})
	w.open(0)
	w.sim.Flush()
	w.sim.Disturb(nil)
	status, err := w.sim.Deliver(service.URL+"/webhook/github", labelled)
	harness.Must(w.T, err)
	return status
}

func TestADiskThatTakesNoWritesGives503AndLosesNothing(t *testing.T) {
	w := newWorld(t, 1)
	service := w.serve(w.service("reconcile: 2s\nlease: 2s\n"))
	w.planned()
	limitFiles := func(size uint64) {
		harness.Must(t, unix.Prlimit(service.Pid(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
	}
	limitFiles(0)
	w.equal("the answer", w.answerToLabel(service), http.StatusServiceUnavailable)
	limitFiles(unix.RLIM_INFINITY)
	w.audit(database{dir: service.Data()}, service)
}

func TestALostDatabaseGives503AndLosesNothing(t *testing.T) {
	w, postgres := newWorld(t, 1), harness.Postgres(t)
	service := w.serve(w.service("lease: 2s\ndatabase: "+postgres.URL+"\n", "--metrics", "127.0.0.1:0"))
	release := w.agent.Hold("builder")
	w.planned().approve()
	builder := w.called("builder", 1)
	w.equal("ready", harness.Answers(service.URL+"/readyz"), true)

	postgres.Crash()
	release()
	w.equal("the answer", w.answerToLabel(service), http.StatusServiceUnavailable)
	w.equal("ready", harness.Answers(service.URL+"/readyz"), false)
	w.equal("alive", harness.Answers(service.URL+"/healthz"), true)
	w.holds(w.metrics(service), "proofmill_database_up 0")
	w.logs(service, "work waits for it")
	w.until("the builder has ended", func() bool { return !builder.Running() })

	postgres.Start()
	w.audit(database{address: postgres.URL}, service)
	w.equal("builds for two issues", len(w.agent.Calls("builder")), 2)
}

func TestAForgeOutageParksWorkAndResumesIt(t *testing.T) {
	w := newWorld(t, 1)
	service, release := w.serve(w.service("")), w.agent.Hold("reviewer")
	w.planned().approve()
	w.called("reviewer", 1)
	w.sim.Intercept(func(githubsim.Call) githubsim.Fault { return githubsim.Outage })
	release()
	w.equal("the answer", w.answerToLabel(service), http.StatusAccepted)
	w.until("publishing has been tried twice", func() bool { return strings.Count(service.Log(), "node=publish") >= 2 })
	w.equal("ready", harness.Answers(service.URL+"/readyz"), true)
	w.sim.Intercept(nil)
	w.audit(database{dir: service.Data()}, service)
	w.equal("builds for two issues", len(w.agent.Calls("builder")), 2)
}

func TestAFrozenWorkersLateCommentIsRemoved(t *testing.T) {
	w, postgres := newWorld(t, 1), harness.Postgres(t)
	config := "lease: 2s\ndatabase: " + postgres.URL + "\n"
	frozen, release := w.serve(w.service(config)), w.agent.Hold("planner")
	i := w.open(0)
	w.hears(i, statusMarker)
	var caught atomic.Bool
	arrives := make(chan struct{})
	w.sim.Intercept(func(call githubsim.Call) githubsim.Fault {
		if (aim{method: http.MethodPost, ending: "/comments"}).matches(call) && !caught.Swap(true) {
			select {
			case <-arrives:
			case <-t.Context().Done():
			}
		}
		return githubsim.Fault{}
	})
	release()
	w.until("the plan is on its way", caught.Load)
	frozen.Signal(syscall.SIGSTOP)

	successor := w.serve(w.service(config))
	w.hears(i, planMarker)
	w.sim.DeliverTo("") // so that only the worker can tell of its write
	close(arrives)
	w.until("the plan is there twice", func() bool { return len(i.said(planMarker)) == 2 })
	frozen.Signal(syscall.SIGCONT)
	w.until("the plan is there once", func() bool { return len(i.said(planMarker)) == 1 })
	w.sim.DeliverTo(successor.URL + "/webhook/github")
	w.audit(database{address: postgres.URL}, frozen, successor)
}
