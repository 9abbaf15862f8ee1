package role

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/judge/gates/scope"
	"proofmill/internal/record/run"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workflow/regen"
	"proofmill/internal/workflow/render"
	"proofmill/internal/workflow/step"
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
func (s *Play) acceptWork(ctx context.Context, fields map[string]any, tree string) (run.Outcome, error) {
	answer, err := envelope.As[envelope.Work](fields)
	if err != nil {
		return nil, err
	}
	round, role, before := s.Run.Round(), s.Node().Role, s.Run.Round().Work
	if err := s.Dir.SetWork(ctx, tree); err != nil {
		return nil, err
	}
	round.Rechecking = false
	if role == envelope.Builder { // even the same tree now comes with another message
		round.Waivers = nil
	}
	s.keepGateDisputes(answer.GateDisputes)
	s.dropOutdated(answer.Outdated)
	notes := round.Notes
	if role == envelope.Builder || round.Summary == "" {
		keepWords(round, answer)
	}
	if answer.Blocked != "" {
		return step.GiveUp("The "+role+" stopped: "+answer.Blocked, "Plan it again with that in mind, or give a hint.", ""), nil
	}
	if outcome, amended, err := s.Amender.Amend(ctx, run.Amendment{Files: answer.Needs}); amended || err != nil {
		round.Notes = notes // those of this call are about work that the amendment lets it finish
		return outcome, errors.Join(err, s.noteAmendment(role))
	}
	if outcome, err := s.checkResolved(ctx); err != nil || outcome != nil {
		return outcome, err
	}
	if err := s.passOnDisputes(answer.Disputes); err != nil {
		return nil, err
	}
	if outcome, err := s.regenerate(ctx, before); err != nil || outcome != nil {
		return outcome, err
	}
	return s.askForFragment(ctx)
}

// dropOutdated takes back the risks and notes that an agent says no longer hold.
func (s *Play) dropOutdated(ids []string) {
	round := s.Run.Round()
	for _, note := range s.Run.StandingNotes() {
		if slices.Contains(ids, note.ID) {
			round.Overtaken = append(round.Overtaken, note.Text)
			round.Notes = slices.DeleteFunc(slices.Clone(round.Notes), func(text string) bool { return text == note.Text })
		}
	}
}

// noteAmendment replaces what a role was yet to be told of the plan's limits, and what it said against them.
func (s *Play) noteAmendment(role string) error {
	round := s.Run.Round()
	round.GateDisputes = slices.DeleteFunc(round.GateDisputes, func(dispute run.GateDispute) bool {
		return dispute.Role == role && strings.EqualFold(dispute.Gate, scope.Gate.Name)
	})
	delete(s.Run.Notes, role)
	return s.Note(role, "amended", render.Amended{Amendment: s.Run.Plan().Amendment, RolledBack: s.Record.RolledBack})
}

// keepWords keeps an earlier call's notes, sections and replies unless a later call gives them again.
func keepWords(round *run.Round, answer envelope.Work) {
	round.Summary = answer.Summary
	if len(answer.Notes) > 0 {
		round.Notes = answer.Notes
	}
	round.Sections, round.Replies = append(answer.Sections, round.Sections...), append(answer.Replies, round.Replies...)
}

// keepGateDisputes keeps each role's latest words on each gate.
func (s *Play) keepGateDisputes(disputes []envelope.GateDispute) {
	const maxDisputes, maxGate, maxReason = 10, 80, 2000
	round, role := s.Run.Round(), s.Node().Role
	for _, dispute := range disputes {
		dispute.Gate, dispute.Reason = usertext.Clip(strings.Trim(dispute.Gate, "` "), maxGate), usertext.Clip(dispute.Reason, maxReason)
		round.GateDisputes = slices.DeleteFunc(round.GateDisputes, func(old run.GateDispute) bool {
			return old.Role == role && strings.EqualFold(old.Gate, dispute.Gate)
		})
		round.GateDisputes = append(round.GateDisputes, run.GateDispute{Role: role, GateDispute: dispute})
	}
	round.GateDisputes = round.GateDisputes[max(0, len(round.GateDisputes)-maxDisputes):]
}

func (s *Play) passOnDisputes(disputes []envelope.Dispute) error {
	if len(disputes) == 0 {
		return nil
	}
	message, err := render.Note("dispute", disputes)
	s.Run.Tell = map[string]string{envelope.Tester: message}
	return err
}

// answerDisputes tells a builder that the tester left its tests as they were. If it changed them, the gates judge the work first.
func (s *Play) answerDisputes(ctx context.Context, from, tree string) error {
	last := s.lastStep(func(step run.Step) bool { return step.Role != "" && step.Role != envelope.Tester })
	if last == nil || s.Run.Outputs[last.Node]["disputes"] == nil {
		return nil
	}
	work, err := envelope.As[envelope.Work](s.Run.Outputs[last.Node])
	if err != nil || len(work.Disputes) == 0 {
		return err
	}
	if changes, err := s.Dir.Repo.Changes(ctx, from, tree); err != nil || len(changes) > 0 {
		return err
	}
	return s.Note(last.Role, "disputed", work.Disputes)
}

// regenerate has code make lockfiles and generated files, and resumes the agent if packages changed meanwhile.
func (s *Play) regenerate(ctx context.Context, before string) (run.Outcome, error) {
	round, role := s.Run.Round(), s.Node().Role
	if round.Work == before {
		return nil, nil
	}
	made, err := regen.Run(ctx, s.Dir.Bench.Pool, before, round.Work, s.Run.Approved().Body.Writes)
	if err != nil {
		return nil, err
	}
	if made.Tree != "" {
		if err := s.Dir.SetWork(ctx, made.Tree); err != nil {
			return nil, err
		}
	}
	switch {
	case round.Restarts >= step.MaxRestarts || (made.Failure == "" && len(made.Relocked) == 0):
		return nil, nil
	case made.Failure != "":
		s.Record.Summary = "A lockfile or generated file could not be made."
		err = s.Note(role, "regenerate-failed", s.Journal.Redact(made.Failure))
	default:
		s.Record.Summary = "Dependencies changed: " + strings.Join(made.Relocked, ", ") + "."
		err = s.Note(role, "relocked", made.Relocked)
	}
	return s.Restart(s.Run.Node), err
}

// checkResolved sends back work that still holds a merge's markers, which no test need notice.
func (s *Play) checkResolved(ctx context.Context) (run.Outcome, error) {
	round := s.Run.Round()
	var open []string
	for _, path := range round.Conflicts {
		content, err := s.Dir.Repo.File(ctx, round.Work, path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, git.ErrTooLarge) {
			return nil, err
		}
		if bytes.HasPrefix(content, []byte("<<<<<<< ")) || bytes.Contains(content, []byte("\n<<<<<<< ")) {
			open = append(open, path)
		}
	}
	round.Conflicts = open
	if len(open) == 0 {
		return nil, nil
	}
	s.Record.Summary = "Conflict markers remain in " + strings.Join(open, ", ") + "."
	return s.Restart(s.Run.Node), s.Note(s.Node().Role, "conflicts-remain", open)
}
