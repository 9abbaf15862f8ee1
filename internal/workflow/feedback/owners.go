package feedback

import (
	"context"
	"slices"

	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/secrets"
	"proofmill/internal/lang"
)

// isTesters reports whether a finding is in what only the tester may change.
func isTesters(pass *judge.Pass, f judge.Finding) bool {
	if pass.Expect.TesterFiles[f.Path] == "" || pass.Expect.IsExempt(f.Path) {
		return false
	}
	return pass.Paths.IsTest(f.Path) || slices.ContainsFunc(pass.Paths.InlineTests(f.Path, pass.Text(pass.After[f.Path])), func(t lang.InlineTest) bool {
		return t.FirstLine <= f.Line && f.Line <= t.LastLine && slices.Contains(pass.Expect.TesterInline[f.Path], t.Digest())
	})
}

// splitByOwner takes the findings that are the tester's out of the repository's own gates, and returns them apart.
func splitByOwner(pass *judge.Pass, verdict judge.Verdict) (builders, testers judge.Verdict) {
	for _, r := range verdict.Results {
		theirs := r
		theirs.Findings = slices.DeleteFunc(slices.Clone(r.Findings), func(f judge.Finding) bool { return f.Severity != judge.Failure || !isTesters(pass, f) })
		if r.Blocks() && r.AllPlaced && len(theirs.Findings) > 0 {
			testers.Results = append(testers.Results, theirs)
			r.Findings = slices.DeleteFunc(slices.Clone(r.Findings), func(f judge.Finding) bool { return isTesters(pass, f) })
			if !slices.ContainsFunc(r.Findings, func(f judge.Finding) bool { return f.Severity == judge.Failure && f.Path != "" }) {
				continue
			}
		}
		builders.Results = append(builders.Results, r)
	}
	return builders, testers
}

// runPastTestersFindings goes on with the later gates when all that has failed is linters' findings in the tester's files,
// since a type checker also finds there what the code lacks. It returns the gates that it ran.
func runPastTestersFindings(ctx context.Context, pass *judge.Pass, chosen []judge.Gate, verdict *judge.Verdict) ([]judge.Gate, error) {
	builders, testers := splitByOwner(pass, *verdict)
	if builders.Refused() {
		return chosen, nil
	}
	rest := slices.DeleteFunc(slices.Clone(chosen), func(gate judge.Gate) bool {
		_, failed := testers.Result(gate.Name)
		return failed
	})
	later, err := judge.Run(ctx, pass, rest)
	if err != nil {
		return nil, err
	}
	for _, result := range verdict.Results {
		if _, again := later.Result(result.Name); result.Blocks() && !again {
			later.Results = append(later.Results, result)
		}
	}
	if secrets.OnlyGeneric.Of(verdict) {
		secrets.OnlyGeneric.Set(&later, true)
	}
	*verdict = later
	return rest, nil
}
