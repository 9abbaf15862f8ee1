package node

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"strings"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/render"
)

func checkWork(_ context.Context, fields map[string]any) error {
	answer, err := envelope.As[envelope.Work](fields)
	if err != nil {
		return err
	}
	return checkNeeds(answer.Needs)
}

func checkNeeds(needs []envelope.Need) error {
	paths := make([]string, len(needs))
	for i, need := range needs {
		paths[i] = need.Path
	}
	return checkPaths(paths)
}

// acceptWork takes what a builder or a documenter did.
func (s *Session) acceptWork(ctx context.Context, fields map[string]any, tree string) (Outcome, error) {
	answer, err := envelope.As[envelope.Work](fields)
	if err != nil {
		return Outcome{}, err
	}
	round, role, before := s.r.Round(), s.node().Role, s.r.Round().Work
	if err := s.setWork(ctx, tree); err != nil {
		return Outcome{}, err
	}
	round.Rechecking = false
	if role == envelope.Builder || round.Summary == "" {
		keepWords(round, answer)
	}
	if answer.Blocked != "" {
		return giveUp("The "+role+" stopped: "+answer.Blocked, "Plan it again with that in mind, or give a hint.", ""), nil
	}
	if outcome, amended, err := s.amend(ctx, run.Amendment{Files: answer.Needs}); amended || err != nil {
		return outcome, errors.Join(err, s.note(role, "amended", nil))
	}
	if outcome, err := s.checkResolved(ctx); err != nil || outcome != (Outcome{}) {
		return outcome, err
	}
	if err := s.passOnDisputes(answer); err != nil {
		return Outcome{}, err
	}
	if outcome, err := s.regenerate(ctx, before); err != nil || outcome != (Outcome{}) {
		return outcome, err
	}
	return s.askForFragment(ctx)
}

// keepWords keeps those of an earlier call that a later one does not give again.
func keepWords(round *run.Round, answer envelope.Work) {
	round.Summary = answer.Summary
	if len(answer.Notes) > 0 {
		round.Notes = answer.Notes
	}
	round.Sections, round.Replies = append(answer.Sections, round.Sections...), append(answer.Replies, round.Replies...)
}

func (s *Session) passOnDisputes(answer envelope.Work) error {
	disputes := answer.Disputes
	if answer.Dispute != nil {
		disputes = append([]envelope.Dispute{*answer.Dispute}, disputes...)
	}
	if len(disputes) == 0 {
		return nil
	}
	// Pipelines route on this one field, however many tests are disputed.
	s.r.Outputs[s.r.Node]["dispute"] = map[string]any{"test": disputes[0].Test, "reason": disputes[0].Reason}
	message, err := render.Note("dispute", disputes)
	s.r.Tell = map[string]string{envelope.Tester: message}
	return errors.Join(err, s.note(s.node().Role, "disputed", disputes))
}

// regenerate has code make lockfiles and generated files, and resumes the agent if packages changed under it.
func (s *Session) regenerate(ctx context.Context, before string) (Outcome, error) {
	round, role := s.r.Round(), s.node().Role
	if round.Work == before {
		return Outcome{}, nil
	}
	made, err := s.bench.Regenerate(ctx, before, round.Work, s.r.Approved().Body.Writes)
	if err != nil {
		return Outcome{}, err
	}
	if made.Tree != "" {
		if err := s.setWork(ctx, made.Tree); err != nil {
			return Outcome{}, err
		}
	}
	switch {
	case round.Restarts >= maxRestarts || (made.Failure == "" && len(made.Relocked) == 0):
		return Outcome{}, nil
	case made.Failure != "":
		s.step.Summary = "A lockfile or generated file could not be made."
		err = s.note(role, "regenerate-failed", s.Redactor.String(made.Failure))
	default:
		s.step.Summary = "Dependencies changed: " + strings.Join(made.Relocked, ", ") + "."
		err = s.note(role, "relocked", made.Relocked)
	}
	return s.restart(s.r.Node), err
}

// checkResolved sends back work that still holds a merge's markers, which no test need notice.
func (s *Session) checkResolved(ctx context.Context) (Outcome, error) {
	round := s.r.Round()
	var open []string
	for _, path := range round.Conflicts {
		content, err := s.repo.File(ctx, round.Work, path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, git.ErrTooLarge) {
			return Outcome{}, err
		}
		if bytes.HasPrefix(content, []byte("<<<<<<< ")) || bytes.Contains(content, []byte("\n<<<<<<< ")) {
			open = append(open, path)
		}
	}
	round.Conflicts = open
	if len(open) == 0 {
		return Outcome{}, nil
	}
	s.step.Summary = "Conflict markers remain in " + strings.Join(open, ", ") + "."
	return s.restart(s.r.Node), s.note(s.node().Role, "conflicts", open)
}
