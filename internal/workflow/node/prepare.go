package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/ruleset"
)

// prepare learns all that can be known before any money is spent.
func (s *Session) prepare(ctx context.Context) (Outcome, error) {
	repository, err := s.code.Repository(ctx, s.r.Repo)
	if err != nil {
		return Outcome{}, err
	}
	s.r.Repo = repository.Repo
	if outcome, err := s.readBrief(ctx); err != nil || outcome != (Outcome{}) {
		return outcome, err
	}
	if outcome, err := s.checkBlockers(ctx); err != nil || outcome != (Outcome{}) {
		return outcome, err
	}
	setup := &run.Setup{BaseBranch: cmp.Or(s.r.Brief.BaseBranch, repository.DefaultBranch)}
	setup.OffDefault, setup.Caveats = setup.BaseBranch != repository.DefaultBranch, s.briefCaveats()
	tip, err := s.fetch(ctx, setup.BaseBranch)
	if errors.Is(err, git.ErrNoBranch) {
		return s.noBase(setup), nil
	}
	if err != nil {
		return Outcome{}, err
	}
	s.repo.Mirrored(tip)
	if outcome, err := s.readBase(ctx, tip, setup); err != nil || outcome.Stop != nil {
		return outcome, err
	}
	replanning := s.r.Setup != nil && s.r.Setup.Pipeline.Name == setup.Pipeline.Name && len(s.r.Feedback)+len(s.r.Plans) > 0
	s.r.Setup, s.r.Rounds = setup, []run.Round{{Number: 1, Base: tip, Tip: tip, Start: tip, Work: tip}}
	s.r.Traversals, s.r.Tell, s.bench, s.prepared = map[string]int{}, nil, nil, true
	s.step.Round, s.step.Summary = 1, fmt.Sprintf("Pipeline %s on %s at %.12s.", setup.Pipeline.Name, setup.BaseBranch, tip)
	if outcome, err := s.baseline(ctx); err != nil || outcome.Stop != nil {
		return outcome, err
	}
	if planner := setup.Pipeline.Playing(envelope.Planner); replanning && planner != "" {
		return Outcome{Goto: planner}, nil
	}
	return Outcome{Goto: setup.Pipeline.Start}, nil
}

func (s *Session) readBase(ctx context.Context, tip string, setup *run.Setup) (Outcome, error) {
	entries, err := s.repo.Files(ctx, tip)
	if err != nil {
		return Outcome{}, err
	}
	files, err := ruleset.FromCommit(ctx, s.repo, entries)
	if err != nil {
		return Outcome{}, err
	}
	rules, err := files.Read(slices.Sorted(maps.Keys(s.Agents)))
	if err == nil {
		name := cmp.Or(s.r.Requested, s.r.Brief.Pipeline, rules.Config.Pipeline, ruleset.DefaultPipeline)
		if s.r.Escalated && s.r.Requested == "" {
			name = cmp.Or(rules.Config.Large, name)
		}
		setup.Config = rules.Config
		if setup.Pipeline, err = rules.Load(name); err != nil && !rules.Has(name) {
			return s.noPipeline(name, rules.Names(), err), nil
		}
	}
	if err != nil {
		return misconfigured(fmt.Sprintf("The config or pipeline on `%s` cannot be used.", setup.BaseBranch),
			"Correct it and commit it there; `proofmill validate` checks it first.", err), nil
	}
	if s.r.Brief.Digest == "" && setup.Pipeline.Doing(pipeline.Publish) != "" {
		return misconfigured("This pipeline makes a change, so it needs a brief.", "Name a Markdown file that describes the change.", nil), nil
	}
	gaps, err := s.fetchLinked(ctx, tip)
	if err != nil {
		return Outcome{}, err
	}
	setup.Caveats = append(setup.Caveats, gaps...)
	return Outcome{}, errors.Join(s.protectLinked(ctx, entries, setup), s.readCustoms(ctx, tip, entries, setup))
}

