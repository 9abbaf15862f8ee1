package judge_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/testkit/judgetest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

func ending(name string, stage judge.Stage, status judge.Status) judge.Gate {
	return judge.Gate{Name: name, Stage: stage, Run: func(context.Context, *judge.Pass) (judge.Result, error) {
		return judge.Result{Status: status}, nil
	}}
}

func failFast(name string, status judge.Status) judge.Gate {
	gate := ending(name, judge.Reading, status)
	gate.FailFast = true
	return gate
}

func summary(verdict judge.Verdict) string {
	var parts []string
	for _, result := range verdict.Results {
		parts = append(parts, result.Name+" "+string(result.Status))
	}
	for _, omission := range verdict.LeftOut {
		parts = append(parts, omission.Name+" left out")
	}
	return strings.Join(parts, ", ")
}

func TestWhichGatesRun(t *testing.T) {
	advisory := ending("a", judge.Reading, judge.Failed)
	advisory.Advisory = true
	late := ending("late", judge.Running, judge.Passed)
	f := judgetest.Of(t, config.Config{}, judgetest.Files{"a.txt": "1"})
	head := f.Change(judgetest.Files{"a.txt": "2"})
	for _, tc := range []struct {
		name     string
		inferred bool
		gates    []judge.Gate
		want     string
		grade    judge.Grade
	}{
		{"cheap stages first", false, []judge.Gate{late, ending("a", judge.Reading, judge.Unverified)}, "a unverified, late passed", judge.Review},
		{
			"a failure ends its stage, and leaves the later ones out", false,
			[]judge.Gate{ending("a", judge.Reading, judge.Failed), ending("b", judge.Reading, judge.Passed), late}, "a failed, b passed, late left out", judge.Refused,
		},
		{"an advisory failure leaves nothing out", false, []judge.Gate{advisory, late}, "a failed, late passed", judge.Clean},
		{"with no plan, all gates run", true, []judge.Gate{ending("a", judge.Reading, judge.Failed), late}, "a failed, late passed", judge.Refused},
		{"a gate with nothing to judge", false, []judge.Gate{ending("a", judge.Reading, "")}, "a left out", judge.Clean},
		{"a fail-fast part that fails stands for its gate", false, []judge.Gate{late, failFast("late", judge.Failed)}, "late failed", judge.Refused},
		{"a fail-fast part cannot pass its gate", false, []judge.Gate{ending("a", judge.Running, judge.Failed), failFast("a", judge.Passed)}, "a failed", judge.Refused},
		{"with no plan, no fail-fast part runs", true, []judge.Gate{late, failFast("late", judge.Failed)}, "late passed", judge.Clean},
	} {
		f.Expect.Inferred = tc.inferred
		if verdict := f.Judge(head, tc.gates...); summary(verdict) != tc.want || verdict.Grade() != tc.grade {
			t.Errorf("%s: %s, so %s", tc.name, summary(verdict), verdict.Grade())
		}
	}
}

func TestANeedRunsOnceAndBesideTheGatesBeforeIt(t *testing.T) {
	started, calls := make(chan struct{}), 0
	fact := judge.NewFact(func(context.Context, *judge.Pass) (judge.Status, error) {
		calls++
		close(started)
		return judge.Passed, nil
	})
	first := judge.Gate{Name: "first", Run: func(context.Context, *judge.Pass) (judge.Result, error) {
		<-started
		return judge.Result{Status: judge.Passed}, nil
	}}
	second := judge.Gate{Name: "second", Needs: []judge.Need{fact, fact}, Run: func(ctx context.Context, pass *judge.Pass) (judge.Result, error) {
		status, err := fact.Of(ctx, pass)
		return judge.Result{Status: status}, err
	}}
	f := judgetest.Of(t, config.Config{}, judgetest.Files{"a.txt": "1"})
	if got := summary(f.Judge(f.Options.Base, first, second)); got != "first passed, second passed" || calls != 1 {
		t.Errorf("%s, with %d calls", got, calls)
	}
}

func TestAGatesErrorGivesNoVerdict(t *testing.T) {
	trouble := errors.New("the disk is gone")
	broken := judge.Gate{Name: "broken", Run: func(context.Context, *judge.Pass) (judge.Result, error) {
		return judge.Result{Status: judge.Passed}, trouble
	}}
	f := judgetest.Of(t, config.Config{}, judgetest.Files{"a.txt": "1"})
	f.WithPass(f.Options.Base, func(pass *judge.Pass) error {
		if verdict, err := judge.Run(t.Context(), pass, []judge.Gate{broken}); !errors.Is(err, trouble) || len(verdict.Results) > 0 {
			t.Errorf("%+v, %v", verdict, err)
		}
		return nil
	})
}

func TestOnlyTheWeightiestFindingsAreKept(t *testing.T) {
	var r judge.Result
	for range 250 {
		r.Add(judge.Notice, judge.Place{}, "minor")
	}
	r.Add(judge.Failure, judge.Place{Path: "a.go", Line: 3}, "major")
	findings := r.Conclude("", "").Labelled(judge.Gate{Name: "a"}).Findings
	want := judge.Finding{Gate: "a", Severity: judge.Failure, Path: "a.go", Line: 3, Message: "major"}
	if len(findings) != 201 || findings[0] != want || findings[200].Message != "51 more findings left out." {
		t.Errorf("%d findings, from %+v to %+v", len(findings), findings[0], findings[len(findings)-1])
	}
}
