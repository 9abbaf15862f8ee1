package takeup

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"proofmill/forge"
	"proofmill/internal/evidence"
	"proofmill/internal/record/brief"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workflow/workdir"
)

// adopt makes a publication the run's latest round. A follow-up that it does not answer then begins again.
func (s TakeUp) adopt(ctx context.Context, found publication) (run.Outcome, error) {
	record, r := found.record, &s.Run
	var interrupted run.FollowUp
	if round := r.Round(); round != nil && round.Head == "" {
		interrupted, r.Rounds = round.FollowUp, r.Rounds[:len(r.Rounds)-1]
	}
	if err := s.Dir.FetchByID(ctx, record.Base, record.Subject.Tip); err != nil {
		return nil, err
	}
	if outcome, err := s.restoreSetup(ctx, found); err != nil || outcome != nil {
		return outcome, err
	}
	if err := s.restoreRound(ctx, record); err != nil {
		return nil, err
	}
	if err := s.restorePlans(ctx, record); err != nil {
		return nil, err
	}
	r.Branch, r.Pull, r.Blockers, r.Questions = found.pull.Branch, &found.pull.Pull, nil, nil
	r.Drafted = r.Drafted || !record.Accepted // only a draft is the bot's own commit, and refused
	s.Files[run.EvidenceFile(record.Head)] = found.signed
	s.Record.Round = len(r.Rounds)
	s.Record.Summary = fmt.Sprintf("Took up pull request %d, on which %.12s was published already.", found.pull.Number, record.Head)
	if interrupted.Cause == run.Review && !r.HasAnswered(interrupted) {
		r.BeginRound(interrupted, time.Now())
		return run.Goto{Node: run.Follow}, nil
	}
	return run.End{}, nil
}

// restoreSetup reads the setup of a run that had not got that far.
func (s TakeUp) restoreSetup(ctx context.Context, found publication) (run.Outcome, error) {
	r, record := &s.Run, found.record
	if r.Brief.Digest == "" {
		issue, err := s.Forge.Issue(ctx, forge.Ref{Repo: r.Repo, Number: r.Issue})
		if err != nil {
			return nil, err
		}
		r.IssueURL, r.Author = issue.URL, issue.Author
		if r.Brief, err = brief.FromIssue(issue.Title, issue.Body); err != nil {
			return step.Misconfigured("The issue's front matter cannot be read.", "Edit the issue.", err), nil
		}
	}
	if r.Setup != nil && r.Setup.Pipeline.Name == record.Pipeline && r.Setup.BaseBranch == cmp.Or(record.BaseBranch, found.pull.Into) {
		return nil, nil
	}
	repository, err := s.Forge.Repository(ctx, r.Repo)
	if err != nil {
		return nil, err
	}
	setup := &run.Setup{BaseBranch: cmp.Or(record.BaseBranch, found.pull.Into)}
	setup.OffDefault, r.Requested = setup.BaseBranch != repository.DefaultBranch, record.Pipeline
	for _, name := range record.Subject.Linters {
		setup.Linters = append(setup.Linters, run.Linter{Name: name})
	}
	outcome, err := s.Base.ReadRules(ctx, record.Base, setup)
	if err == nil && outcome == nil {
		r.Setup = setup
	}
	return outcome, err
}

func (s TakeUp) restoreRound(ctx context.Context, record evidence.Record) error {
	subject := record.Subject
	s.Run.Setup.Config, s.Run.Setup.Proposed, s.Run.Setup.Servers, s.Dir.Bench = record.Config, record.Proposed, record.Servers, nil
	s.Run.Rounds = append(s.Run.Rounds, run.Round{
		Number: len(s.Run.Rounds) + 1, FollowUp: run.FollowUp{Sources: record.Answers}, Into: s.Run.Setup.BaseBranch, Rules: record.Rules,
		Base: record.Base, Tip: subject.Tip, Tested: subject.Tip, Start: record.Base, Work: record.Head, Head: record.Head,
		HeldOut: subject.HeldOut, HeldOutTests: subject.HeldOutTests, Proofs: subject.Proofs,
		Foreign: record.Foreign, Verdict: &record.Verdict, Judged: record.Judged,
	})
	bench, err := s.Dir.Workbench(ctx)
	if err != nil {
		return err
	}
	files, err := bench.Files(ctx, record.Head)
	round := s.Run.Round()
	for _, path := range slices.Sorted(maps.Keys(subject.TesterFiles)) {
		round.TesterFiles = append(round.TesterFiles, workdir.EntryAt(files, path))
	}
	for _, result := range record.Results {
		if result.Waiver != nil {
			round.Waivers = append(round.Waivers, run.Waiver{Waiver: *result.Waiver, Gate: result.Name, Tree: record.Tree, Tip: subject.Tip})
		}
	}
	for _, path := range subject.Exempt {
		round.Exempt = append(round.Exempt, workdir.EntryAt(files, path))
	}
	return err
}

// restorePlans keeps the plans' numbers as people have seen them. Evidence has the words of
// the latest plan only, which include the earlier plans'.
func (s TakeUp) restorePlans(ctx context.Context, record evidence.Record) error {
	latest, err := s.Amender.Describe(ctx, record.Subject.Plan)
	if err != nil {
		return err
	}
	count := record.Approvals[len(record.Approvals)-1].Plan
	plans := make([]run.Plan, count)
	copy(plans, s.Run.Plans)
	for i := range plans {
		plan := &plans[i]
		if plan.Number == 0 || (i == count-1 && plan.Digest() != record.PlanDigest) {
			*plan = latest
			plan.Number, plan.BriefDigest, plan.Base, plan.PostedOn = i+1, record.BriefDigest, record.PlannedBase, s.Run.Issue
		}
		plan.Posted, plan.Replaced = cmp.Or(plan.Posted, record.PlanDigest), true
	}
	for _, given := range record.Approvals {
		plan := &plans[given.Plan-1]
		plan.Replaced = false
		plan.Approval = &run.Approval{By: forge.User{ID: given.ApproverID, Login: given.Approver}, At: given.At, URL: given.URL, ByRequest: given.ByRequest}
	}
	s.Run.Plans = plans
	return nil
}
