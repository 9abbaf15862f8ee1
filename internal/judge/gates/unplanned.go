package gates

import (
	"context"
	"slices"
	"strings"
	"sync"

	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/accounted"
	"proofmill/internal/judge/gates/criteria"
	"proofmill/internal/judge/gates/heldout"
	"proofmill/internal/judge/gates/manual"
	"proofmill/internal/judge/gates/tests"
	"proofmill/internal/judge/inferred"
	"proofmill/internal/judge/suite"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/text/usertext"
)

// judgeUnplanned judges a change that came with no expectations.
func judgeUnplanned(ctx context.Context, pass *judge.Pass, gates []judge.Gate) (judge.Verdict, error) {
	if len(pass.Files) == 0 {
		return judge.Verdict{Tree: pass.Tree, Results: []judge.Result{}}, nil
	}
	gates = slices.DeleteFunc(slices.Clone(gates), func(gate judge.Gate) bool {
		return slices.Contains([]string{criteria.Gate.Name, heldout.Gate.Name, manual.Gate.Name}, gate.Name)
	})
	for i, gate := range gates {
		// A run has a plan that a person approved. Here nothing else speaks for a file.
		gates[i].Advisory = gate.Advisory && gate.Name != accounted.Gate.Name
	}
	base, err := pass.Bench.Baseline(ctx)
	if err != nil {
		return judge.Verdict{}, err
	}
	var whole sync.WaitGroup
	defer whole.Wait()
	if base.Problem != nil {
		gates = withoutRunning(gates, *base.Problem)
	} else if err := infer(ctx, pass, &whole); err != nil {
		return judge.Verdict{}, err
	}
	verdict, err := judge.Run(ctx, pass, gates)
	if inferred.FirstBehaviour(pass) == "" && len(pass.Changed(pass.Paths.IsTest)) == 0 {
		needsNoProof(&verdict)
	}
	return verdict, err
}

// infer finds the claims while the whole suite runs.
func infer(ctx context.Context, pass *judge.Pass, whole *sync.WaitGroup) error {
	s, err := suite.Of(ctx, pass)
	if err != nil {
		return err
	}
	whole.Go(func() { _, _ = pass.Bench.Test(ctx, s.Judged, testcmd.Everything()) }) // whoever needs it meets any error again
	// Where only comments changed, a test that turns green must be reading them.
	if inferred.FirstBehaviour(pass) == "" && len(pass.Changed(pass.Paths.IsSourceCode)) == 0 {
		return nil
	}
	names, err := inferred.Claims(ctx, pass)
	if len(names) > 0 {
		pass.Expect.Criteria, pass.Expect.Tests = []judge.Criterion{inferred.Claim}, map[string][]string{inferred.Claim.ID: names}
	}
	return err
}

// withoutRunning is for a base that cannot be tested, against which no run of the change would say anything.
func withoutRunning(gates []judge.Gate, problem testrun.Problem) []judge.Gate {
	for i, gate := range gates {
		if gate.Stage == judge.Reading {
			continue
		}
		result := judge.LeftOut("The base cannot be tested.")
		if gate.Name == tests.Gate.Name {
			result = judge.Result{}.Unless(problem.Cause)
			result.Add(judge.Warning, judge.Place{}, whatStopped(problem))
		}
		gates[i].Needs, gates[i].Run = nil, func(context.Context, *judge.Pass) (judge.Result, error) { return result, nil }
	}
	return gates
}

func whatStopped(problem testrun.Problem) string {
	advice := "Say in the base's .proofmill/config.yml how it is set up and tested, or fix the base."
	lines := []string{testresult.Cause(problem.Output), problem.Refusal, advice, usertext.Tail(problem.Output, judge.MaxMessage/2)}
	return strings.TrimSpace(strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n"))
}

// needsNoProof is for a change of docs or comments alone, which a suite that shows little cannot put in doubt.
func needsNoProof(verdict *judge.Verdict) {
	verdict.Results = slices.DeleteFunc(verdict.Results, func(r judge.Result) bool {
		placed := slices.ContainsFunc(r.Findings, func(f judge.Finding) bool { return f.Path != "" && r.Name != tests.Gate.Name })
		if r.Status != judge.Unverified || placed {
			return false
		}
		verdict.LeftOut = append(verdict.LeftOut, judge.Omission{Name: r.Name, Reason: "Only docs or comments changed. " + r.Summary})
		return true
	})
}
