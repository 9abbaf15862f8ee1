package run_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"proofmill/forge"
	"proofmill/internal/agent"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
)

func TestThePlanInForce(t *testing.T) {
	waiting := run.Plan{}
	approved := run.Plan{Approval: &run.Approval{}}
	replaced := run.Plan{Approval: &run.Approval{}, Replaced: true}
	number := func(plan *run.Plan) int {
		if plan == nil {
			return 0
		}
		return plan.Number
	}
	for _, tc := range []struct {
		name            string
		plans           []run.Plan
		latest, inForce int
		approvals       []int
	}{
		{"no plan", nil, 0, 0, nil},
		{"a plan waits", []run.Plan{waiting}, 1, 0, nil},
		{"an amendment waits", []run.Plan{approved, waiting}, 2, 1, []int{1}},
		{"an amendment was approved", []run.Plan{approved, approved}, 2, 2, []int{1, 2}},
		{"an approval does not outlive its plan", []run.Plan{replaced, waiting}, 2, 0, nil},
		{"a new plan was approved", []run.Plan{replaced, approved}, 2, 2, []int{2}},
	} {
		for i := range tc.plans {
			tc.plans[i].Number = i + 1
		}
		progress := run.Progress{Plans: tc.plans}
		var approvals []int
		for _, plan := range progress.Approvals() {
			approvals = append(approvals, plan.Number)
		}
		latest, inForce := number(progress.Plan()), number(progress.Approved())
		if latest != tc.latest || inForce != tc.inForce || !slices.Equal(approvals, tc.approvals) {
			t.Errorf("%s: latest %d, in force %d, approvals %v; want %d, %d, %v", tc.name, latest, inForce, approvals, tc.latest, tc.inForce, tc.approvals)
		}
	}
}

func TestAPlansDigestCoversWhatItSaysAndNothingElse(t *testing.T) {
	plan := run.Plan{Number: 1, Body: envelope.Plan{Summary: "Fix it", Writes: []string{"a.go"}}}
	// Evidence holds this digest, so it must not change from one release to the next.
	if want := run.Digest([]byte(`{"summary":"Fix it","steps":null,"writes":["a.go"],"criteria":null}`)); plan.Digest() != want {
		t.Errorf("digest = %s, want %s", plan.Digest(), want)
	}
	later := plan
	later.Number, later.Approval = 2, &run.Approval{}
	if later.Digest() != plan.Digest() {
		t.Error("an approval changes the digest")
	}
	later.Body.Writes = []string{"**"}
	if later.Digest() == plan.Digest() {
		t.Error("a wider scope has the same digest")
	}
	if got := run.Digest([]byte("abc")); got != "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" {
		t.Errorf("%s is not SHA-256's test vector", got)
	}
}

func TestLacksRedGreen(t *testing.T) {
	for _, tc := range []struct {
		name      string
		source    bool
		criterion judge.Criterion
		want      bool
	}{
		{"a must with the default proof", true, judge.Criterion{Priority: judge.Must}, false},
		{"only a should", true, judge.Criterion{Priority: judge.Should, Proof: judge.RedGreen}, true},
		{"only preserved behaviour", true, judge.Criterion{Priority: judge.Must, Proof: judge.Preserved}, true},
		{"no source is written", false, judge.Criterion{Priority: judge.Must, Proof: judge.Preserved}, false},
	} {
		plan := run.Plan{WritesSource: tc.source, Body: envelope.Plan{Criteria: []judge.Criterion{tc.criterion}}}
		if got := plan.LacksRedGreen(); got != tc.want {
			t.Errorf("%s: got %t", tc.name, got)
		}
	}
}

func TestARoundInProgressIsNotThePublishedOne(t *testing.T) {
	var progress run.Progress
	if progress.Round() != nil || progress.Published() != nil || progress.Gates() != nil {
		t.Error("a run with no rounds has one")
	}
	verdict := &judge.Verdict{Results: []judge.Result{{Name: "tests"}}}
	progress.Rounds = []run.Round{{Number: 1, Head: "a"}, {Number: 2, Head: "b", Verdict: verdict}, {Number: 3}}
	if progress.Round().Number != 3 || progress.Published().Number != 2 || progress.Gates() != nil {
		t.Errorf("latest %+v, published %+v, gates %v", progress.Round(), progress.Published(), progress.Gates())
	}
	progress.Round().Head, progress.Round().Verdict = "c", verdict
	if progress.Published().Number != 3 || len(progress.Gates()) != 1 {
		t.Errorf("after publishing: %+v", progress.Rounds)
	}
}

func TestWhatTheStepsAddUpTo(t *testing.T) {
	first := run.Spend{Time: time.Second, Tokens: 100, USD: 0.25, Attempts: 1}
	second := run.Spend{Time: 2 * time.Second, Tokens: 300, USD: 0.5, Attempts: 2}
	if got, want := first.Plus(second), (run.Spend{Time: 3 * time.Second, Tokens: 400, USD: 0.75, Attempts: 3}); got != want {
		t.Errorf("sum = %+v, want %+v", got, want)
	}
	progress := run.Progress{Spent: run.Spend{Time: time.Minute, Tokens: 450, USD: 1}, Steps: []run.Step{
		{Role: "builder", Agent: &agent.Description{Model: "small"}, Spent: first},
		{RefusedBy: []string{"scope", "tests"}},
		{Role: "builder", Agent: &agent.Description{Model: "large"}, Spent: second},
		{RefusedBy: []string{"tests"}},
	}}
	if got, want := progress.SpentOutsideSteps(), (run.Spend{Tokens: 50, USD: 0.25}); got != want {
		t.Errorf("spent outside steps = %+v, want %+v", got, want)
	}
	if got, want := progress.Refusals(), []string{"scope", "tests", "tests"}; !slices.Equal(got, want) {
		t.Errorf("refusals = %q, want %q", got, want)
	}
	if got, want := progress.Agents(), map[string]agent.Description{"builder": {Model: "large"}}; !maps.Equal(got, want) {
		t.Errorf("agents = %+v, want %+v", got, want)
	}
}

func TestOnlyASettledRunIsInactive(t *testing.T) {
	for state, want := range map[run.State]bool{
		run.Running: true, run.Waiting: true, run.Accepted: false, run.Refused: false, run.Failed: false, run.Aborted: false,
	} {
		if got := (run.Run{State: state}).Active(); got != want {
			t.Errorf("%s: active = %t", state, got)
		}
	}
}

func TestNamesOfARun(t *testing.T) {
	r := run.Run{Forge: "github", Repo: forge.Repo{ID: 42, Name: "may/change"}, Requested: "STRICT"}
	if r.RepoKey() != "github-42" || r.PipelineName() != "STRICT" {
		t.Errorf("key %q, pipeline %q", r.RepoKey(), r.PipelineName())
	}
	r.Setup = &run.Setup{Pipeline: &pipeline.Pipeline{Name: "strict"}}
	if r.PipelineName() != "strict" {
		t.Errorf("once it is read, the pipeline is %q", r.PipelineName())
	}
}
