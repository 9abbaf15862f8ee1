// Package proof works out how each criterion stands.
//
// A criterion is proved only by tests that were seen to pass on the change,
// and to do what its kind of proof asks of them before it.
package proof

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/judge"
	"proofmill/internal/judge/lineage"
	"proofmill/internal/judge/strength"
	"proofmill/internal/judge/suite"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/workspace"
)

// SnapshotsAlone is why tests that only compare snapshots prove nothing new.
const SnapshotsAlone = "Its tests only compare snapshots, which record whatever the code does. One of them must assert the behaviour itself."

// Prover proves criteria against one run of their tests on the change.
type Prover struct {
	*suite.Suite
	OnHead *testrun.Run
	// Result takes the commands that the proofs rest on.
	Result *judge.Result
}

// New returns a prover for the suite's run on the change.
func New(ctx context.Context, pass *judge.Pass, result *judge.Result) (Prover, error) {
	o, err := suite.Run(ctx, pass)
	if err != nil {
		return Prover{}, err
	}
	return Prover{Suite: o.Suite, OnHead: o.OnHead, Result: result}, nil
}

func with(proof judge.Proof, status judge.Status, note string) judge.Proof {
	proof.Status, proof.Note = status, note
	return proof
}

// Green holds when the criterion's tests ran and passed on the change.
func (p Prover) Green(criterion judge.Criterion) judge.Proof {
	proof := judge.Proof{Criterion: criterion, Status: judge.Passed}
	for _, name := range p.Expect.Tests[criterion.ID] {
		found := p.Resolve(p.OnHead, name)
		if len(found) == 0 && p.OnHead.Opaque() {
			continue
		}
		outcome := p.OutcomeOf(p.OnHead, name)
		// Nobody promised this test. If it fails, the suite does.
		if p.Expect.Inferred && outcome != suite.DidPass {
			continue
		}
		test := judge.ProofTest{Name: name, After: string(outcome)}
		if len(found) > 0 {
			test.Path = found[0].File
			test.HeldOut = p.Expect.IsHeldOutTest(test.Path, found[0].Path)
		}
		if outcome != suite.DidPass {
			proof = with(proof, judge.Failed, "Not all of its tests ran and passed.")
		}
		proof.Tests = append(proof.Tests, test)
	}
	switch {
	case len(proof.Tests) == 0 && p.OnHead.Opaque():
		return with(proof, judge.Unverified, suite.ExitStatusOnly)
	case len(proof.Tests) == 0:
		return with(proof, judge.Failed, "No test is named for it.")
	case proof.Status == judge.Passed && criterion.ProvedBy() != judge.Preserved && OnlySnapshots(p.Suite, p.TestsOf(p.OnHead, criterion)):
		return with(proof, judge.Failed, SnapshotsAlone)
	}
	return proof
}

// OnlySnapshots reports whether some tests check nothing but snapshots.
func OnlySnapshots(s *suite.Suite, tests []testresult.Test) bool {
	asserts := func(test testresult.Test) bool { return !test.Parent && !s.Paths.OnlySnapshots(test.File, s.Is(test)) }
	return len(tests) > 0 && !slices.ContainsFunc(tests, asserts)
}

// RedGreen holds when a test that passes now failed before, when run in the same way.
func (p Prover) RedGreen(ctx context.Context, criterion judge.Criterion) (judge.Proof, error) {
	proof := p.Green(criterion)
	if kept, holds := Kept(p.Pass, criterion); holds && proof.Status == judge.Passed && len(kept.Tests) == len(proof.Tests) {
		kept.Kept, kept.Code = true, nil
		return kept, nil
	}
	red, err := suite.Red.Of(ctx, p.Pass)
	if err != nil {
		return proof, err
	}
	turned := false
	for i, test := range proof.Tests {
		before := red.Of(test.Name)
		if proof.Status == judge.Passed {
			before, err = p.Comparable(ctx, test.Name)
			if err != nil {
				return proof, err
			}
		}
		p.Result.RestsOn("the new tests on the base", before.Run)
		proof.Tests[i].Before = string(p.OutcomeOf(before.Run, test.Name))
		wasRed := p.WasRed(before.Run, test.Name)
		if !wasRed && proof.Tests[i].Before == string(suite.NotBuilt) && p.Expect.Inferred {
			proof.Tests[i].Before = string(suite.DidPass) // as it did on the base, before a neighbour kept it from building
		}
		turned = turned || wasRed && p.turnedGreen(before.Run, test.Name)
	}
	if proof.Status == judge.Passed && !turned {
		const never = "None of its tests fails on the base with only the test changes applied, so none shows that the change does anything."
		return with(proof, judge.Failed, never), nil
	}
	if proof.Status != judge.Passed {
		return proof, nil
	}
	examined, err := strength.OfRed.Of(ctx, p.Pass)
	return p.weighed(proof, examined.Findings[criterion.ID]), err
}

