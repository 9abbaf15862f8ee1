// Package attest signs a round's verdict for the commit that it was taken on.
package attest

import (
	"cmp"
	"context"
	"time"

	"proofmill/internal/evidence"
	"proofmill/internal/git"
	"proofmill/internal/judge/gates/tests"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/judging"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workflow/workdir"
)

// Attester signs for one visit.
type Attester struct {
	*step.Visit
	Dir    *workdir.Dir
	Judge  judging.Judge
	Signer evidence.Signer
	// Version is proofmill's own.
	Version string
	// Sandbox is the kind of sandbox that the gates ran in.
	Sandbox string
}

// Report signs the round's verdict. A run also notes the size of the change, and pushes the evidence
// beside its branch; a checked commit is not ours, so nothing is pushed for it.
func (a Attester) Report(ctx context.Context) error {
	a.Reported = true
	if round := a.Run.Round(); round.Head == round.Base { // evidence would vouch for a commit of which nothing was judged
		return nil
	}
	record, err := a.evidenceRecord(ctx)
	if err != nil {
		return err
	}
	signed, err := a.Signer.Sign(record)
	if err != nil {
		return err
	}
	a.Files[run.EvidenceFile(record.Head)] = signed
	if a.Run.Check != nil {
		return nil
	}
	if a.Run.Round().Changes, err = a.Dir.Repo.Stats(ctx, record.Base, record.Head); err != nil {
		return err
	}
	return a.push(ctx, record.Head, signed)
}

func (a Attester) push(ctx context.Context, head string, signed []byte) error {
	tree, err := a.Dir.Repo.WriteTree(ctx, map[string][]byte{evidence.File: signed, evidence.KeyFile: a.Signer.Public().PEM()})
	if err != nil {
		return err
	}
	commit, err := a.Dir.Author(ctx, git.Commit{Tree: tree, Message: "Evidence for " + head})
	if err != nil {
		return err
	}
	return a.Dir.Push(ctx, git.Update{Ref: evidence.RefPrefix + head, Commit: commit})
}

func (a Attester) evidenceRecord(ctx context.Context) (evidence.Record, error) {
	round, setup := a.Run.Round(), a.Run.Setup
	subject, err := a.Judge.SubjectOf(ctx, round.Head)
	if err != nil {
		return evidence.Record{}, err
	}
	record := evidence.Record{
		Run: a.Run.ID, Round: round.Number, Repository: a.Run.Repo.Name, Issue: a.Run.Issue, Proofmill: a.Version,
		SignedAt: time.Now().UTC(), Accepted: !round.Verdict.Refused(), Grade: a.Run.CheckVerdict(),
		PlannedBase: round.Base, Base: round.Base, Head: round.Head, Foreign: round.Foreign,
		BaseBranch: setup.BaseBranch, Rules: round.Rules, Answers: a.Run.Answered(),
		Pipeline: setup.Pipeline.Name, Config: setup.Config, Proposed: setup.Proposed, Servers: setup.Servers, Sandbox: a.Sandbox, Agents: a.Run.Agents(),
		Judged: round.Judged, Subject: subject, Verdict: *round.Verdict,
	}
	record.Config.Recipe = cmp.Or(record.Config.Recipe, setup.Recipe)
	if plan := a.Run.Approved(); plan != nil {
		record.BriefDigest, record.PlanDigest, record.PlannedBase = plan.BriefDigest, plan.Digest(), plan.Base
	}
	for _, approved := range a.Run.Approvals() {
		by := approved.Approval
		record.Approvals = append(record.Approvals, evidence.Approval{
			Plan: approved.Number, PlanDigest: approved.Digest(), Approver: by.By.Login, ApproverID: by.By.ID, At: by.At.UTC(), URL: by.URL,
			ByRequest: by.ByRequest,
		})
	}
	if env := tests.Environment.Of(round.Verdict); env != nil {
		record.Toolchains = env.Toolchains
	}
	return record, nil
}
