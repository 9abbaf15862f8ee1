// Package feedback is the one way from a verdict to an agent.
//
// The builder hears nothing that was read from a held-out file or printed beside one, whether the gate
// blocks or advises: for the builder, the change is judged again without those files. The tester
// hears none of the builder's code.
package feedback

import (
	"context"
	"slices"

	"proofmill/internal/judge"
	"proofmill/internal/judge/gates"
	"proofmill/internal/judge/gates/behaviour"
	"proofmill/internal/judge/gates/integrity"
	"proofmill/internal/judge/gates/necessity"
	"proofmill/internal/judge/gates/secrets"
	"proofmill/internal/judge/testrun"
)

// Feedback is all that agents may be told of one verdict.
type Feedback struct {
	// Builder says what stands against a change, or what leaves it in doubt.
	Builder string
	// Advisories are the advisory gates' findings in a change that was not refused, for the builder.
	Advisories []judge.Finding
	// Differences are those in behaviour that need a person, for the builder. They are set only if nothing else leaves the change in doubt.
	Differences []behaviour.Difference
	// Tester says what the tester has to correct. It is empty unless Blame is set.
	Tester string
	Blame  Blame
	// Undeclared are edits to existing tests that a person may approve. It is set only if nothing else stands against the change.
	Undeclared []judge.TestChange
}

// Redacted returns a copy in which all free text has been through redact.
func (f Feedback) Redacted(redact func(string) string) Feedback {
	f.Builder, f.Tester = redact(f.Builder), redact(f.Tester)
	f.Advisories = judge.Verdict{Results: []judge.Result{{Findings: f.Advisories}}}.Redacted(redact).Results[0].Findings
	var verdict judge.Verdict
	behaviour.Differences.Set(&verdict, f.Differences)
	verdict = verdict.Redacted(redact)
	f.Differences = behaviour.Differences.Of(&verdict)
	return f
}

// Blame is why a refusal goes to the tester.
type Blame int

const (
	// NotTheTester leaves the refusal to the builder.
	NotTheTester Blame = iota
	// HeldOutFails means that only held-out tests fail.
	HeldOutFails
	// HollowTests means that a criterion's tests cannot fail.
	HollowTests
	// LintInTests means that all that fails is findings of linters, or possible secrets, in the tester's files.
	LintInTests
	// UnfitTests means that the tests were refused before any code was written.
	UnfitTests
)

// Judge runs some gates, and says what each agent may be told of the verdict.
func Judge(ctx context.Context, bench *testrun.Workbench, request gates.Request, chosen []judge.Gate) (verdict judge.Verdict, told Feedback, err error) {
	err = gates.With(ctx, bench, request, func(pass *judge.Pass) (err error) {
		verdict, err = gates.Run(ctx, pass, chosen)
		switch {
		case err != nil || pass.Expect.Inferred: // no agent wrote an inferred change
		case verdict.Refused():
			told, err = ofRefusal(ctx, pass, chosen, &verdict)
		default:
			if told, err = ofAdvisories(ctx, pass, chosen, verdict); err == nil {
				err = told.addDoubts(ctx, pass, chosen, verdict)
			}
		}
		return err
	})
	return verdict, told, err
}

// JudgeTests judges the tester's work before any code is written.
func JudgeTests(ctx context.Context, bench *testrun.Workbench, request gates.Request, chosen []judge.Gate) (verdict judge.Verdict, told Feedback, err error) {
	err = gates.With(ctx, bench, request, func(pass *judge.Pass) (err error) {
		verdict, err = judge.Run(ctx, pass, chosen)
		if err == nil && secrets.OnlyGeneric.Of(&verdict) { // a person is asked once, about the finished work
			verdict, err = judge.Run(ctx, pass, slices.DeleteFunc(slices.Clone(chosen), func(gate judge.Gate) bool { return gate.Name == secrets.Gate.Name }))
		}
		return err
	})
	if verdict.Refused() {
		told = Feedback{Tester: failures(verdict, nil), Blame: UnfitTests}
	}
	return verdict, told, err
}

// ofRefusal may run more gates to learn who caused the refusal, and adds what they say to the verdict.
func ofRefusal(ctx context.Context, pass *judge.Pass, chosen []judge.Gate, verdict *judge.Verdict) (told Feedback, err error) {
	if chosen, err = runPastTestersFindings(ctx, pass, chosen, verdict); err != nil {
		return told, err
	}
	builders, testers := splitByOwner(pass, *verdict)
	if !builders.Refused() {
		const dispute = "All that stands against the change is findings in the tester's files, " +
			"which you may not change. Dispute one of its tests to have them corrected."
		return Feedback{Builder: dispute, Tester: failures(testers, builderLines(pass)), Blame: LintInTests}, nil
	}
	if !slices.ContainsFunc(builders.Results, func(r judge.Result) bool { return r.Blocks() && r.Name != integrity.Gate.Name }) {
		told.Undeclared = integrity.Undeclared.Of(verdict)
	}
	if told.Tester = suspicions(*verdict, judge.SuspectTests); told.Tester != "" {
		told.Blame = HollowTests
	}
	visible, err := visibleVerdict(ctx, pass, chosen, *verdict)
	if err != nil || visible.Refused() || told.Blame == HollowTests {
		builders, _ = splitByOwner(pass, visible)
		told.Builder = failures(builders, nil)
		return told, err
	}
	blameHeldOut(verdict)
	told.Tester, told.Blame = failures(*verdict, builderLines(pass)), HeldOutFails
	told.Builder = "Every test that you can see passes, but a test that was held out from you fails" + failedCriteria(pass, *verdict) +
		". Read the brief and the criteria again, and make the behaviour right in general, not only for the cases that you can see."
	return told, nil
}

func ofAdvisories(ctx context.Context, pass *judge.Pass, chosen []judge.Gate, verdict judge.Verdict) (told Feedback, err error) {
	for _, gate := range chosen {
		result, _ := verdict.Result(gate.Name)
		if result.Status != judge.Failed {
			continue
		}
		// Mutation testing takes minutes, and its findings quote nothing but the source.
		if gate.Name != necessity.Gate.Name {
			visible, err := visibleVerdict(ctx, pass, []judge.Gate{gate}, verdict)
			if err != nil {
				return told, err
			}
			result, _ = visible.Result(gate.Name)
		}
		if result.Status == judge.Failed {
			told.Advisories = append(told.Advisories, judge.Finding{Gate: gate.Name, Message: result.Summary})
			told.Advisories = append(told.Advisories, withoutHeldOut(pass, result.Findings)...)
		}
	}
	return told, nil
}
