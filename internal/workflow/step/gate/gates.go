// Package gate holds the steps that run gates.
package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge/gates/necessity"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/attest"
	"proofmill/internal/workflow/judging"
	"proofmill/internal/workflow/render"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workflow/workdir"
)

// Gates runs a node's gates on the round's candidate, or on its commit once that is published.
type Gates struct {
	*step.Visit
	Dir      *workdir.Dir
	Judge    judging.Judge
	Attester attest.Attester
	Rebase   step.Step
}

var errGatesTimedOut = errors.New("the gates ran out of time")

// Do keeps to the node's time-out.
func (s Gates) Do(ctx context.Context) (run.Outcome, error) {
	node := s.Node()
	if node.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, node.Timeout, errGatesTimedOut)
		defer cancel()
	}
	outcome, err := s.judgeNode(ctx, node)
	if err != nil && errors.Is(context.Cause(ctx), errGatesTimedOut) {
		return &run.Failure{Stop: run.Stop{Reason: fmt.Sprintf("The gates of the node `%s` did not finish in %s.", s.Run.Node, node.Timeout)}}, nil
	}
	return outcome, err
}

func (s Gates) judgeNode(ctx context.Context, node *pipeline.Node) (run.Outcome, error) {
	round := s.Run.Round()
	if judged, err := s.alreadyJudged(ctx, node); judged || err != nil {
		s.Record.Summary = step.JudgedAlready
		s.Run.Outputs[s.Run.Node] = map[string]any{"missed": len(s.Judge.NewlyMissed(round.Verdict))}
		return nil, err
	}
	if round.Head != "" {
		verdict, _, err := s.Judge.Gates(ctx, round.Head, node.Gates)
		if err != nil || (len(verdict.Results) == 0 && s.Run.Check == nil) {
			return nil, err
		}
		return nil, s.Attester.Report(ctx)
	}
	rewritten, err := s.Dir.LookAtTip(ctx)
	if err != nil {
		return nil, err
	}
	if rewritten {
		return s.Rebase.Do(ctx)
	}
	if outcome, err := s.Judge.MakeCandidate(ctx); err != nil || outcome != nil {
		return outcome, err
	}
	verdict, told, err := s.Judge.Gates(ctx, round.Candidate, node.Gates)
	if err != nil {
		return nil, err
	}
	if verdict.Refused() {
		return s.Judge.Refuse(ctx, verdict, told)
	}
	if doubt, err := s.Judge.Doubt(verdict, told); doubt != nil || err != nil {
		return doubt, err
	}
	round.LastFailure, s.Run.Tell = "", nil
	if len(told.Advisories) > 0 {
		message, err := render.Note("advisories", told.Advisories)
		s.Run.Tell = map[string]string{envelope.Builder: s.Journal.Redact(message)}
		return nil, err
	}
	return nil, nil
}

// alreadyJudged reports whether a node's gates have judged the work as it stands. A result is reused only for
// necessity, which depends on nothing but the tree, and for gates that the step CatchMutants has just run.
func (s Gates) alreadyJudged(ctx context.Context, node *pipeline.Node) (bool, error) {
	round := s.Run.Round()
	afterCatching := len(s.Run.Steps) > 0 && s.Run.Setup.Pipeline.CatchesMutants(s.Run.Steps[len(s.Run.Steps)-1].Node)
	unjudged := slices.ContainsFunc(node.Gates, func(name string) bool {
		return !slices.Contains(round.Judged, name) || name != necessity.Gate.Name && !afterCatching
	})
	if unjudged || round.Candidate == "" || round.Verdict == nil || round.Verdict.Refused() {
		return false, nil
	}
	tree, err := s.Dir.Repo.Tree(ctx, round.Candidate)
	return tree == round.Verdict.Tree, err
}