// weighed adds what is known of whether the tests can fail.
func (p Prover) weighed(proof judge.Proof, finding strength.Finding) judge.Proof {
	p.Result.Commands = append(p.Result.Commands, slices.DeleteFunc(slices.Clone(finding.Runs.Commands), func(command workspace.Execution) bool {
		return slices.Contains(p.Result.Commands, command)
	})...)
	if !finding.Doubts() {
		proof.Fails = finding.Note
		return proof
	}
	proof.Doubted, proof.Suspect, proof.At = true, finding.Suspect, finding.At
	return with(proof, finding.Status, finding.Note)
}

// turnedGreen reports whether the very case that failed before passes now, and not just a sibling.
func (p Prover) turnedGreen(before *testrun.Run, name string) bool {
	failed := testresult.Filter(p.Resolve(before, name), func(test testresult.Test) bool { return test.Status == testresult.Failed && !test.Parent })
	return len(failed) == 0 || slices.ContainsFunc(failed, p.OnHead.Passed)
}

// Preserved holds when the criterion's tests pass before and after.
func (p Prover) Preserved(ctx context.Context, criterion judge.Criterion) (judge.Proof, error) {
	proof := p.Green(criterion)
	for i, test := range proof.Tests {
		before, err := OutcomeBefore(ctx, p.Suite, test.Name)
		if err != nil {
			return proof, err
		}
		proof.Tests[i].Before = string(before)
		if before != suite.DidPass && proof.Status == judge.Passed {
			proof = with(proof, judge.Failed, "Not all of its tests pass on the base, so they do not show that anything was preserved.")
		}
	}
	return proof, nil
}

// OutcomeBefore takes an old test in its base version, under its old name if it
// was renamed, and a new one as it is written.
func OutcomeBefore(ctx context.Context, s *suite.Suite, name string) (suite.Outcome, error) {
	if len(s.OnBase.Find(name)) > 0 {
		return s.OutcomeOf(s.OnBase, name), nil
	}
	red, err := suite.Red.Of(ctx, s.Pass)
	if err != nil {
		return "", err
	}
	seen := red.Of(name)
	switch outcome := s.OutcomeOf(seen.Run, name); {
	case outcome == suite.NotBuilt:
		return outcomeApart(ctx, s, name)
	case !outcome.Failed() || seen.Selection.Names == nil:
		return outcome, nil
	}
	// It may need an earlier test of its file.
	tree, err := s.RedTree(ctx)
	if err != nil {
		return "", err
	}
	seen, err = s.See(ctx, tree, seen.Selection.Wider())
	if err != nil {
		return "", err
	}
	return s.OutcomeOf(seen.Run, name), nil
}

// outcomeApart is for a test that did not build, which may be the fault of a neighbour that was written for the new code.
func outcomeApart(ctx context.Context, s *suite.Suite, name string) (suite.Outcome, error) {
	permitted, err := lineage.Permitted.Of(ctx, s.Pass)
	if err != nil {
		return "", err
	}
	if permitted.IsRenamed(s, name) {
		return suite.DidPass, nil
	}
	homes := suite.Homes(s.Pass, name)
	if len(homes) != 1 {
		return suite.NotBuilt, nil
	}
	tree, err := s.Bench.Edit(ctx, s.Base, judge.EntriesOf(s.After, homes...))
	if err != nil {
		return "", err
	}
	named, err := s.RunNamed(ctx, tree, []string{name})
	if err != nil {
		return "", err
	}
	return s.OutcomeOf(named.Of(name).Run, name), nil
}

// Report turns how a criterion stands into a finding.
func (p Prover) Report(proof judge.Proof) {
	at := proof.At
	var tests []string
	for _, test := range proof.Tests {
		if found := p.Resolve(p.OnHead, test.Name); at.Path == "" && len(found) > 0 {
			at = p.Locate(found[0])
		}
		if test.Before == "" {
			tests = append(tests, fmt.Sprintf("%q %s.", test.Name, test.After))
		} else {
			tests = append(tests, fmt.Sprintf("%q %s before, and %s now.", test.Name, test.Before, test.After))
		}
	}
	severity := judge.Warning
	switch {
	case proof.Status == judge.Passed:
		severity = judge.Notice
	case proof.Status == judge.Failed && proof.Priority == judge.Must:
		severity = judge.Failure
	}
	if proof.Status == judge.Passed && len(tests) == 0 {
		tests = []string{"proved by " + proof.ProvedBy() + "."}
	}
	if proof.Fails != "" && proof.ProvedBy() == judge.RedGreen {
		tests = append(tests, proof.Sensitivity())
	}
	if proof.Kept {
		tests = append(tests, "The failures were seen for the last commit; neither the code nor these tests changed since.")
	}
	p.Result.Add(severity, at, proof.ID+": "+strings.TrimSpace(proof.Note+" "+strings.Join(tests, " ")))
}

// Account says how some named tests ended.
func Account(s *suite.Suite, named suite.Named, names []string) string {
	var text strings.Builder
	for _, name := range names {
		fmt.Fprintf(&text, " %q %s.", name, s.OutcomeOf(named.Of(name).Run, name))
	}
	return text.String()
}
