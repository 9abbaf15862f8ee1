package store_test

import (
	"fmt"
	"testing"
	"time"

	"proofmill/forge"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/store/listing"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/pastruns"
)

func TestBrowsingOnSQLite(t *testing.T) { browse(t, pastruns.Open(t, "", t.TempDir())) }

func browse(t *testing.T, db *store.Store) {
	if places, err := db.Index.Places(t.Context()); err != nil || len(places) > 0 {
		t.Errorf("an empty store has the places %v, %v", places, err)
	}
	pager, shop := forge.Repo{ID: 1, Name: "acme/pager"}, forge.Repo{ID: 20, Name: "acme/shop"}
	for _, spec := range []pastruns.Spec{
		{ID: "new", Repo: pager, Issue: 1, Mark: " by 100% ΟΔΌΣ Straße Ёлка İzmir (#3), #45", Merged: true, FirstTry: true},
		{ID: "old", Repo: forge.Repo{ID: 1, Name: "acme/former"}, Issue: 2, Closed: true, Age: 90 * time.Hour},
		{ID: "waits", Repo: shop, Issue: 23, State: run.Waiting, Age: 99 * time.Hour},
	} {
		pastruns.AddWhole(t, db, spec)
	}
	places, err := db.Index.Places(t.Context())
	if got := fmt.Sprint(places, err); got != fmt.Sprint([]listing.Place{{Key: "github-1", Forge: "github", Repo: pager}, {Key: "github-20", Forge: "github", Repo: shop}}, nil) {
		t.Errorf("the places are %s", got)
	}
	browseLists(t, db)

	cohorts, err := db.Index.Cohorts(t.Context(), listing.Filter{Repos: []string{"github-1"}, Since: time.Now().Add(-time.Hour)})
	if err != nil || len(cohorts) != 1 {
		t.Fatalf("the cohorts are %v, %v", cohorts, err)
	}
	newest, err := db.Run(t.Context(), "new")
	harness.Must(t, err)
	want := listing.Cohort{Day: newest.Created.Unix() / 86400, RepoKey: "github-1", Pipeline: "default", Model: "claude", State: run.Accepted, Runs: 1, Published: 1, Merged: 1, USD: 1}
	if cohorts[0] != want {
		t.Errorf("the cohort is %+v, want %+v", cohorts[0], want)
	}
	bills, err := db.Index.Bills(t.Context(), listing.Filter{Repos: []string{"github-20"}})
	if err != nil || len(bills) != 1 || bills[0].USD != 0.25 || bills[0].Tokens != 48200 {
		t.Errorf("the bills are %+v, %v", bills, err)
	}
	if _, interrupted, err := db.CurrentWork(t.Context(), newest); interrupted || err != nil {
		t.Errorf("interrupted: %t, %v", interrupted, err)
	}
	if updated, err := db.Index.Updated(t.Context(), "new"); err != nil || updated != newest.Updated.UnixMilli() {
		t.Errorf("it was updated at %d, %v", updated, err)
	}
	last, err := db.Traces.LastStepEvents(t.Context(), store.Span{Run: "old", Step: 1, After: 1}, 2)
	if err != nil || len(last) != 2 || last[0].Kind != "envelope" || last[1].Kind != "passed" {
		t.Errorf("the last events are %v, %v", last, err)
	}
}

func browseLists(t *testing.T, db *store.Store) {
	both := []string{"github-1", "github-20"}
	for _, tc := range []struct {
		filter listing.Filter
		offset int
		want   string
	}{
		{listing.Filter{}, 0, "[]"},
		{listing.Filter{Repos: both}, 0, "[waits new old]"},
		{listing.Filter{Repos: both}, 2, "[old]"},
		{listing.Filter{Repos: both[:1], State: "accepted"}, 0, "[new old]"},
		{listing.Filter{Repos: both, Search: "RANGE shop#23"}, 0, "[waits]"},
		{listing.Filter{Repos: both, Search: "οδός STRASSE ёЛКА izmir"}, 0, "[new]"},
		{listing.Filter{Repos: both, Search: "#3"}, 0, "[new old]"},
		{listing.Filter{Repos: both, Search: "#4"}, 0, "[]"},
		{listing.Filter{Repos: both, Search: "#45"}, 0, "[new]"},
		{listing.Filter{Repos: both, Search: "https://forge.example/git/acme/shop/issues/23#issuecomment-1"}, 0, "[waits]"},
		{listing.Filter{Repos: both, Search: "https://forge.example/acme/pager/pull/2/files"}, 0, "[new]"},
		{listing.Filter{Repos: both, Search: pastruns.Head[:7]}, 0, "[new old]"},
		{listing.Filter{Repos: both, Search: pastruns.Head[1:9]}, 0, "[]"},
		{listing.Filter{Repos: both, Search: "https://forge.example/acme/pager/commit/" + pastruns.Head}, 0, "[new old]"},
		{listing.Filter{Repos: both, Verdict: "clean"}, 0, "[]"},
		{listing.Filter{Repos: both, Search: "#2"}, 0, "[new old]"},
		{listing.Filter{Repos: both, Search: "shop#2"}, 0, "[]"},
		{listing.Filter{Repos: both, Search: "#0"}, 0, "[]"},
		{listing.Filter{Repos: both, State: listing.Merged}, 0, "[new]"},
		{listing.Filter{Repos: both, State: listing.Closed}, 0, "[old]"},
		{listing.Filter{Repos: both, Search: "%"}, 0, "[new]"},
		{listing.Filter{Repos: both, Search: "_ ! ' \x00\xff"}, 0, "[]"},
	} {
		runs, err := db.Index.List(t.Context(), tc.filter, tc.offset, 10)
		harness.Must(t, err)
		var ids []string
		for _, r := range runs {
			ids = append(ids, r.ID)
		}
		if fmt.Sprint(ids) != tc.want {
			t.Errorf("%+v from %d lists %v, want %s", tc.filter, tc.offset, ids, tc.want)
		}
	}
}