func misconfigured(reason, remedy string, cause error) Outcome {
	outcome := giveUp(reason, remedy, "")
	outcome.Stop.Misconfigured = true
	if cause != nil {
		outcome.Stop.Output = cause.Error()
	}
	return outcome
}

// protectLinked protects what the tree only points to.
func (s *Session) protectLinked(ctx context.Context, entries []git.Entry, setup *run.Setup) error {
	var submodules, stored []string
	for _, entry := range entries {
		if entry.Mode == git.ModeSubmodule {
			submodules = append(submodules, entry.Path)
		} else if strings.HasSuffix("/"+entry.Path, "/.gitattributes") {
			text, err := s.readText(ctx, entry, maxGuide)
			if err != nil {
				return err
			}
			stored = append(stored, lfsPatterns(strings.TrimSuffix(entry.Path, ".gitattributes"), text)...)
		}
	}
	setup.Config.Protected = slices.Concat(setup.Config.Protected, submodules, stored)
	return nil
}

func lfsPatterns(folder, attributes string) (patterns []string) {
	for line := range strings.Lines(attributes) {
		fields := strings.Fields(line)
		if !slices.Contains(fields, "filter=lfs") || strings.HasPrefix(fields[0], "#") {
			continue
		}
		pattern := strings.ReplaceAll(fields[0], "[[:space:]]", " ")
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		patterns = append(patterns, folder+strings.TrimPrefix(pattern, "/"))
	}
	return patterns
}

func (s *Session) baseline(ctx context.Context) (Outcome, error) {
	if s.r.Setup.Pipeline.Doing(pipeline.Publish) == "" {
		return Outcome{}, nil
	}
	bench, err := s.workbench(ctx)
	if err != nil {
		return Outcome{}, err
	}
	lacking := bench.Lacking(ctx)
	base, checked, err := bench.Survey(ctx)
	if err != nil {
		return Outcome{}, err
	}
	if problem := base.Problem; problem != nil {
		remedy := "No agent was called. Fix the base, or say how it is set up and tested."
		if problem.Stopped != "" {
			remedy = "No agent was called. The operator can raise that limit, unless the base has a fault that runs into it."
		}
		if len(problem.Refused) > 0 {
			remedy += " The sandbox refused `" + strings.Join(problem.Refused, "`, `") + "`; the operator can allow hosts under `sandbox.setup_hosts`, " +
				"those with a private address under `sandbox.private_hosts`, and those that need a password under `sandbox.registries`."
		}
		outcome := giveUp(strings.Join(append(lacking, sentence(problem.Cause)), " "), remedy, problem.Output)
		outcome.Stop.Config = problem.Config
		return outcome, nil
	}
	seen := &run.Baseline{
		Passed: base.Count(testresult.Passed), Failed: base.Count(testresult.Failed), Skipped: base.Count(testresult.Skipped), PerTest: !base.Opaque(),
		Command: bench.TestCommand(), Toolchains: base.Toolchains, NotRun: base.NotRun,
	}
	for _, test := range base.Failures() {
		seen.Failing = append(seen.Failing, judge.Excuse{Test: test.ID(), Error: test.Headline()})
	}
	s.redactExcuses(seen.Failing)
	s.r.Setup.Baseline = seen
	if seen.PerTest {
		s.step.Summary += fmt.Sprintf(" Tests on the base: %d passed, %d failed, %d skipped.", seen.Passed, seen.Failed, seen.Skipped)
	}
	s.noteChecks(checked)
	s.r.Setup.Caveats = append(s.r.Setup.Caveats, lacking...)
	s.step.Summary = strings.Join(append([]string{s.step.Summary}, lacking...), " ")
	return Outcome{}, nil
}

func sentence(text string) string {
	text = strings.TrimSpace(text)
	if text == "" {
		return ""
	}
	letters := []rune(strings.TrimSuffix(text, "."))
	return strings.ToUpper(string(letters[:1])) + string(letters[1:]) + "."
}
