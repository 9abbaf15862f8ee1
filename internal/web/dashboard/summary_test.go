package dashboard_test

import (
	"net/http"
	"testing"
	"time"

	"proofmill/forge"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/behaviour"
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
		"What is proved", "1 of 1 criteria", ">proved<", "What is not proved", "Where to look", "range.go:21", "The code behind C1", "range_test.go", "A caller may rely on it", "Graph", "Steps").lacks("unproved")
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
	for _, grade := range []judge.Grade{judge.Clean, judge.Review, judge.Refused} {
		pastruns.Add(t, s.db, pastruns.Spec{ID: string(grade), Repo: pager, Edit: pastruns.AsCheck(grade)})
	}
	v, commit := s.operator(), pastruns.Head[:10]
	v.get("/").holds("Waiting for a person", "/runs/review", commit, "needs sign-off", "Latest")
	v.get("/api/v1/runs?verdict=refused").has("runs.#.id", `["refused"]`).has("runs.0.commit", `"`+pastruns.Head+`"`)
	v.get("/?verdict=good").is(http.StatusBadRequest)
	v.get("/runs/review").holds("a check of", "a person must look", "/proofmill sign-off "+commit).lacks("tab-plan", "review and merge")
	v.get("/runs/refused").holds("What is proved", "What is not proved", "1 test fails.", `box failed" data-node="gates"`)
	v.get("/api/v1/trends").has("total.[runs,checks,clean,review,refused]", "[0,3,1,1,1]").has("refusals.0.gate", `"tests"`).has("by.pipeline", "[]")
	v.get("/trends").holds("Checks", "1 clean, 1 for review, 1 refused", "33%")
	for _, page := range []string{"plan", "diff", "evidence"} {
		v.get("/runs/review/" + page).is(http.StatusOK)
	}
	s.change("review", func(r *run.Run) { r.Check.Past = true })
	v.get("/").lacks("Waiting for a person")
}

func TestAnInterruptedRunSaysHowToGoOn(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pastruns.Add(t, s.db, pastruns.Spec{ID: "r1", Forge: run.LocalForge, Repo: pager, State: run.Running, Age: 9 * time.Hour})
	began := time.Now().Add(-8 * time.Hour).UnixMilli()
	pastruns.Trace(t, s.db, "r1", store.Event{Step: 7, At: began, Kind: "node"}, store.Event{Step: 7, At: began + 42_000, Kind: "log"})
	v := s.operator()
	v.get("/").holds(">interrupted<")
	v.get("/runs/r1").holds("It was interrupted", "<code>proofmill resume r1 --data /data</code>", "5 min 27 s of work", "42.0 s").lacks("Nothing is needed")
	_, err := s.db.LeaseRun(t.Context(), "r1", time.Hour)
	harness.Must(t, err)
	pastruns.Add(t, s.db, pastruns.Spec{ID: "hosted", Repo: pager, State: run.Running})
	v.get("/").lacks("interrupted")
	v.get("/runs/r1").holds("Nothing is needed")
}

func TestProofsAndFindingsStayWithWhatWasJudged(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pastruns.Add(t, s.db, pastruns.Spec{ID: "conflict", Repo: pager, Edit: pastruns.InConflict})
	pastruns.Add(t, s.db, pastruns.Spec{ID: "reworked", Repo: pager, Edit: pastruns.Reworked})
	v := s.operator()
	v.get("/runs/conflict").holds("1 of 1 criteria", "This was proved of commit", ">proved<", "What is not proved", "conflicts with the base branch").lacks("not judged")
	v.get("/runs/reworked/diff").holds("has been worked on since", "gates, attempt 1", "n &lt;= last").lacks("TestRangeOfOne")
	v.get("/runs/reworked").holds("These are the findings of", "attempts/6", "TestRangeOfOne")
}

func TestTheStepsAddUpToTheTotal(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pastruns.Add(t, s.db, pastruns.Spec{ID: "r1", Repo: pager, Model: "large", State: run.Waiting, Edit: func(r *run.Run) {
		for i := range r.Steps {
			r.Steps[i].Spent = run.Spend{USD: 0.014}
		}
		r.Spent = run.Spend{USD: 0.042}
	}})
	r, err := s.db.Run(t.Context(), "r1")
	harness.Must(t, err)
	harness.Must(t, s.db.ChargeCall(t.Context(), r, "small", run.Spend{Tokens: 700, USD: 0.5}))
	s.operator().get("/runs/r1").holds("700 tokens", "$0.54", "$0.01", "$0.02", "$0.01", "cut short", "700", "$0.50")
	s.operator().get("/api/v1/trends").has("costs.#.model", `["small","large"]`).has("costs.#.usd", "[0.5,0.042]")
}

func TestTheSummaryHasDifferencesRemarksAndOnlyStandingRisks(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pastruns.Add(t, s.db, pastruns.Spec{ID: "r1", Repo: pager})
	s.change("r1", func(r *run.Run) {
		round := r.Round()
		round.Overtaken, round.Opinion = r.Approved().Body.Risks, &envelope.Review{Verdict: "approve", Remarks: []envelope.Remark{{Text: "The name could be clearer."}}}
		behaviour.Differences.Set(round.Verdict, []behaviour.Difference{{Kind: behaviour.Crash, Call: "Range(<b>, 0)", Before: "[]", After: "panic: no", NeedsPerson: true}})
		behaviour.Extent.Set(round.Verdict, &behaviour.Coverage{Functions: 1, Inputs: 150})
	})
	s.operator().get("/runs/r1").holds("150 inputs of 1 function", "Range(&lt;b&gt;, 0)", "throws <code>panic: no", "The name could be clearer.").lacks("A caller may rely on it")
}
