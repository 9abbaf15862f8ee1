package dashboard_test

import (
	"bufio"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"proofmill/forge"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/testkit/pastruns"
)

var pager, shop = forge.Repo{ID: 1, Name: "acme/pager"}, forge.Repo{ID: 2, Name: "acme/shop"}

func (a answer) has(path, want string) answer {
	a.Helper()
	if got := gjson.Get(a.body, path).Raw; got != want {
		a.Errorf("%s: %s is %s, want %s", a.request, path, got, want)
	}
	return a
}

func TestTheListPutsWhatWaitsFirstAndFiltersAndPages(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	v := s.operator()
	v.get("/").holds("No runs yet")
	v.get("/trends").holds("No runs in this time")
	v.get("/api/v1/runs").has("runs", "[]")
	pastruns.Add(t, s.db, pastruns.Spec{ID: "waits", Repo: shop, Issue: 900, State: run.Waiting, Age: 100 * time.Hour})
	for i := range 51 {
		pastruns.Add(t, s.db, pastruns.Spec{ID: fmt.Sprint("r", i), Repo: pager, Age: time.Duration(i) * time.Hour})
	}
	v.get("/").holds("Waiting for a person", "/runs/waits", "needs approval", "Latest", "/runs/r0", "/runs/r48", "page=2").lacks("/runs/r49")
	v.get("/?page=2").holds("/runs/r49", "/runs/r50", "page=1").lacks("page=3", "Waiting for")
	v.get(gjson.Get(v.get("/api/v1/runs?state=accepted").body, "next").Str).has("runs.#.id", `["r50"]`).has("next", "")
	for _, query := range []string{"repository=acme/shop", "state=waiting", "q=UPPER+%23900"} {
		v.get("/api/v1/runs?"+query).has("runs.#.id", `["waits"]`)
	}
	v.get("/?q=nothing").holds("No run matches")
	v.get("/?state=done").is(http.StatusBadRequest)
	v.get("/?page=99999999999999999999&q=%00%ff").is(http.StatusOK)
}

func TestARunsPages(t *testing.T) {
	s, _, _ := withRun(t, "")
	v := s.operator()
	v.get("/runs/r1").holds(`box passed" data-node="plan"`, "241,000 tokens", "$1.25", "/steps/1", "1 min 23 s", "48,200", "$0.25", `class="failed"`, "attempt&nbsp;2")
	v.get("/runs/r1/plan").holds("What changed", "<del>Add one in every caller.</del>", "<ins>Let the loop reach <code>last</code>.</ins>", "approved by maintainer")
	v.get("/runs/r1/plan?version=1").holds("replaced").lacks("What changed")
	v.get("/runs/r1/diff").holds("n &lt;= last", "Prefer <code>range</code>", `class="untested"`, "log.Println", "No test fails without this hunk")
	v.get("/runs/r1/evidence").holds("C1", "TestRangeIncludesLast", "failed by assertion", "passed", "<img", "evidence.json?round=1", "BEGIN PUBLIC KEY")
	v.get("/runs/r1/evidence.json").holds("payload")
	v.get("/runs/r1/steps/99").is(http.StatusNotFound)
	v.get("/api/v1/runs/r1").has("state", `"accepted"`).has("pull", "8").has("plans.#.approved_by", `["maintainer"]`).
		has("steps.#(failed==true).node", `"gates"`).has("gates.0.name", `"tests"`).has("criteria.0.tests.0.after", `"passed"`).
		has("@keys", `["id","forge","repository","issue","pull","title","state","pipeline","merged","usd","updated","created",`+
			`"node","branch","head","tokens","steps","plans","gates","criteria"]`)
}

func TestEveryStateSaysWhatComesNext(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for state, says := range map[run.State][]string{
		run.Running: {`id="abort"`, `box running" data-node="build"`},
		run.Waiting: {`id="abort"`, "Comment <code>/approve</code>", `box waiting" data-node="approve"`},
		run.Refused: {`id="retry"`, "The gate <code>tests</code> failed.", "FAIL TestRange"},
		run.Failed:  {`id="retry"`}, run.Aborted: {`id="retry"`},
	} {
		link := "/runs/" + string(state)
		pastruns.Add(t, s.db, pastruns.Spec{ID: string(state), Repo: pager, State: state})
		s.operator().get(link).holds(says...)
		s.operator().get(link + "/diff").holds("No change")
		s.operator().get(link + "/evidence").holds("No evidence")
		s.operator().get(link + "/evidence.json").is(http.StatusNotFound)
	}
}

