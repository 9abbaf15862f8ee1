// Package excuse decides which failures do not count against a change.
//
// An excuse covers one test and nothing round it. It needs this run to have
// seen the base fail that test in the same way, or to have seen that the test is flaky.
package excuse

import (
	"context"
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/suite"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// The reasons why a failure does not count.
const (
	FailsOnBase = "it fails in the same way on the untouched base"
	flakyOnBase = "it also fails now and then in reruns on the untouched base"
	listedFlaky = "the base's config lists it as flaky, and it passes now and then"
)

// Excuses holds, by each test's ID, why its failure does not count.
type Excuses map[string]string

// For returns the reason, or "" if the failure counts.
func (e Excuses) For(test testresult.Test) string { return e[test.ID()] }

// OnHead excuses the failures of the suite on the change.
var OnHead = judge.NewFact(func(ctx context.Context, pass *judge.Pass) (Excuses, error) {
	o, err := suite.Run(ctx, pass)
	if err != nil {
		return nil, err
	}
	failures := o.OnHead.Failures()
	j, err := newJudgement(ctx, o.Suite, o.Judged)
	if err != nil {
		return nil, err
	}
	j.excuseFollowed(o.OnHead)
	failures = j.unexcused(failures)
	old := testresult.Filter(failures, func(test testresult.Test) bool { return MayCover(o.Suite, test) })
	// Reruns cannot save a change that has other failures.
	j.mayRerun = o.OnHead.Incomplete == "" && !o.Partial && len(old) == len(failures)
	if err := j.excuse(ctx, old); err != nil {
		return nil, err
	}
	if j.mayRerun && len(j.unexcused(failures)) == 0 {
		_, err = j.inherited(ctx, testresult.Filter(FailedParents(o.OnHead, j.excuses), o.Unchanged))
	}
	return j.excuses, err
})

// MayCover reports whether a test's failure could be the base's. A person may edit a test that cannot pass here,
// as one that needs a system service; a plan's tester has no such reason.
func MayCover(s *suite.Suite, test testresult.Test) bool {
	if s.Expect.Inferred && s.OnBase.Failed(test) {
		return true
	}
	_, existed := s.OnBase.Get(test)
	return (existed || slices.ContainsFunc(s.Formers(test), testresult.Is(testresult.Failed))) && s.Unchanged(test)
}

// FailedParents lists the failed parents that have something of their own to
// say. Their failed tests explain that they failed, but not what they said.
func FailedParents(run *testrun.Run, excuses Excuses) []testresult.Test {
	// Where a test is flaky, the base's run has no failed parent to compare with.
	hasFlaky := map[string]bool{}
	for _, test := range run.Failures() {
		hasFlaky[test.Suite] = hasFlaky[test.Suite] || excuses.For(test) != FailsOnBase
	}
	return testresult.Filter(run.Tests, func(t testresult.Test) bool {
		return t.Parent && t.Status == testresult.Failed && t.Message != "" && !hasFlaky[t.Suite]
	})
}

// InTree excuses some failures of the base's own tests in another tree.
func InTree(ctx context.Context, s *suite.Suite, tree string, failures []testresult.Test) (Excuses, error) {
	j, err := newJudgement(ctx, s, tree)
	if err != nil {
		return nil, err
	}
	j.mayRerun = true
	return j.excuses, j.excuse(ctx, failures)
}

// judgement weighs the failures that were seen in one tree.
type judgement struct {
	*suite.Suite
	tree     string
	files    map[string]git.Entry
	mayRerun bool
	excuses  Excuses
}

func newJudgement(ctx context.Context, s *suite.Suite, tree string) (*judgement, error) {
	files, err := s.Bench.Files(ctx, tree)
	return &judgement{Suite: s, tree: tree, files: files, excuses: Excuses{}}, err
}

func (j *judgement) unexcused(tests []testresult.Test) []testresult.Test {
	return testresult.Filter(tests, func(test testresult.Test) bool { return j.excuses.For(test) == "" })
}

func (j *judgement) excuse(ctx context.Context, failures []testresult.Test) error {
	suspects, err := j.inherited(ctx, failures)
	if err != nil || !j.mayRerun {
		return err
	}
	return j.flaky(ctx, suspects)
}

// baseRerun is the whole suite on the base once more, in a fresh checkout.
var baseRerun = judge.NewFact(func(ctx context.Context, pass *judge.Pass) (*testrun.Run, error) {
	return pass.Checkout().Retest(ctx, pass.Base, testcmd.Everything())
})

// inherited excuses what the base's whole suite fails alike, and returns the tests that it was seen to pass.
func (j *judgement) inherited(ctx context.Context, failures []testresult.Test) (passedOnBase []testresult.Test, err error) {
	for _, test := range failures {
		var first testresult.Test
		if formers := j.Formers(test); len(formers) > 0 {
			first = formers[0]
		}
		if first.Status != testresult.Failed {
			passedOnBase = append(passedOnBase, test)
			continue
		}
		if j.sameWay(first, test) {
			j.excuses[test.ID()] = FailsOnBase
			continue
		}
		if !j.mayRerun {
			continue
		}
		again, err := baseRerun.Of(ctx, j.Pass)
		if err != nil {
			return nil, err
		}
		switch second, _ := again.Get(first); {
		case second.Status != testresult.Failed:
			passedOnBase = append(passedOnBase, test)
		case j.sameWay(second, test) || j.sameButForNoise(first, second, test):
			j.excuses[test.ID()] = FailsOnBase
		}
	}
	return slices.Clip(passedOnBase), nil
}
