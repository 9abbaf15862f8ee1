// Package amend asks a person for what an approved plan lacks.
//
// Nothing that an amendment adds may be written before it is approved.
package amend

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge"
	"proofmill/internal/judge/suite"
	"proofmill/internal/record/run"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workflow/workdir"
)

// Amender adds plans to one visit's run.
type Amender struct {
	*step.Visit
	Dir *workdir.Dir
}

// MaxScope keeps a plan's scope short enough to be shown whole, whatever else is cut.
const MaxScope = 32 << 10

// Amend asks a person for what the approved plan lacks, and comes back to this node. It
// reports false if the plan lacks nothing.
func (a Amender) Amend(ctx context.Context, more run.Amendment) (run.Outcome, bool, error) {
	body := a.Run.Approved().Body
	more.Files = slices.DeleteFunc(more.Files, func(need envelope.Need) bool {
		return a.Dir.InScope(need.Path) || a.Run.Setup.Config.IsProtected(need.Path)
	})
	more.ChangesTests = slices.DeleteFunc(more.ChangesTests, func(change judge.TestChange) bool {
		return slices.ContainsFunc(body.ChangesTests, func(have judge.TestChange) bool { return have.Test == change.Test && have.Action == change.Action })
	})
	inReview := a.Run.Round().Cause == run.Review
	body.Criteria = reviseCriteria(body.Criteria, &more, inReview)
	body.Criteria, more.Untestable = leaveToPerson(body.Criteria, more.Untestable)
	if len(more.Files)+len(more.ChangesTests)+len(more.Criteria)+len(more.Untestable)+len(more.Dropped) == 0 && more.Release == "" {
		return nil, false, nil
	}
	body.Writes = slices.Clone(body.Writes)
	for _, need := range more.Files {
		body.Writes = append(body.Writes, need.Path)
	}
	body.ChangesTests = slices.Concat(body.ChangesTests, more.ChangesTests)
	more.Requested = more.Requested && inReview && len(more.Files)+len(more.Untestable) == 0
	if ScopeSize(body) > MaxScope {
		return step.GiveUp("The work needs more than one amendment can show.", "Plan it again, with globs.", ""), true, nil
	}
	plan, err := a.Describe(ctx, body)
	more.Diff = usertext.Clip(a.Journal.Redact(more.Diff), 24<<10)
	plan.Number, plan.Amendment, plan.Base = len(a.Run.Plans)+1, &more, a.Run.Approved().Base
	a.Run.Plans = append(a.Run.Plans, plan)
	a.Record.Summary = fmt.Sprintf("Plan %d asks for more than was approved.", plan.Number)
	if more.Requested {
		a.Record.Summary = fmt.Sprintf("Plan %d adds what the request needs of the tests.", plan.Number)
	}
	return run.Pause{For: run.ForApproval}, true, err
}

// reviseCriteria returns the criteria as an amendment leaves them, and takes out of the amendment what changes nothing.
// Only a review can overtake a criterion.
func reviseCriteria(criteria []judge.Criterion, more *run.Amendment, inReview bool) []judge.Criterion {
	more.Dropped = slices.DeleteFunc(more.Dropped, func(dropped envelope.Dropped) bool { return !inReview || !HasCriterion(criteria, dropped.ID) })
	more.Criteria = slices.DeleteFunc(more.Criteria, func(criterion judge.Criterion) bool {
		return slices.Contains(criteria, criterion) || !inReview && HasCriterion(criteria, criterion.ID)
	})
	revised := slices.DeleteFunc(slices.Clone(criteria), func(criterion judge.Criterion) bool {
		return slices.ContainsFunc(more.Dropped, func(dropped envelope.Dropped) bool { return dropped.ID == criterion.ID })
	})
	for _, criterion := range more.Criteria {
		if at := slices.IndexFunc(revised, func(c judge.Criterion) bool { return c.ID == criterion.ID }); at >= 0 {
			revised[at] = criterion
		} else {
			revised = append(revised, criterion)
		}
	}
	return revised
}

// leaveToPerson returns the criteria with each untestable criterion made manual, and the reasons for those changes.
func leaveToPerson(criteria []judge.Criterion, untestable []envelope.Untestable) (amended []judge.Criterion, reasons []envelope.Untestable) {
	amended = slices.Clone(criteria)
	for _, given := range untestable {
		if at := slices.IndexFunc(amended, func(c judge.Criterion) bool { return c.ID == given.ID && c.NeedsTests() }); at >= 0 {
			amended[at].Proof, reasons = judge.Manual, append(reasons, given)
		}
	}
	return amended, reasons
}

func HasCriterion(criteria []judge.Criterion, id string) bool {
	return slices.ContainsFunc(criteria, func(c judge.Criterion) bool { return c.ID == id })
}

// Describe adds what code can say about a plan.
func (a Amender) Describe(ctx context.Context, body envelope.Plan) (plan run.Plan, err error) {
	plan = run.Plan{Body: body, BriefDigest: a.Run.Brief.Digest, Base: a.Run.Round().Base, DocsOnly: true}
	paths := a.Dir.Bench.Paths()
	for _, pattern := range body.Writes {
		example := strings.NewReplacer("**", "x", "*", "x").Replace(pattern)
		plan.DocsOnly = plan.DocsOnly && paths.IsDoc(example)
		plan.WritesSource = plan.WritesSource || (!paths.IsDoc(example) && !paths.IsTest(example) && !paths.IsTest(example+"/x"))
	}
	if len(body.ChangesTests) > 0 {
		plan.TestCounts, err = suite.CountCovered(ctx, a.Dir.Bench, body.ChangesTests)
	}
	return plan, err
}

func ScopeSize(plan envelope.Plan) (size int) {
	const markup = 40
	for _, pattern := range slices.Concat(plan.Writes, plan.ChangesRunner) {
		size += len(pattern) + markup/4
	}
	for _, change := range plan.ChangesTests {
		size += len(change.Test) + markup
	}
	return size
}
