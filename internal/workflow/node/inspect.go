package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"proofmill/internal/evidence"
	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates"
	"proofmill/internal/judge/gates/necessity"
	"proofmill/internal/judge/gates/tests"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/ruleset"
)

// The nodes of a check. The verdict is known, and reported, after the first.
const (
	inspectGates  = "gates"
	inspectFaults = "try-faults"
)

// inspect does one step of a check.
func (s *Session) inspect(ctx context.Context) (Outcome, error) {
	if s.r.Node == run.Prepare {
		return s.prepareInspection(ctx)
	}
	if s.repo == nil {
		round := s.r.Round()
		if err := s.fetchByID(ctx, round.Tip, round.Start); err != nil {
			return Outcome{}, err
		}
	}
	if err := s.judgeInspected(ctx, s.node().Gates); err != nil {
		return Outcome{}, err
	}
	outcome, round := Outcome{Reported: true, End: true}, s.r.Round()
	broken := slices.ContainsFunc(round.Verdict.Results, func(r judge.Result) bool { return r.Name == tests.Gate.Name && r.Blocks() })
	if next := s.node().Next; len(next) > 0 && !broken && !s.r.Inspection.Quick {
		outcome.Goto = next[0].To
	} else if len(next) > 0 {
		why := map[bool]string{true: "The suite does not pass.", false: "It was not asked for."}[broken]
		round.Verdict.LeftOut = append(round.Verdict.LeftOut, judge.Omission{Name: necessity.Gate.Name, Reason: why})
	}
	if outcome.Goto == "" && round.Verdict.Refused() {
		outcome.Refused, outcome.Final, outcome.Stop = true, true, &run.Stop{Reason: fmt.Sprintf("The gates refuse `%.12s`.", round.Head), Resume: run.Prepare}
	}
	return outcome, s.signInspected()
}

// fetchByID opens the repository only afterwards, since it learns then where a shallow history ends.
func (s *Session) fetchByID(ctx context.Context, commits ...string) error {
	for _, commit := range commits {
		if s.mirror().Holds(ctx, commit) && !s.r.Local() {
			continue
		}
		remote, err := s.remoteWith(ctx, commit)
		if err == nil {
			_, err = s.mirror().FetchRef(ctx, remote, commit)
		}
		if err != nil {
			return fmt.Errorf("fetch the commit %s: %w", commit, err)
		}
	}
	if err := s.openRepo(); err != nil {
		return err
	}
	for _, commit := range commits {
		s.repo.Mirrored(commit)
	}
	return nil
}

func (s *Session) prepareInspection(ctx context.Context) (Outcome, error) {
	asked := s.r.Inspection
	if err := s.refreshName(ctx); err != nil {
		return Outcome{}, err
	}
	tip, err := s.inspectedTip(ctx)
	if errors.Is(err, git.ErrNoBranch) {
		return giveUp(fmt.Sprintf("There is no branch `%s` to judge against.", asked.Against), "", ""), nil
	}
	if err == nil {
		err = s.fetchByID(ctx, tip, asked.Head)
	}
	if err != nil {
		return Outcome{}, err
	}
	base, err := s.repo.MergeBase(ctx, asked.Head, tip)
	if err != nil {
		return Outcome{}, err
	}
	if base == "" {
		return misconfigured(fmt.Sprintf("`%.12s` and `%s` have no commit in common.", asked.Head, asked.Against), "In a shallow clone, run `git fetch --unshallow` first.", nil), nil
	}
	if outcome := s.readInspectionRules(ctx, base, tip); outcome.Stop != nil {
		return outcome, nil
	}
	s.r.Rounds, s.bench = []run.Round{{Number: 1, Base: base, Tip: tip, Start: asked.Head, Work: asked.Head}}, nil
	if asked.Fresh {
		s.r.Round().Cause = run.Recheck
	}
	s.step.Round, s.step.Summary = 1, fmt.Sprintf("%.12s against %s at %.12s.", asked.Head, asked.Against, base)
	return Outcome{Goto: inspectGates}, s.surveyInspectedBase(ctx)
}

func (s *Session) inspectedTip(ctx context.Context) (string, error) {
	if tip := s.r.Inspection.Tip; tip != "" {
		return tip, nil
	}
	return s.fetch(ctx, s.r.Inspection.Against)
}

