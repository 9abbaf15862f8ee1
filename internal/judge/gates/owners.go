package gates

import (
	"context"
	"slices"

	"proofmill/internal/judge"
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

// forBuilder takes the findings that are the tester's out of the repository's own gates, and returns them apart.
func forBuilder(pass *judge.Pass, verdict judge.Verdict) (builders, testers judge.Verdict) {
	for _, r := range verdict.Results {
		theirs := r
		theirs.Findings = slices.DeleteFunc(slices.Clone(r.Findings), func(f judge.Finding) bool { return f.Severity != judge.Failure || !isTesters(pass, f) })
		if r.Blocks() && r.Placed && len(theirs.Findings) > 0 {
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

// pastTesters goes on with the later gates when all that has failed is findings in the tester's files, since a
// type checker also finds there what the code lacks. The tester is told only if those pass. It returns the gates that it ran.
func pastTesters(ctx context.Context, pass *judge.Pass, gates []judge.Gate, verdict *judge.Verdict) ([]judge.Gate, error) {
	builders, testers := forBuilder(pass, *verdict)
	if builders.Refused() {
		return gates, nil
	}
	rest := slices.DeleteFunc(slices.Clone(gates), func(gate judge.Gate) bool { return resultOf(testers, gate) >= 0 })
	later, err := judge.Run(ctx, pass, rest)
	if err != nil {
		return nil, err
	}
	if !later.Refused() {
		later.TesterFindings = failures(testers, builderLines(pass))
		later.Feedback = "All that stands against the change is findings of the repository's own checks in the tester's files, which you may not change. Dispute one of its tests to have them mended."
	}
	later.Results = append(later.Results, slices.DeleteFunc(slices.Clone(verdict.Results), func(r judge.Result) bool { return !r.Blocks() })...)
	*verdict = later
	return rest, nil
}
