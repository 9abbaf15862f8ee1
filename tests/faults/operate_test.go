//go:build integration

package faults_test

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"proofmill/internal/testkit/harness"
)

func TestSIGTERMLetsANodeFinish(t *testing.T) {
	w := newWorld(t, 1)
	service, release := w.serve(w.service("drain: 5m\n")), w.agent.Hold("builder")
	w.planned().approve()
	w.called("builder", 1)
	service.Signal(syscall.SIGTERM)
	w.logs(service, "draining")
	late := w.open(0)
	w.sim.Flush()
	release()
	service.Stop()
	w.equal("comments on an issue that came while it drained", len(late.said("")), 0)
	w.equal("reviews begun while it drained", len(w.agent.Calls("reviewer")), 0)
	service.Start()
	w.audit(database{dir: service.Data()}, service)
	w.equal("builds for two issues", len(w.agent.Calls("builder")), 2)
}

func TestSIGTERMWaitsNoLongerThanTheDrain(t *testing.T) {
	w := newWorld(t, 1)
	// With this lease, only a worker that gave its run up lets the next one go on.
	service, release := w.serve(w.service("drain: 1s\nlease: 1h\n")), w.agent.Hold("builder")
	w.planned().approve()
	builder := w.called("builder", 1)
	service.Stop()
	w.equal("the builder still runs", builder.Running(), false)
	release()
	service.Start()
	w.audit(database{dir: service.Data()}, service)
	w.equal("the tester's calls", len(w.agent.Calls("tester")), 1)
}

func TestABusyRepositoryHoldsUpNoOtherAndNoCommand(t *testing.T) {
	w := newWorld(t, 2)
	w.serve(w.service("runs: {per_worker: 2, per_repository: 1}\n"))
	w.agent.Hold("planner")
	first := w.open(0)
	planner := w.called("planner", 1)
	for range 5 {
		w.hears(w.open(0), "**Queued**")
	}
	other := w.open(1)
	w.called("planner", 2)
	w.equal("the other repository's planner is at work", w.callsByNode()[paidNode{other.title, "planner"}], 1)

	first.repo.Comment(writer, first.number, "/proofmill status")
	w.until("the status is answered", func() bool { return len(first.said("")) == 2 })
	first.repo.Comment(writer, first.number, "/proofmill abort")
	w.hears(first, "**Stopped.**")
	w.until("its planner has ended", func() bool { return !planner.Running() })
	w.hears(w.issues[1], "**On it:**")
}

func TestABackupMadeWhileServingGoesOnElsewhere(t *testing.T) {
	w, file := newWorld(t, 1), filepath.Join(t.TempDir(), "backup.db")
	lost, release := w.serve(w.service("")), w.agent.Hold("builder")
	w.planned().approve()
	w.called("builder", 1)
	w.planned()
	w.holds(w.run(lost, "backup", file), "2 runs")
	lost.Kill()
	release()

	restored := w.service("")
	w.holds(w.run(restored, "restore", file), "2 runs")
	w.audit(database{dir: w.serve(restored).Data()}, restored)
	w.sharedKey([]*harness.Service{lost, restored})
	w.equal("the planner's calls", len(w.agent.Calls("planner")), 2)
}

func TestAnInstallationMovesToPostgresWithAPlanWaiting(t *testing.T) {
	w, postgres := newWorld(t, 1), harness.Postgres(t)
	service := w.serve(w.service(""))
	w.planned()
	w.finish()
	w.planned()
	config, err := os.ReadFile(service.ConfigFile())
	harness.Must(t, err)
	harness.Must(t, os.WriteFile(service.ConfigFile(), append(config, "database: "+postgres.URL+"\n"...), 0o600))
	refusal, _ := service.Command("migrate").CombinedOutput()
	w.holds(string(refusal), "stop it first")
	service.Stop()
	w.holds(w.run(service, "migrate"), "2 runs")

	worker := w.serve(w.service("database: " + postgres.URL + "\n"))
	w.audit(database{address: postgres.URL}, worker, service)
	w.equal("the planner's calls", len(w.agent.Calls("planner")), 2)
}

func TestOldLogsAndMirrorsGoAndEvidenceStays(t *testing.T) {
	w := newWorld(t, 1)
	service := w.serve(w.service("lease: 1s\nretention: {deliveries: 1ms, logs: 1ms, caches: 1ms}\n"))
	release := w.agent.Hold("builder")
	w.planned().approve()
	w.logs(service, "pruned") // now it will not prune for an hour
	release()
	w.audit(database{dir: service.Data()}, service)
	mirrors := func() int {
		found, _ := filepath.Glob(filepath.Join(service.Data(), "repositories", "*", "mirror"))
		return len(found)
	}
	w.equal("mirrors", mirrors(), 1)
	w.holds(w.run(service, "show", "--trace"), "Greet the world")
	service.Stop()

	service.Start()
	w.until("the mirror is gone", func() bool { return mirrors() == 0 })
	w.equal("the trace is left", strings.Contains(w.run(service, "show", "--trace"), "Greet the world"), false)
	w.holds(w.run(service, "show", "--json"), `"evidence"`)
	w.planned()
	w.audit(database{dir: service.Data()}, service)
}

func TestMetricsAndLogsTellOfARun(t *testing.T) {
	w := newWorld(t, 1)
	service := w.serve(w.service("", "--metrics", "127.0.0.1:0", "--log-format", "json"))
	w.planned()
	w.audit(database{dir: service.Data()}, service)
	w.holds(w.metrics(service), `proofmill_runs{state="accepted"} 1`, `proofmill_queue_depth{queue="runs"} 0`, `proofmill_queue_age_seconds{queue="inbox"} 0`,
		`proofmill_gate_results_total{gate="tests",status="passed"} 1`, `proofmill_node_duration_seconds_count{kind="builder",outcome="passed"} 1`,
		"proofmill_spend_calls_total 4", `proofmill_forge_quota_remaining{forge="github"`, `proofmill_deliveries_total{code="202",forge="github"}`)
	w.equal("the public address serves metrics", harness.Answers(service.URL+"/metrics"), false)

	id := regexp.MustCompile(`"run": "(\w+)"`).FindStringSubmatch(w.run(service, "show", "--json"))[1]
	for line := range strings.Lines(service.Log()) {
		var entry struct{ Msg, Run string }
		harness.Must(t, json.Unmarshal([]byte(line), &entry))
		if entry.Msg == "node ended" {
			w.equal("the run of a log line", entry.Run, id)
		}
	}
	w.logs(service, "node ended")
}

func (w *world) metrics(service *harness.Service) string {
	w.Helper()
	resp, err := http.Get(regexp.MustCompile(`http://[\d.:]+/metrics`).FindString(service.Log()))
	harness.Must(w.T, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	harness.Must(w.T, err)
	return string(body)
}
