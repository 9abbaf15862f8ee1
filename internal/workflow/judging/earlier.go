package judging

import (
	"context"
	"slices"

	"proofmill/internal/evidence"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates"
	"proofmill/internal/judge/gates/necessity"
	"proofmill/internal/record/run"
)

// earlier is the published commit, if the round's work may keep some of its proofs. A gate that a pipeline made blocking keeps none.
func (j Judge) earlier(ctx context.Context, head string, names []string) (*judge.Earlier, error) {
	round, last := j.Run.Round(), j.Run.Previous()
	if last == nil || last.Verdict == nil || last.Verdict.Refused() || round.Cause != run.Review && round.Cause != run.FailedCI {
		return nil, nil
	}
	if last.Base != round.Base || last.Rules != round.Rules || slices.Contains(names, necessity.Gate.Name+gates.Blocking) {
		return nil, nil
	}
	changes, err := j.Dir.Repo.Changes(ctx, last.Head, head)
	return &judge.Earlier{Verdict: *last.Verdict, Tests: evidence.Subject{Proofs: last.Proofs}.Request().Expect.Tests, Changes: changes}, err
}

// Request is the subject as some gates take it, with what they may keep of the published commit's verdict.
func (j Judge) Request(ctx context.Context, subject evidence.Subject, names []string) (request gates.Request, err error) {
	request = subject.Request()
	request.Earlier, err = j.earlier(ctx, subject.Head, names)
	return request, err
}

// NewlyMissed lists the missed mutants that are worth a call of the tester. It has had its turn at those of the
// published commit, and a test of a message's wording or of a schema's declaration would only be in the way.
// A string that was there before is not the change's to test.
func (j Judge) NewlyMissed(verdict *judge.Verdict) []necessity.Mutant {
	missed := slices.DeleteFunc(MissedMutants(verdict), func(m necessity.Mutant) bool { return m.Old || m.OnlyRewords() || m.OnlyRedeclares() })
	if last := j.Run.Previous(); last != nil {
		known := MissedMutants(last.Verdict)
		missed = slices.DeleteFunc(missed, func(mutant necessity.Mutant) bool { return slices.ContainsFunc(known, mutant.IsSame) })
	}
	return missed
}

// repeatsAdvice reports whether the published commit had every one of some advisory findings that has a place.
func (j Judge) repeatsAdvice(advisories []judge.Finding) bool {
	last := j.Run.Previous()
	if last == nil || last.Verdict == nil {
		return false
	}
	return !slices.ContainsFunc(advisories, func(now judge.Finding) bool {
		was, _ := last.Verdict.Result(now.Gate)
		same := func(f judge.Finding) bool { return f.Path == now.Path && f.Message == now.Message }
		return was.Status != judge.Failed || now.Path != "" && !slices.ContainsFunc(was.Findings, same)
	})
}
