package proof

import (
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/inferred"
	"proofmill/internal/lang"
)

// Kept returns a criterion's earlier proof if neither the code nor its tests have changed since. Its tests must still be seen to pass.
func Kept(pass *judge.Pass, criterion judge.Criterion) (judge.Proof, bool) {
	earlier := pass.Earlier
	if earlier == nil || !slices.Equal(earlier.Tests[criterion.ID], pass.Expect.Tests[criterion.ID]) {
		return judge.Proof{}, false
	}
	for _, proof := range earlier.Verdict.Criteria {
		if proof.Criterion == criterion && proof.Status == judge.Passed {
			return proof, !slices.ContainsFunc(earlier.Changes, func(c git.Change) bool { return mayAlter(pass, c, proof) })
		}
	}
	return judge.Proof{}, false
}

// mayAlter is false of docs, of comments in source, and of a new file of tests that is built apart from the proof's.
// Any old file of tests may be a helper to the proof's, and a comment in a test may be what it expects.
func mayAlter(pass *judge.Pass, change git.Change, proof judge.Proof) bool {
	paths, file := pass.Paths, change.Path
	switch {
	case paths.IsDoc(file):
		return false
	case paths.IsTest(file):
		builtWith := func(test judge.ProofTest) bool {
			return test.Path == "" || paths.BuildUnit(test.Path) == paths.BuildUnit(file)
		}
		return change.Old.Blob != "" || !paths.IsNamedAsTest(file) || paths.IsSupport(file) || slices.ContainsFunc(proof.Tests, builtWith)
	case paths.IsSourceCode(file) && inferred.IsInert(pass, change):
		same := func(a, b lang.InlineTest) bool { return a.Digest() == b.Digest() }
		return !slices.EqualFunc(paths.InlineTests(file, pass.Text(change.Old)), paths.InlineTests(file, pass.Text(change.New)), same)
	}
	return true
}
