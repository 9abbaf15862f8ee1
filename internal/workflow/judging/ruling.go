package judging

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"proofmill/internal/evidence"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates"
	"proofmill/internal/judge/gates/merge"
	"proofmill/internal/judge/waiver"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/text/secrets"
	"proofmill/internal/workflow/feedback"
)

// ruling is what some gates said of one subject, with what agents may be told of it.
type ruling struct {
	Verdict judge.Verdict     `json:"verdict"`
	Told    feedback.Feedback `json:"told"`
}

// Tests judges the tester's work, alone on the base.
func (j Judge) Tests(ctx context.Context, head string) (judge.Verdict, feedback.Feedback, error) {
	subject := j.Subject(head, nil)
	said, err := j.once(ctx, subject, "before building", func(waivers judge.Waivers) (said ruling, err error) {
		said.Verdict, said.Told, err = feedback.JudgeTests(ctx, j.Dir.Bench, subject.Request(), waiver.Gates(gates.BeforeBuilding, waivers))
		return said, err
	})
	return said.Verdict, said.Told, err
}

// LintTests says what the linters find in the tester's files, beside the code as it stands. It looks once in a round, before the builder starts.
func (j Judge) LintTests(ctx context.Context) (string, error) {
	round := j.Run.Round()
	if round.TestsLinted || round.Summary != "" || len(round.TesterFiles) == 0 || !j.Run.Setup.AsksOwnGates() {
		return "", nil
	}
	round.TestsLinted = true
	tree, err := j.Dir.WithHeldOut(ctx)
	if err != nil {
		return "", err
	}
	head, err := j.Dir.Commit(ctx, tree, "Tests so far")
	if err != nil {
		return "", err
	}
	subject, err := j.SubjectOf(ctx, head)
	if err != nil {
		return "", err
	}
	text, err := feedback.LintTests(ctx, j.Dir.Bench, subject.Request())
	return j.Journal.Redact(text), err
}

// rule runs the named gates. After a waiver it runs only those that have yet to judge the tree.
func (j Judge) rule(ctx context.Context, subject evidence.Subject, names []string) (ruling, error) {
	bench := j.Dir.Bench
	chosen, err := gates.Choose(bench.Config, names, subject.Linters...)
	if err != nil {
		return ruling{}, err
	}
	tree, err := j.Dir.Repo.Tree(ctx, subject.Head)
	if err != nil {
		return ruling{}, err
	}
	round := j.Run.Round()
	if j.continues(tree) {
		round.Verdict.Waive(round.WaiversOn(tree))
		if chosen = slices.DeleteFunc(chosen, j.hasJudged); len(chosen) == 0 {
			return ruling{Verdict: judge.Verdict{Tree: tree}}, nil
		}
	}
	message := ""
	if subject.Head == round.Candidate {
		if message, err = j.Dir.CommitMessage(ctx); err != nil {
			return ruling{}, err
		}
	}
	if secrets.Mask(message) == message { // only a secret makes the message matter
		message = ""
	}
	return j.once(ctx, subject, []any{names, message}, func(waivers judge.Waivers) (said ruling, err error) {
		request, err := j.Request(ctx, subject, names)
		if err == nil {
			said.Verdict, said.Told, err = feedback.Judge(ctx, bench, request, waiver.Gates(chosen, waivers))
		}
		return said, err
	})
}

// continues reports whether the round's verdict is for a tree, and was overruled rather than answered by an agent.
func (j Judge) continues(tree string) bool {
	round := j.Run.Round()
	return round.IsWaived() && round.Verdict.Tree == tree && len(round.Judged) > 0
}

// hasJudged counts a gate that a check left out, since there no failure leaves a gate out.
func (j Judge) hasJudged(gate judge.Gate) bool {
	if gate.Name == merge.Gate.Name && j.Run.Round().Head == "" { // until the work is published, its round follows the tip
		return false
	}
	verdict := j.Run.Round().Verdict
	_, ran := verdict.Result(gate.Name)
	return ran || j.Run.Check != nil && slices.ContainsFunc(verdict.LeftOut, func(o judge.Omission) bool { return o.Name == gate.Name })
}

// once asks gates only if they have not been asked the same about unpublished work, since a person last had the run go on.
func (j Judge) once(ctx context.Context, subject evidence.Subject, question any, ask func(judge.Waivers) (ruling, error)) (said ruling, err error) {
	round, agentsWork := j.Run.Round(), j.Run.Round().Head == "" && subject.Head != j.Run.Round().Start
	if subject.Head, err = j.Dir.Repo.Tree(ctx, subject.Head); err != nil {
		return said, err
	}
	waivers := round.WaiversOn(subject.Head)
	given, _ := json.Marshal([]any{subject, question, waivers, round.Number, round.Rules, j.Run.Endings, len(j.Run.Plans)}) // plain data
	file := run.RulingFile(run.Digest(given))
	stored, err := j.Store.File(ctx, j.Run.ID, file)
	if err == nil {
		err = json.Unmarshal(stored, &said)
		j.Recall(said.Verdict)
		return said, err
	}
	if !errors.Is(err, store.ErrNotFound) {
		return said, err
	}
	if said, err = ask(waivers); err != nil {
		return said, err
	}
	j.Show(&said.Verdict)
	said.Told = said.Told.Redacted(j.Journal.Redact)
	if agentsWork {
		j.Files[file], err = json.Marshal(said)
	}
	return said, err
}
