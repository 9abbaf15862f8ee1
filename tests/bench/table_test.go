//go:build bench

// Package bench_test measures proofmill beside something else in the same run, and prints one table.
package bench_test

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"proofmill/internal/testkit/harness"
)

var must = harness.Must

type table struct{ rows []string }

func (t *table) add(work, measured, target string, holds bool) {
	t.rows = append(t.rows, fmt.Sprintf("| %s | %s | %s | %s |", work, measured, target, map[bool]string{true: "yes", false: "**no**"}[holds]))
}

// report adds a row that has no target.
func (t *table) report(work, measured string) {
	t.rows = append(t.rows, fmt.Sprintf("| %s | %s | | |", work, measured))
}

// pair is a measure, and what it is held beside.
type pair struct {
	ours, theirs float64
	unit         string
}

func (p pair) ratio() float64 { return p.ours / p.theirs }

func (p pair) String() string {
	figure := func(value float64) string {
		rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", value), 64)
		return strconv.FormatFloat(rounded, 'f', -1, 64)
	}
	return fmt.Sprintf("%.2f× (%s beside %s %s)", p.ratio(), figure(p.ours), figure(p.theirs), p.unit)
}

// middle is the pair with the median ratio.
func middle(pairs []pair) pair {
	return slices.SortedFunc(slices.Values(pairs), func(a, b pair) int { return cmp.Compare(a.ratio(), b.ratio()) })[len(pairs)/2]
}

func (t *table) atMost(work string, p pair, limit float64) {
	t.add(work, p.String(), fmt.Sprintf("≤ %g×", limit), p.ratio() <= limit)
}

func (t *table) atLeast(work string, p pair, limit float64) {
	t.add(work, p.String(), fmt.Sprintf("≥ %g×", limit), p.ratio() >= limit)
}

func TestMain(m *testing.M) { harness.Main(m) }

func BenchmarkTable(b *testing.B) {
	t := &table{}
	for _, part := range []struct {
		name    string
		measure func(*testing.B, *table)
	}{
		{"deliveries", deliveries}, {"slow-suite", slowSuite}, {"languages", otherLanguages}, {"mutants", besideMutationPeers},
		{"witness", besideWitness}, {"action", actionRuns},
		{"overhead", overhead}, {"checkout", checkouts}, {"large", largeRepository}, {"set-up", setUps}, {"workspace", inWorkspace},
		{"go-caches", goCaches}, {"largest-diff", largestDiff},
		{"tenfold", tenfold}, {"stored", storedRuns}, {"workers", workers}, {"calls", forgeCalls},
	} {
		b.Run(part.name, func(b *testing.B) { part.measure(b, t) })
	}
	fmt.Printf("\n| Work | Measured | Target | Holds |\n|---|---|---|---|\n%s\n\n", strings.Join(t.rows, "\n"))
}

func seconds(work func()) float64 {
	started := time.Now()
	work()
	return time.Since(started).Seconds()
}

func median(times int, measure func() float64) float64 {
	values := make([]float64, times)
	for i := range values {
		values[i] = measure()
	}
	slices.Sort(values)
	return values[times/2]
}

// usage reads a living process's CPU seconds and peak MiB.
func usage(b *testing.B, pid int) (cpu, peak float64) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	must(b, err)
	const ticks = 100
	for _, field := range strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))[11:13] {
		value, _ := strconv.ParseFloat(field, 64)
		cpu += value / ticks
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	must(b, err)
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	peak, _ = strconv.ParseFloat(strings.Fields(rest)[0], 64)
	return cpu, peak / 1024
}
