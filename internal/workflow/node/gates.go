package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/evidence"
	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates"
	"proofmill/internal/judge/gates/criteria"
	"proofmill/internal/judge/gates/merge"
	"proofmill/internal/judge/gates/redgreen"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/render"
)

var errGatesTimedOut = errors.New("the gates ran out of time")

func (s *Session) subject(head string, exempt []string) evidence.Subject {
	round := s.r.Round()
	subject := evidence.Subject{
		Base: round.Base, Head: head, Tip: round.Tip, Plan: s.r.Approved().Body,
		Proofs: round.Proofs, HeldOut: round.HeldOut, Corrected: round.Correction != "", Exempt: exempt, TesterFiles: map[string]string{},
		Checks: s.r.Setup.CheckNames(),
	}
	for _, entry := range round.TesterFiles {
		subject.TesterFiles[entry.Path] = entry.Blob
	}
	return subject
}

// subjectOf exempts a person's files only for as long as they stand as that person left them.
func (s *Session) subjectOf(ctx context.Context, head string) (evidence.Subject, error) {
	var exempt []string
	if round := s.r.Round(); len(round.Exempt) > 0 {
		files, err := s.bench.Files(ctx, head)
		if err != nil {
			return evidence.Subject{}, err
		}
		for _, entry := range round.Exempt {
			if entryAt(files, entry.Path) == entry {
				exempt = append(exempt, entry.Path)
			}
		}
	}
	subject := s.subject(head, exempt)
	var err error
	subject.TesterInline, err = s.testerInline(ctx)
	return subject, err
}

// gates runs a gates node on the candidate, or on the published commit.
func (s *Session) gates(ctx context.Context, node *pipeline.Node) (Outcome, error) {
	if node.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, node.Timeout, errGatesTimedOut)
		defer cancel()
	}
	outcome, err := s.judgeNode(ctx, node)
	if err != nil && errors.Is(context.Cause(ctx), errGatesTimedOut) {
		return Outcome{Stop: &run.Stop{Reason: fmt.Sprintf("The gates of the node `%s` did not finish in %s.", s.r.Node, node.Timeout)}}, nil
	}
	return outcome, err
}

func (s *Session) judgeNode(ctx context.Context, node *pipeline.Node) (Outcome, error) {
	round := s.r.Round()
	if judged, err := s.alreadyJudged(ctx, node); judged || err != nil {
		s.step.Summary = "This very tree was judged already."
		s.r.Outputs[s.r.Node] = map[string]any{"missed": len(uncaught(round.Verdict))}
		return Outcome{}, err
	}
	if round.Head != "" {
		verdict, err := s.judge(ctx, round.Head, node.Gates)
		if err != nil || len(verdict.Results) == 0 {
			return Outcome{}, err
		}
		return s.report(ctx)
	}
	rewritten, err := s.lookAtTip(ctx)
	if err != nil {
		return Outcome{}, err
	}
	if rewritten {
		return s.rebase(ctx)
	}
	if outcome, err := s.makeCandidate(ctx); err != nil || outcome.Stop != nil {
		return outcome, err
	}
	verdict, err := s.judge(ctx, round.Candidate, node.Gates)
	if err != nil {
		return Outcome{}, err
	}
	if verdict.Refused() {
		return s.refuse(ctx, verdict)
	}
	round.LastFailure, s.r.Tell = "", nil
	if advisories := advisories(verdict); len(advisories) > 0 {
		message, err := render.Note("advisories", withoutPaths(advisories, round.HeldOut))
		s.r.Tell = map[string]string{envelope.Builder: message}
		return Outcome{}, err
	}
	return Outcome{}, nil
}

// makeCandidate makes the very commit that will be published, should it pass.
func (s *Session) makeCandidate(ctx context.Context) (Outcome, error) {
	round := s.r.Round()
	heldOut := slices.DeleteFunc(slices.Clone(round.TesterFiles), func(e git.Entry) bool { return !slices.Contains(round.HeldOut, e.Path) })
	tree, err := s.repo.Edit(ctx, round.Work, heldOut)
	if err != nil {
		return Outcome{}, err
	}
	start, err := s.repo.Tree(ctx, round.Start)
	if err != nil {
		return Outcome{}, err
	}
	if tree == start && round.Merging == "" {
		outcome := s.nothingToChange(cmp.Or(round.Summary, "the agents left every file as it was."))
		outcome.Stop.Resume = s.r.Setup.Pipeline.Playing(envelope.Builder)
		return outcome, nil
	}
	if err := render.CheckSubject(s.r, s.r.Approved().Body); err != nil && round.Number == 1 { // the base has changed the pattern since
		outcome := giveUp("The plan's summary no longer matches the repository's `commit.pattern`.", "", err.Error())
		outcome.Stop.Resume = run.Prepare
		return outcome, nil
	}
	message, err := s.commitMessage(ctx)
	if err != nil {
		return Outcome{}, err
	}
	if round.HasFragment, err = s.addsFragment(ctx, tree); err != nil {
		return Outcome{}, err
	}
	round.Candidate, err = s.author(ctx, git.Commit{Tree: tree, Parents: s.parents(), Message: message})
	return Outcome{}, err
}

