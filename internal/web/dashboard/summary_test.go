package dashboard_test

import (
	"net/http"
	"testing"
	"time"

	"proofmill/forge"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/pastruns"
)

func (s *site) change(id string, edit func(*run.Run)) {
	s.Helper()
	_, err := s.db.Change(s.Context(), store.Change{Run: id, Decide: func(r run.Run) (run.Run, store.Effects, error) {
		edit(&r)
		return r, store.Effects{}, nil
	}})
	harness.Must(s, err)
}

func TestARunsPageOpensOnWhatAPersonCameFor(t *testing.T) {
	s, _, _ := withRun(t, "")
	s.operator().get("/runs/r1").holds("Every blocking gate passed", "review and merge", "What was asked", "<code>Range(1, 3)</code>",
		"What is proved", "1 of 1 criteria", ">proved<", "Where to look", "range.go:21", "The code behind C1", "range_test.go", "A caller may rely on it", "Graph", "Steps").lacks("unproved")
	pastruns.Add(t, s.db, pastruns.Spec{ID: "early", Repo: pager, State: run.Running})
	s.operator().get("/runs/early").holds("Nothing is needed from you", "Nothing yet", "C1", "not judged").lacks("Where to look")
}

func TestUnprovedWorkWaitsForAPersonUntilOneJudgesIt(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	v := s.operator()
	pastruns.Add(t, s.db, pastruns.Spec{ID: "proved", Repo: pager})
	pastruns.Add(t, s.db, pastruns.Spec{ID: "open", Repo: pager, Unproved: true, Age: time.Hour})
	pastruns.Add(t, s.db, pastruns.Spec{ID: "merged", Repo: pager, Unproved: true, Merged: true})
	pastruns.Add(t, s.db, pastruns.Spec{ID: "closed", Repo: pager, Unproved: true, Closed: true})
	v.get("/").holds("Waiting for a person", "/runs/open", "accepted, unproved", "Latest")
	v.get("/api/v1/runs").has("runs.#(unproved==true)#.id", `["open"]`)
	v.get("/api/v1/runs?state=merged").has("runs.#.id", `["merged"]`)
	v.get("/api/v1/runs?state=closed").has("runs.#.id", `["closed"]`)
	v.get("/runs/open").holds("accepted, unproved", "/proofmill sign-off", "1 of 2 criteria", "C2", "unverified").lacks("Every blocking gate passed")

	s.change("open", func(r *run.Run) { r.SignOffs = map[string]forge.User{r.Published().Head: {Login: "ada"}} })
	v.get("/").lacks("Waiting for a person")
	v.get("/runs/open").holds("ada signed off", "1 of 2 criteria").lacks("Every blocking gate passed")
}

func TestAnEarlierAttemptKeepsItsVerdict(t *testing.T) {
	s, _, _ := withRun(t, "")
	reader := s.signedIn("reader")
	reader.get("/runs/r1").holds(`id="step-6" href="/runs/r1/attempts/6"`)
	reader.get("/runs/r1/attempts/6").holds("got [], want [1]", "1 test fails", "TestRangeOfOne").lacks("All 12 tests pass")
	reader.get("/api/v1/runs/r1/attempts/6").has("verdict.gates.0.status", `"failed"`)
	reader.get("/runs/r1/attempts/1").is(http.StatusNotFound)
	reader.get("/runs/r1/attempts/99").is(http.StatusNotFound)
}

func TestAButtonOfAPageThatIsOutOfDateDoesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pastruns.Add(t, s.db, pastruns.Spec{ID: "r1", Repo: pager})
	for _, tc := range []struct {
		state   run.State
		endings int
		pressed string
		obeyed  bool
	}{
		{run.Running, 1, "abort", true}, {run.Aborted, 2, "abort", false}, {run.Running, 2, "abort", false},
		{run.Failed, 1, "retry", true}, {run.Running, 1, "retry", false}, {run.Waiting, 1, "retry", false}, {run.Failed, 2, "retry", false},
	} {
		s.change("r1", func(r *run.Run) { r.State, r.Endings = tc.state, tc.endings })
		s.operator().do(http.MethodPost, "/runs/r1/"+tc.pressed+" endings=1").is(http.StatusSeeOther)
		obeyed := len(s.commands) > 0
		if obeyed {
			<-s.commands
		}
		if obeyed != tc.obeyed {
			t.Errorf("%+v: obeyed is %t", tc, obeyed)
		}
	}
}

func TestACheckIsShownByItsVerdict(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pastruns.Add(t, s.db, pastruns.Spec{ID: "c1", Repo: pager, Unproved: true})
	s.change("c1", func(r *run.Run) {
		r.Check, r.Plans = &run.Check{Head: r.Published().Head, Against: "main", Binding: true}, nil
		r.Setup.Pipeline.Name = run.CheckPipeline
	})
	v := s.operator()
	v.get("/").holds("/runs/c1", ">review<").lacks("Waiting for a person")
	v.get("/api/v1/runs").has("runs.0.verdict", `"review"`)
	v.get("/runs/c1").holds("a check of", "a person must look", "/proofmill check").lacks("tab-plan", "review and merge")
	for _, page := range []string{"plan", "diff", "evidence"} {
		v.get("/runs/c1/" + page).is(http.StatusOK)
	}
}
