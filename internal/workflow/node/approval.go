package node

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/text/usertext"
)

// approval is visited twice: to ask, and to go on from wherever the base has moved meanwhile.
func (s *Session) approval(ctx context.Context) (Outcome, error) {
	plan := s.r.Plan()
	if plan.Approval == nil {
		s.step.Summary = fmt.Sprintf("Plan %d is ready.", plan.Number)
		return Outcome{Wait: run.ForApproval}, nil
	}
	s.step.Summary = fmt.Sprintf("%s approved plan %d.", plan.Approval.By.Login, plan.Number)
	round := s.r.Round()
	if s.prepared || round.Work != round.Base {
		return Outcome{}, nil
	}
	tip, err := s.fetchTip(ctx)
	if err != nil || tip == round.Base {
		return Outcome{}, err
	}
	if s.r.Replanned, err = s.outdated(ctx, tip); err != nil {
		return Outcome{}, err
	}
	if s.r.Replanned != "" {
		s.step.Summary = s.r.Replanned
		return Outcome{Goto: run.Prepare}, nil
	}
	*round = run.Round{Number: round.Number, Hints: round.Hints, Base: tip, Tip: tip, Start: tip, Work: tip}
	s.step.Summary += fmt.Sprintf(" The base moved, so work goes on from %.12s.", tip)
	return s.baseline(ctx)
}

// outdated says why a plan no longer fits the base's tip, if it does not.
func (s *Session) outdated(ctx context.Context, tip string) (string, error) {
	changes, err := s.repo.Changes(ctx, s.r.Round().Base, tip)
	for _, change := range changes {
		if strings.HasPrefix(change.Path, pipeline.Dir+"/") {
			return fmt.Sprintf("`%s` changed on the base after the last plan was made.", change.Path), nil
		}
		if change.New.Blob == "" && slices.Contains(s.r.Plan().Body.Writes, change.Path) {
			return fmt.Sprintf("`%s`, which the last plan names, is gone from the base.", change.Path), nil
		}
	}
	return "", err
}

// amend asks a person for what the approved plan lacks, and comes back to this node. It reports false if that is nothing.
func (s *Session) amend(ctx context.Context, more run.Amendment) (Outcome, bool, error) {
	body := s.r.Approved().Body
	more.Files = slices.DeleteFunc(more.Files, func(need envelope.Need) bool {
		return s.inScope(need.Path) || s.r.Setup.Config.IsProtected(need.Path)
	})
	more.ChangesTests = slices.DeleteFunc(more.ChangesTests, func(change judge.TestChange) bool {
		return slices.ContainsFunc(body.ChangesTests, func(have judge.TestChange) bool { return have.Test == change.Test && have.Action == change.Action })
	})
	more.Criteria = slices.DeleteFunc(more.Criteria, func(criterion judge.Criterion) bool { return hasCriterion(body.Criteria, criterion.ID) })
	body.Criteria, more.Untestable = leaveToPerson(body.Criteria, more.Untestable)
	if len(more.Files)+len(more.ChangesTests)+len(more.Criteria)+len(more.Untestable) == 0 && more.Release == "" {
		return Outcome{}, false, nil
	}
	body.Writes = slices.Clone(body.Writes)
	for _, need := range more.Files {
		body.Writes = append(body.Writes, need.Path)
	}
	body.ChangesTests, body.Criteria = slices.Concat(body.ChangesTests, more.ChangesTests), slices.Concat(body.Criteria, more.Criteria)
	if scopeSize(body) > maxScope {
		return giveUp("The work needs more than one amendment can show.", "Plan it again, with globs.", ""), true, nil
	}
	plan, err := s.describe(ctx, body)
	more.Diff = usertext.Clip(s.Redactor.String(more.Diff), 24<<10)
	plan.Number, plan.Amendment, plan.Base = len(s.r.Plans)+1, &more, s.r.Approved().Base
	s.r.Plans = append(s.r.Plans, plan)
	s.step.Summary = fmt.Sprintf("Plan %d asks for more than was approved.", plan.Number)
	return Outcome{Wait: run.ForApproval}, true, err
}

// leaveToPerson returns the criteria with the untestable ones made manual, and the reasons that changed one.
func leaveToPerson(criteria []judge.Criterion, untestable []envelope.Untestable) (amended []judge.Criterion, reasons []envelope.Untestable) {
	amended = slices.Clone(criteria)
	for _, given := range untestable {
		if at := slices.IndexFunc(amended, func(c judge.Criterion) bool { return c.ID == given.ID && c.NeedsTests() }); at >= 0 {
			amended[at].Proof, reasons = judge.Manual, append(reasons, given)
		}
	}
	return amended, reasons
}

func hasCriterion(criteria []judge.Criterion, id string) bool {
	return slices.ContainsFunc(criteria, func(c judge.Criterion) bool { return c.ID == id })
}