// judge adds what some gates see to the round's verdict, and returns that part.
func (s *Session) judge(ctx context.Context, head string, names []string) (judge.Verdict, error) {
	bench, err := s.workbench(ctx)
	if err != nil {
		return judge.Verdict{}, err
	}
	subject, err := s.subjectOf(ctx, head)
	if err != nil {
		return judge.Verdict{}, err
	}
	verdict, err := gates.Judge(ctx, bench, subject.Request(), names)
	if err != nil {
		return verdict, err
	}
	s.showVerdict(&verdict)
	round := s.r.Round()
	if round.Verdict == nil || round.Verdict.Tree != verdict.Tree || round.Verdict.Refused() {
		round.Verdict, round.Judged = &judge.Verdict{Tree: verdict.Tree}, nil
	}
	combine(round.Verdict, verdict)
	for _, name := range names {
		if !slices.Contains(round.Judged, name) {
			round.Judged = append(round.Judged, name)
		}
	}
	s.r.Outputs[s.r.Node] = map[string]any{
		"failed": s.step.RefusedBy, "advisories": len(advisories(verdict)),
		"held_out_only": verdict.HeldOutFailure != "", "untested": verdict.Refused() && s.untested() || verdict.HollowTests != "",
		"hollow": verdict.HollowTests != "", "missed": len(uncaught(&verdict)), "testers_only": verdict.TesterFindings != "",
	}
	return verdict, nil
}

// untested reports whether the tester left a criterion that no builder could prove.
func (s *Session) untested() bool {
	blamed := slices.Contains(s.step.RefusedBy, redgreen.Gate.Name) || slices.Contains(s.step.RefusedBy, criteria.Gate.Name)
	return blamed && slices.ContainsFunc(s.r.Approved().Body.Criteria, func(c judge.Criterion) bool {
		named := slices.ContainsFunc(s.r.Round().Proofs, func(p envelope.CriterionTests) bool { return p.ID == c.ID && len(p.Tests) > 0 })
		return c.Priority == judge.Must && c.NeedsTests() && !named
	})
}

func (s *Session) refuse(ctx context.Context, verdict judge.Verdict) (Outcome, error) {
	round := s.r.Round()
	if len(verdict.Undeclared) > 0 {
		diff, err := s.editedTests(ctx)
		if err != nil {
			return Outcome{}, err
		}
		if outcome, amended, err := s.amend(ctx, run.Amendment{ChangesTests: verdict.Undeclared, Diff: diff}); amended || err != nil {
			return outcome, err
		}
	}
	tell := map[string]string{"": verdict.Feedback, envelope.Tester: verdict.HeldOutFailure}
	round.Rechecking = verdict.HeldOutFailure != ""
	if !round.Rechecking {
		tell[envelope.Tester] = cmp.Or(verdict.HollowTests, verdict.TesterFindings, "A must criterion has no test named for it.")
	}
	outcome, err := s.sendBack(verdict, tell)
	if err == nil && verdict.HollowTests != "" {
		outcome.Stop.Resume = s.r.Setup.Pipeline.Playing(envelope.Tester)
	}
	if slices.Contains(s.step.RefusedBy, merge.Gate.Name) { // no agent can mend this from the old base
		outcome.Final, outcome.Stop.Resume = true, run.Rebase
		outcome.Stop.Remedy = "A retry merges the base's tip into the work and resolves the conflict."
	}
	return outcome, err
}

func (s *Session) editedTests(ctx context.Context) (string, error) {
	round := s.r.Round()
	changes, err := s.repo.Changes(ctx, round.Base, round.Candidate)
	paths := []string{"--"}
	for _, change := range changes {
		if change.Old.Blob != "" && (s.bench.Paths().IsTest(change.Path) || s.editsInline(ctx, change, s.bench.Paths().ChangesInline)) {
			paths = append(paths, change.Path)
		}
	}
	if err != nil || len(paths) == 1 {
		return "", err
	}
	return s.repo.Diff(ctx, round.Base, round.Candidate, paths...)
}

// sendBack fails the node with what the gates saw, for whichever role the pipeline turns to.
func (s *Session) sendBack(verdict judge.Verdict, feedback map[string]string) (Outcome, error) {
	tell := map[string]string{}
	for role, text := range feedback {
		var err error
		if tell[role], err = render.Note("refused", s.Redactor.String(text)); err != nil {
			return Outcome{}, err
		}
	}
	reason := "Refused by `" + strings.Join(s.step.RefusedBy, "`, `") + "`."
	return s.repeatable(Outcome{Refused: true, Stop: &run.Stop{Reason: reason, Remedy: s.testersExcuse(), Output: verdict.Feedback}}, verdict.Tree, tell)
}

// repeatable says a failure once, then with the rule, and then leaves it to a person.
func (s *Session) repeatable(outcome Outcome, tree string, tell map[string]string) (Outcome, error) {
	round, failure := s.r.Round(), s.r.Node+" "+tree+" "+outcome.Stop.Reason
	if round.LastFailure != failure {
		round.LastFailure, round.Repeats = failure, 0
	}
	s.r.Tell = tell
	round.Repeats++
	if round.Repeats > 2 {
		outcome.Final = true
		outcome.Stop.Reason += " It failed the same way three times with no change in the diff."
	}
	if round.Repeats == 1 {
		return outcome, nil
	}
	rule, err := render.Note("repeated", nil)
	for role := range tell {
		tell[role] += "\n\n" + rule
	}
	return outcome, err
}