// readInspectionRules takes the gates that a run would have to pass on this base.
func (s *Session) readInspectionRules(ctx context.Context, base, tip string) Outcome {
	cfg, names, err := ruleset.Publishing(ctx, s.repo, base, run.InspectionPipeline)
	if err != nil {
		return misconfigured(fmt.Sprintf("The config or pipeline at `%.12s` cannot be used.", base),
			"Correct it on the base branch, and merge that in; `proofmill validate` checks it first.", err)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == necessity.Gate.Name })
	flow := &pipeline.Pipeline{Name: run.InspectionPipeline, Start: inspectGates, Nodes: map[string]*pipeline.Node{inspectGates: {Gates: names, Terminal: true}}}
	if !slices.Contains(names, necessity.Gate.Name+gates.Blocking) {
		flow.Nodes[inspectGates] = &pipeline.Node{Gates: names, Next: pipeline.Edges{{To: inspectFaults}}}
		flow.Nodes[inspectFaults] = &pipeline.Node{Gates: []string{necessity.Gate.Name}, Terminal: true}
	}
	s.r.Setup = &run.Setup{Pipeline: flow, Config: cfg, BaseBranch: s.r.Inspection.Against}
	// Who may sign off is for the base branch to say as it stands, however old the commit that the author started from.
	if !s.r.Local() && tip != base {
		if current, _, err := ruleset.Publishing(ctx, s.repo, tip, run.InspectionPipeline); err == nil {
			s.r.Setup.Config.Approval = current.Approval
		}
	}
	return Outcome{}
}

func (s *Session) surveyInspectedBase(ctx context.Context) error {
	round := s.r.Round()
	tree, err := s.repo.Tree(ctx, round.Start)
	if err != nil || round.Base == round.Start {
		return err
	}
	if _, err := s.learnSecrets(ctx, tree); err != nil {
		return err
	}
	bench, err := s.workbench(ctx)
	if err != nil {
		return err
	}
	s.r.Setup.Caveats = slices.Concat(s.linked[round.Base], bench.Lacking(ctx))
	base, checked, err := bench.Survey(ctx)
	if err != nil {
		return err
	}
	s.r.Setup.Baseline = &run.Baseline{Command: bench.TestCommand(), Toolchains: base.Toolchains}
	if base.Problem == nil {
		s.noteChecks(checked)
	}
	return nil
}

func (s *Session) inspected() evidence.Subject {
	round := s.r.Round()
	return evidence.Subject{Base: round.Base, Head: round.Start, Tip: round.Tip, Inferred: true, Checks: s.r.Setup.CheckNames()}
}

func (s *Session) judgeInspected(ctx context.Context, names []string) error {
	bench, err := s.workbench(ctx)
	if err != nil {
		return err
	}
	verdict, err := gates.Judge(ctx, bench, s.inspected().Request(), names)
	if err != nil {
		return err
	}
	s.showVerdict(&verdict)
	round := s.r.Round()
	round.Verdict = cmp.Or(round.Verdict, &judge.Verdict{Tree: verdict.Tree})
	combine(round.Verdict, verdict)
	round.Head, round.Judged = round.Start, slices.Concat(round.Judged, names)
	if s.r.Node == inspectGates {
		s.step.Summary = strings.TrimSpace(fmt.Sprintf("Verdict: %s. %s", verdict.Grade(), s.step.Summary))
	}
	return nil
}

// signInspected stores the evidence, and pushes nothing: the commit is not ours.
func (s *Session) signInspected() error {
	round := s.r.Round()
	if round.Head == round.Base { // it would vouch for a commit of which nothing was judged
		return nil
	}
	record := evidence.Record{
		Run: s.r.ID, Round: round.Number, Repository: s.r.Repo.Name, Issue: s.r.Issue, Proofmill: s.Version,
		SignedAt: time.Now().UTC(), Accepted: !round.Verdict.Refused(), Grade: round.Verdict.Grade(),
		PlannedBase: round.Base, Base: round.Base, Head: round.Head,
		Pipeline: run.InspectionPipeline, Config: s.r.Setup.Config, Sandbox: s.Sandbox.Kind(),
		Judged: round.Judged, Subject: s.inspected(), Verdict: *round.Verdict,
	}
	if base := s.r.Setup.Baseline; base != nil {
		record.Toolchains = base.Toolchains
	}
	signed, err := s.Signer.Sign(record)
	s.files[run.EvidenceFile(round.Head)] = signed
	return err
}
