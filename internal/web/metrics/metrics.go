// Package metrics reports on the service in Prometheus's format.
//
// No label names a repository, an issue or a person. What is read from the
// database is the same on every process of a fleet; the rest is this process's.
package metrics

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"proofmill/internal/record/run"
	"proofmill/internal/store"
)

const readTimeout = 5 * time.Second

// Metrics holds one process's metrics. It is safe for concurrent use.
type Metrics struct {
	registry   *prometheus.Registry
	nodes      *prometheus.HistogramVec
	gates      *prometheus.CounterVec
	deliveries *prometheus.CounterVec
}

// Quotas gives, by forge and installation, the calls that were left when the forge last said.
type Quotas map[string]func() map[int64]int

// New reads db and quotas at each scrape.
func New(db *store.Store, quotas Quotas) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), scraped{db, quotas})
	with := promauto.With(registry)
	return &Metrics{
		registry: registry,
		nodes: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "proofmill_node_duration_seconds", Help: "How long nodes took.", Buckets: prometheus.ExponentialBuckets(0.25, 3, 10),
		}, []string{"kind", "outcome"}),
		gates:      with.NewCounterVec(prometheus.CounterOpts{Name: "proofmill_gate_results_total", Help: "What gates found."}, []string{"gate", "status"}),
		deliveries: with.NewCounterVec(prometheus.CounterOpts{Name: "proofmill_deliveries_total", Help: "How deliveries were answered."}, []string{"forge", "code"}),
	}
}

// Handler serves a scrape.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// CountDeliveries counts the answers of a forge's webhook.
func (m *Metrics) CountDeliveries(forgeName string, webhook http.Handler) http.Handler {
	return promhttp.InstrumentHandlerCounter(m.deliveries.MustCurryWith(prometheus.Labels{"forge": forgeName}), webhook)
}

// NodeEnded records the end of a run's current node.
func (m *Metrics) NodeEnded(r run.Run, result run.StepResult, took time.Duration) {
	outcome := "passed"
	switch result.Outcome.(type) {
	case run.Outage:
		outcome = "parked"
	case *run.Failure:
		outcome = "failed"
	}
	m.nodes.WithLabelValues(kind(r), outcome).Observe(took.Seconds())
	for _, gate := range result.Gates {
		m.gates.WithLabelValues(gate.Name, string(gate.Status)).Inc()
	}
}

// kind stands in for a node's name, of which repositories can make any number.
func kind(r run.Run) string {
	if r.Setup == nil || r.Setup.Pipeline.Nodes[r.Node] == nil {
		return r.Node
	}
	current := r.Setup.Pipeline.Nodes[r.Node]
	if len(current.Gates) > 0 {
		return "gates"
	}
	return cmp.Or(current.Role, current.Action, "command")
}

// scraped is what is read anew for each scrape.
type scraped struct {
	db     *store.Store
	quotas Quotas
}

// Describe sends no descriptions, which lets Collect leave out what it cannot read.
func (scraped) Describe(chan<- *prometheus.Desc) {}

func (s scraped) Collect(metrics chan<- prometheus.Metric) {
	out := sink(metrics)
	for forgeName, quota := range s.quotas {
		for installation, calls := range quota() {
			out.gauge("forge_quota_remaining", "API calls left, as the forge last said.", float64(calls),
				prometheus.Labels{"forge": forgeName, "installation": strconv.FormatInt(installation, 10)})
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
	defer cancel()
	up := 0.0
	if measures, err := s.db.Measure(ctx); err == nil {
		up = 1
		out.stored(measures)
	}
	out.gauge("database_up", "1 if the database could be read.", up, nil)
}

type sink chan<- prometheus.Metric

func (out sink) stored(m store.Measures) {
	for _, backlog := range m.Backlogs {
		queue := prometheus.Labels{"queue": string(backlog.Queue)}
		out.gauge("queue_depth", "Work that waits for a worker or another try.", float64(backlog.Waiting), queue)
		out.gauge("queue_working", "Work that a worker has.", float64(backlog.Working), queue)
		out.gauge("queue_age_seconds", "How long the oldest work has waited.", backlog.Age.Seconds(), queue)
	}
	for state, runs := range m.Runs {
		out.gauge("runs", "Runs, by state.", float64(runs), prometheus.Labels{"state": string(state)})
	}
	out.counter("spend_usd_total", "What agents cost, in dollars.", m.Spent.USD)
	out.counter("spend_tokens_total", "Tokens that agents used.", float64(m.Spent.Tokens))
	out.counter("spend_calls_total", "Times that an agent was called.", float64(m.Spent.Attempts))
}

func (out sink) gauge(name, help string, value float64, labels prometheus.Labels) {
	out <- prometheus.MustNewConstMetric(prometheus.NewDesc("proofmill_"+name, help, nil, labels), prometheus.GaugeValue, value)
}

func (out sink) counter(name, help string, value float64) {
	out <- prometheus.MustNewConstMetric(prometheus.NewDesc("proofmill_"+name, help, nil, nil), prometheus.CounterValue, value)
}
