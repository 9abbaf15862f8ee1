// Package criteria is the gate that each criterion which must hold has its proof.
package criteria

import (
	"context"
	"fmt"
	"strings"

	"proofmill/internal/judge"
	"proofmill/internal/judge/proof"
	"proofmill/internal/lang"
)

const name = judge.CriteriaGate

// Gate proves each criterion in the way that its plan names.
var Gate = judge.Gate{Name: name, Stage: judge.Running, Run: run}

func run(ctx context.Context, pass *judge.Pass) (judge.Result, error) {
	var r judge.Result
	prover, err := proof.New(ctx, pass, &r)
	if err != nil {
		return r, err
	}
	unverified, judged := "", 0
	for _, criterion := range pass.Expect.Criteria {
		p, err := prove(ctx, prover, criterion)
		if err != nil {
			return r, err
		}
		must := criterion.Priority == judge.Must
		// This gate asks only that the tests pass now and can fail; red-green asks that they failed before.
		own := p
		if criterion.ProvedBy() == judge.RedGreen && must && !pass.DocsOnly() && !p.Doubted {
			own = prover.Green(criterion)
		}
		if p.Status == judge.Failed && !must {
			p.Status = judge.Unverified
		}
		r.Criteria = append(r.Criteria, p)
		if criterion.ProvedBy() == judge.Manual {
			continue
		}
		judged++
		prover.Report(own)
		if own.Status == judge.Unverified && must {
			unverified = criterion.ID + " is not verified. " + own.Note
		}
	}
	if judged == 0 {
		return judge.Result{Summary: "No criterion can be judged by code.", Criteria: r.Criteria}, nil
	}
	r.RestsOn("the suite on the change", prover.OnHead)
	return r.Conclude("Each criterion that must hold is proved.", "A criterion that must hold is not proved.").Unless(unverified), nil
}

func prove(ctx context.Context, prover proof.Prover, criterion judge.Criterion) (judge.Proof, error) {
	switch kind := criterion.ProvedBy(); {
	case kind == judge.Manual:
		return judge.Proof{Criterion: criterion, Status: judge.Unverified, Note: "A person has to look."}, nil
	case kind == judge.Docs:
		return proveByDocs(prover.Pass, criterion), nil
	case strings.HasPrefix(kind, judge.GatePrefix):
		return proveByGate(ctx, prover.Pass, criterion)
	case prover.DocsOnly() && (kind == judge.RedGreen || len(prover.Expect.Tests[criterion.ID]) == 0):
		return judge.Proof{Criterion: criterion, Status: judge.Unverified, Note: "Only docs changed, which no test proves."}, nil
	case kind == judge.Preserved:
		return prover.Preserved(ctx, criterion)
	case kind == judge.Covers:
		return prover.Covers(ctx, criterion)
	case kind == judge.Stable:
		return prover.Stable(ctx, criterion)
	}
	return prover.RedGreen(ctx, criterion)
}

// proveByDocs sees that docs were written. What they say is for a reviewer to read, like any other line of the diff.
func proveByDocs(pass *judge.Pass, criterion judge.Criterion) judge.Proof {
	p := judge.Proof{Criterion: criterion, Status: judge.Passed}
	for _, change := range pass.Changed(lang.Paths{Set: pass.Paths.Set}.IsDoc) { // docs count even where a program ships them
		p.Docs = append(p.Docs, change.Path)
	}
	if len(p.Docs) == 0 {
		p.Status, p.Note = judge.Failed, "No file of documentation changed."
	}
	return p
}

func proveByGate(ctx context.Context, pass *judge.Pass, criterion judge.Criterion) (judge.Proof, error) {
	gate := strings.TrimPrefix(criterion.Proof, judge.GatePrefix)
	p := judge.Proof{Criterion: criterion, Status: judge.Failed, Note: fmt.Sprintf("The base's config has no gate %q.", gate)}
	if gate == name {
		return p, nil
	}
	result, known, err := pass.ResultOf(ctx, gate)
	switch {
	case err != nil || !known:
	case result.Status == judge.Passed:
		p.Status, p.Note = judge.Passed, ""
	case result.Status == judge.Failed || result.Inherited:
		p.Note = fmt.Sprintf("The gate %q does not pass.", gate)
	default:
		p.Status, p.Note = judge.Unverified, result.Summary
	}
	return p, err
}
