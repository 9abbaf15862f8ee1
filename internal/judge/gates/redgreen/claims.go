package redgreen

import (
	"context"
	"slices"

	"proofmill/internal/judge"
	"proofmill/internal/judge/inferred"
	"proofmill/internal/judge/proof"
	"proofmill/internal/judge/strength"
	"proofmill/internal/judge/suite"
)

// judgeClaims is the gate for a change that nobody promised a test for. It refuses nothing.
func judgeClaims(ctx context.Context, pass *judge.Pass) (judge.Result, error) {
	var r judge.Result
	source := inferred.FirstBehaviour(pass)
	if source == "" {
		return judgeComments(ctx, pass)
	}
	prover, err := proof.New(ctx, pass, &r)
	if err != nil {
		return r, err
	}
	if len(pass.Expect.Criteria) == 0 {
		return untested(prover, source), nil
	}
	p, err := prover.RedGreen(ctx, inferred.Claim)
	if err != nil {
		return r, err
	}
	r.RestsOn("the suite on the change", prover.OnHead)
	if turned := slices.DeleteFunc(slices.Clone(p.Tests), passedBefore); len(turned) > 0 {
		p.Tests = turned
	}
	at := p.At
	if at.Path == "" && len(p.Tests) > 0 {
		at = prover.Locate(prover.Resolve(prover.OnHead, p.Tests[0].Name)[0])
	}
	switch {
	case len(p.Tests) == 0:
		return untested(prover, source), nil
	case p.Status == judge.Passed:
		r = r.Conclude(judge.Plural(len(p.Tests), "test")+" went from red to green.", "")
	case p.Suspect == judge.SuspectSource:
		r.Add(judge.Warning, at, p.Note)
		r = r.Unless("The source may be made to pass its tests, and not to work.")
	default:
		p.Status = judge.Unverified
		r.Add(judge.Warning, at, p.Note)
		r = r.Unless("No test shows what the change does.")
	}
	r.Criteria = []judge.Proof{p}
	return r, nil
}

// judgeComments is for a change of no behaviour, which needs no test, but must not pretend to have one.
func judgeComments(ctx context.Context, pass *judge.Pass) (r judge.Result, err error) {
	var examined strength.Examined
	if len(pass.Expect.Criteria) > 0 {
		examined, err = strength.OfRed.Of(ctx, pass)
	}
	finding := examined.Findings[inferred.Claim.ID]
	if err != nil || !finding.Doubts() {
		return judge.LeftOut("Only docs, comments or tests changed."), err
	}
	r.Add(judge.Warning, judge.Place{Path: pass.Changed(pass.Paths.IsSourceCode)[0].Path}, finding.Note)
	return r.Unless("A test depends on the text of a comment."), nil
}

func passedBefore(test judge.ProofTest) bool { return test.Before == string(suite.DidPass) }

func untested(prover proof.Prover, source string) judge.Result {
	var r judge.Result
	if prover.OnHead.Opaque() && len(prover.TestChanges) > 0 {
		return r.Unless(suite.ExitStatusOnly)
	}
	r.Add(judge.Warning, judge.Place{Path: source}, "This changed, and no new or changed test passes with it.")
	return r.Unless("No test shows what the change does.")
}
