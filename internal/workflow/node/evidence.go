package node

import (
	"context"
	"time"

	"proofmill/internal/evidence"
	"proofmill/internal/git"
	"proofmill/internal/record/run"
)

// report signs the round's verdict on its published commit, and pushes that beside the branch.
func (s *Session) report(ctx context.Context) (Outcome, error) {
	record, err := s.evidenceRecord(ctx)
	if err != nil {
		return Outcome{}, err
	}
	signed, err := s.Signer.Sign(record)
	if err != nil {
		return Outcome{}, err
	}
	s.files[run.EvidenceFile(record.Head)] = signed
	tree, err := s.repo.WriteTree(ctx, map[string][]byte{evidence.File: signed, evidence.KeyFile: s.Signer.Public().PEM()})
	if err != nil {
		return Outcome{}, err
	}
	commit, err := s.author(ctx, git.Commit{Tree: tree, Message: "Evidence for " + record.Head})
	if err != nil {
		return Outcome{}, err
	}
	return Outcome{Reported: true}, s.push(ctx, git.Update{Ref: evidence.RefPrefix + record.Head, Commit: commit})
}

func (s *Session) evidenceRecord(ctx context.Context) (evidence.Record, error) {
	round, plan, setup := s.r.Round(), s.r.Approved(), s.r.Setup
	subject, err := s.subjectOf(ctx, round.Head)
	if err != nil {
		return evidence.Record{}, err
	}
	record := evidence.Record{
		Run: s.r.ID, Round: round.Number, Repository: s.r.Repo.Name, Issue: s.r.Issue, Proofmill: s.Version,
		SignedAt: time.Now().UTC(), Accepted: !round.Verdict.Refused(),
		BriefDigest: plan.BriefDigest, PlanDigest: plan.Digest(),
		PlannedBase: plan.Base, Base: round.Base, Head: round.Head, Foreign: round.Foreign,
		Pipeline: setup.Pipeline.Name, Config: setup.Config, Sandbox: s.Sandbox.Kind(), Agents: s.r.Agents(),
		Judged: round.Judged, Subject: subject, Verdict: *round.Verdict,
	}
	for _, approved := range s.r.Approvals() {
		by := approved.Approval
		record.Approvals = append(record.Approvals, evidence.Approval{
			Plan: approved.Number, PlanDigest: approved.Digest(), Approver: by.By.Login, ApproverID: by.By.ID, At: by.At.UTC(), URL: by.URL,
		})
	}
	record.Toolchains, err = s.toolchains(ctx)
	return record, err
}

// toolchains asks again only for a project that had none before this run.
func (s *Session) toolchains(ctx context.Context) (map[string]string, error) {
	if base := s.r.Setup.Baseline; base != nil && len(base.Toolchains) > 0 {
		return base.Toolchains, nil
	}
	base, err := s.bench.Baseline(ctx)
	return base.Toolchains, err
}