func TestTrendsAddUp(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for i, spec := range []pastruns.Spec{
		{Repo: pager, Model: "large", FirstTry: true, Merged: true}, {Repo: pager, Model: "large", Age: 72 * time.Hour},
		{Repo: shop, Model: "small", State: run.Refused, Pipeline: "strict"}, {Repo: shop, State: run.Waiting},
		{Repo: shop, Model: "small", Age: 1000 * time.Hour},
	} {
		spec.ID = fmt.Sprint(i)
		pastruns.Add(t, s.db, spec)
	}
	v := s.operator()
	v.get("/api/v1/trends").has("total", `{"name":"","runs":4,"judged":3,"first_try":1,"published":2,"merged":1,"usd":3.25}`).
		has("periods.#", "30").has("periods.#(runs>0)#.runs", "[1,3]").has("refusals", `[{"gate":"tests","times":2}]`).
		has("by.repository.#.runs", "[2,2]").has("by.pipeline.#.name", `["default","strict"]`).has("by.model.0.name", `"large"`)
	v.get("/api/v1/trends?days=91&model=small").has("total.runs", "2").has("periods.#", "13")
	v.get("/api/v1/trends?repository=acme/shop&pipeline=strict").has("total.runs", "1")
	v.get("/trends").holds("Runs", ">4<", "First-try pass rate", "33%", "Merge rate", "50%", "Cost per merge", "$3.25", "Which gates refuse most", "tests")
}

func lines(step, from, to int) (events []store.Event) {
	for n := from; n <= to; n++ {
		events = append(events, store.Event{Step: step, Kind: "log", Text: fmt.Sprintf("line %d.", n)})
	}
	return events
}

func TestALongTranscriptIsPaged(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pastruns.Add(t, s.db, pastruns.Spec{ID: "r1", Repo: pager, State: run.Running})
	pastruns.Trace(t, s.db, "r1", append(lines(1, 1, 450), lines(7, 451, 900)...)...)
	v := s.operator()
	v.get("/runs/r1/steps/1").holds("line 1.", "line 200.", "?after=200").lacks("line 201.")
	v.get("/runs/r1/steps/1?end").holds("line 251.", "line 450.").lacks("line 250.", "line 451.")
	v.get("/runs/r1/steps/7").holds("?after=0", `data-after="900"`, "line 900.")
	v.get("/runs/r1/steps/7?after=0").holds("line 451.")
	v.get("/api/v1/runs/r1/events?after=200").has("events.0.seq", "201").has("next", `"/api/v1/runs/r1/events?after=400"`)
}

func TestAStreamGoesOnFromTheLastEventSeen(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pastruns.Add(t, s.db, pastruns.Spec{ID: "r1", Repo: pager, State: run.Running})
	pastruns.Trace(t, s.db, "r1", lines(7, 1, 450)...)
	traced, plain := s.operator().sending("Last-Event-ID", "20").open(http.MethodGet, "/runs/r1/steps/7/stream"), s.operator().open(http.MethodGet, "/runs/r1/stream?step=7")
	defer traced.Body.Close()
	defer plain.Body.Close()
	pastruns.Trace(t, s.db, "r1", lines(7, 451, 452)...)
	next := int64(21)
	for stream := bufio.NewScanner(traced.Body); next <= 452 && stream.Scan(); {
		if data, _ := strings.CutPrefix(stream.Text(), "data: "); gjson.Get(data, "seq").Exists() {
			if gjson.Get(data, "seq").Int() != next {
				t.Fatalf("event %d is %s", next, data)
			}
			next++
		}
	}
	if next <= 452 {
		t.Errorf("the stream ended before event %d", next)
	}
	// A stream sends what it has of a trace first.
	if first, _ := bufio.NewReader(plain.Body).ReadString('\n'); first != "event: run\n" {
		t.Errorf("the stream that readers may open starts with %q", first)
	}
}
