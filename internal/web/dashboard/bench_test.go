package dashboard_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"proofmill/forge"
	"proofmill/internal/record/run"
	"proofmill/internal/testkit/pastruns"
)

// filled has its runs in ten repositories over a year, and one more whose step 1 has the events.
func filled(b *testing.B, runs, events int) visitor {
	s := newSite(b)
	var repos []forge.Repo
	for i := range 10 {
		repos = append(repos, s.repo(fmt.Sprint("acme/repo-", i)).Repo())
	}
	for i := range runs {
		pastruns.Add(b, s.db, pastruns.Spec{
			ID: fmt.Sprint("r", i), Repo: repos[i%10], Issue: i + 1, Model: fmt.Sprint("model-", i%3), FirstTry: i%7 < 4, Merged: i%11 < 8,
			State: map[int]run.State{0: run.Refused}[i%13], Age: 364 * 24 * time.Hour / time.Duration(runs) * time.Duration(i),
		})
	}
	pastruns.Add(b, s.db, pastruns.Spec{ID: "long", Repo: repos[0]})
	pastruns.Trace(b, s.db, "long", lines(1, 1, events)...)
	return s.signedIn("writer")
}

// BenchmarkPages opens each page by turns on a small and a large history. Both fill a page.
func BenchmarkPages(b *testing.B) {
	few, many := filled(b, 100, 250), filled(b, 10_000, 50_000)
	for _, page := range [][2]string{
		{"list", "/"}, {"run", "/runs/long"}, {"step", "/runs/long/steps/1"}, {"step-end", "/runs/long/steps/1?end"},
		{"search-with-no-match", "/?q=nothing"}, {"trends-30-days", "/trends"}, {"trends-52-weeks", "/trends?days=364"},
	} {
		b.Run(page[0], func(b *testing.B) {
			var took [2][]float64
			for b.Loop() {
				for i, v := range []visitor{few, many} {
					began := time.Now()
					v.get(page[1]).is(http.StatusOK)
					took[i] = append(took[i], time.Since(began).Seconds()*1000)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(took[0]), "ms-few")
			b.ReportMetric(median(took[1]), "ms-many")
			b.ReportMetric(median(took[1])/median(took[0]), "many/few")
		})
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
