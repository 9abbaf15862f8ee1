// Package judging puts a round's commits before the gates, and keeps the round's verdict.
//
// A verdict is kept only for the tree that it was taken on.
package judging

import (
	"context"
	"slices"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/evidence"
	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates"
	"proofmill/internal/judge/gates/criteria"
	"proofmill/internal/judge/gates/necessity"
	"proofmill/internal/judge/gates/redgreen"
	"proofmill/internal/lang"
	"proofmill/internal/store"
	"proofmill/internal/workflow/amend"
	"proofmill/internal/workflow/feedback"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workflow/survey"
	"proofmill/internal/workflow/workdir"
)

// Judge runs gates for one visit.
type Judge struct {
	*step.Visit
	Dir     *workdir.Dir
	Base    survey.Base
	Amender amend.Amender
	Store   *store.Store
}

// Subject is what the gates are asked about a commit. A check has no plan, so its claims are read from its diff.
func (j Judge) Subject(head string, exempt []string) evidence.Subject {
	round := j.Run.Round()
	subject := evidence.Subject{Base: round.Base, Head: head, Tip: round.Tip, Linters: j.Run.Setup.LinterNames()}
	plan := j.Run.Approved()
	if plan == nil {
		subject.Inferred = true
		return subject
	}
	subject.Plan, subject.Proofs, subject.HeldOut, subject.Exempt = plan.Body, round.Proofs, round.HeldOut, exempt
	subject.HeldOutTests, subject.Corrected, subject.TesterFiles = round.HeldOutTests, round.Correction != "", map[string]string{}
	for _, entry := range round.TesterFiles {
		subject.TesterFiles[entry.Path] = entry.Blob
	}
	return subject
}

// SubjectOf exempts a person's files only for as long as they stand as that person left them.
func (j Judge) SubjectOf(ctx context.Context, head string) (evidence.Subject, error) {
	bench, err := j.Dir.Workbench(ctx)
	if err != nil {
		return evidence.Subject{}, err
	}
	var exempt []string
	if round := j.Run.Round(); len(round.Exempt) > 0 {
		files, err := bench.Files(ctx, head)
		if err != nil {
			return evidence.Subject{}, err
		}
		for _, entry := range round.Exempt {
			if workdir.EntryAt(files, entry.Path) == entry {
				exempt = append(exempt, entry.Path)
			}
		}
	}
	subject := j.Subject(head, exempt)
	subject.TesterInline, err = j.testerInline(ctx)
	return subject, err
}

// Gates adds what some gates see to the round's verdict, and returns that part with what agents may be told of it.
func (j Judge) Gates(ctx context.Context, head string, names []string) (judge.Verdict, feedback.Feedback, error) {
	bench, err := j.Dir.Workbench(ctx)
	if err != nil {
		return judge.Verdict{}, feedback.Feedback{}, err
	}
	subject, err := j.SubjectOf(ctx, head)
	if err != nil {
		return judge.Verdict{}, feedback.Feedback{}, err
	}
	names = gates.Defined(bench.Config, names)
	said, err := j.rule(ctx, subject, names)
	verdict, told := said.Verdict, said.Told
	if err != nil {
		return verdict, told, err
	}
	if j.repeatsAdvice(told.Advisories) {
		told.Advisories = nil
	}
	round := j.Run.Round()
	continues := j.continues(verdict.Tree)
	if round.Verdict == nil || round.Verdict.Tree != verdict.Tree || (round.Verdict.Refused() && round.Head == "" && !continues) {
		round.Verdict, round.Judged = &judge.Verdict{Tree: verdict.Tree}, nil
	}
	round.Verdict.Merge(verdict)
	if continues {
		verdict = *round.Verdict
		j.SumUp(verdict)
	}
	for _, name := range names {
		if !slices.Contains(round.Judged, name) {
			round.Judged = append(round.Judged, name)
		}
	}
	j.Run.Outputs[j.Run.Node] = map[string]any{
		"failed": j.Record.RefusedBy, "advisories": len(told.Advisories),
		"held_out_only": told.Blame == feedback.HeldOutFails, "untested": verdict.Refused() && j.untested() || told.Blame == feedback.HollowTests,
		"hollow": told.Blame == feedback.HollowTests, "missed": len(j.NewlyMissed(&verdict)), "testers_only": told.Blame == feedback.LintInTests,
	}
	return verdict, told, nil
}

// untested reports whether the tester left a criterion that no builder could prove.
func (j Judge) untested() bool {
	blamed := slices.Contains(j.Record.RefusedBy, redgreen.Gate.Name) || slices.Contains(j.Record.RefusedBy, criteria.Gate.Name)
	return blamed && j.Run.Approved() != nil && slices.ContainsFunc(j.Run.Approved().Body.Criteria, func(c judge.Criterion) bool {
		named := slices.ContainsFunc(j.Run.Round().Proofs, func(p envelope.CriterionTests) bool { return p.ID == c.ID && len(p.Tests) > 0 })
		return c.Priority == judge.Must && c.NeedsTests() && !named
	})
}

// testerInline lists what the builder must leave alone in the tester's source files: their tests, less the base's own examples.
func (j Judge) testerInline(ctx context.Context) (map[string][]string, error) {
	round, paths := j.Run.Round(), j.Dir.Bench.Paths()
	if len(round.TesterFiles) == 0 {
		return nil, nil
	}
	base, err := j.Dir.Bench.Files(ctx, round.Base)
	if err != nil {
		return nil, err
	}
	digests := map[string][]string{}
	for _, entry := range round.TesterFiles {
		if !paths.MayInline(entry.Path) {
			continue
		}
		edit, err := j.Dir.Bench.EditOf(ctx, git.Change{Path: entry.Path, Old: base[entry.Path], New: entry})
		if err != nil {
			return nil, err
		}
		old := paths.InlineTests(entry.Path, edit.Before)
		for _, test := range paths.InlineTests(entry.Path, edit.After) {
			if !test.Example || !slices.ContainsFunc(old, func(was lang.InlineTest) bool { return was.Gist == test.Gist }) {
				digests[entry.Path] = append(digests[entry.Path], test.Digest())
			}
		}
	}
	return digests, nil
}

// MissedMutants lists a verdict's mutants that no test catches.
func MissedMutants(verdict *judge.Verdict) []necessity.Mutant {
	lines := necessity.Lines.Of(verdict)
	if lines == nil {
		return nil
	}
	return slices.Concat(lines.With(necessity.Missed), lines.With(necessity.NotRun))
}
