package role

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workflow/feedback"
	"proofmill/internal/workflow/render"
	"proofmill/internal/workflow/toolbox"
)

const maxPromptDiff = 128 << 10

// briefing gives each role what those before it found, and only what it may know. Only the tester and the reviewer learn of held-out tests.
func (s *Play) briefing(ctx context.Context, node *pipeline.Node, news []string) (task render.Task, err error) {
	round, setup := s.Run.Round(), s.Run.Setup
	task = render.Task{
		Role: node.Role, Method: setup.Pipeline.Prompts[node.PromptName()], Instructions: s.Values().Expand(node.Instructions),
		Brief: s.Run.Brief, Feedback: s.Run.Feedback, Setup: setup, Plan: s.Run.Plan(), Tools: s.tools(node),
		Request: round.Request, Hints: round.Hints, Writes: node.Writes, News: news, Issue: s.Run.Issue, Question: s.question,
	}
	if task.Plan != nil && task.Plan.Amendment != nil && s.question == nil {
		task.Plan = s.Run.Approved()
	}
	if task.LocalGuidance, err = s.Base.LocalGuidance(ctx, task.Plan); err != nil {
		return task, err
	}
	for _, name := range setup.Pipeline.Order(setup.Pipeline.Start) {
		if fields := s.Run.Outputs[name]; setup.Pipeline.Nodes[name].Role == envelope.Scout && fields != nil && name != s.Run.Node {
			report, _ := envelope.As[envelope.Report](fields) // it was checked when it was given
			task.Research = append(task.Research, report)
		}
	}
	for _, entry := range round.TesterFiles {
		if entry.Blob != "" && (seesHeldOut(node.Role) || !slices.Contains(round.HeldOut, entry.Path)) {
			task.TestFiles = append(task.TestFiles, entry.Path)
		}
	}
	if seesHeldOut(node.Role) {
		task.Proofs, task.HeldOut = round.Proofs, slices.Clone(round.HeldOut)
		for _, file := range slices.Sorted(maps.Keys(round.HeldOutTests)) {
			task.HeldOut = append(task.HeldOut, round.HeldOutTests[file]...)
		}
	}
	if round.Number > 1 {
		task.Base, task.Published = round.Base, round.Start
	}
	return task, s.addForRole(ctx, &task)
}

func seesHeldOut(role string) bool { return role == envelope.Tester || role == envelope.Reviewer }

// setsUp spares a pipeline that only reports, and so has never run the suite, from installing anything.
func (s *Play) setsUp(node *pipeline.Node) bool { return node.Writer() || s.Run.Setup.Baseline != nil }

func (s *Play) toolbox() toolbox.Toolbox { return toolbox.Toolbox{Pool: s.Dir.Bench.Pool} }

func (s *Play) tools(node *pipeline.Node) (tools render.Tools) {
	if !s.setsUp(node) {
		return tools
	}
	box := s.toolbox()
	tools.Tests, tools.AppURL = box.TestCommands(), box.AppURL()
	for _, registry := range box.Registries() {
		tools.Registries = append(tools.Registries, registry.Kind+" "+registry.Versions.Example)
	}
	return tools
}

func (s *Play) addForRole(ctx context.Context, task *render.Task) (err error) {
	round := s.Run.Round()
	switch {
	case task.Question != nil: // it is shown the change, and given no work
		task.Request = ""
		task.Diff, err = s.diffTo(ctx, round.Work)
	case task.Role == envelope.Planner:
		task.Setback, task.Replanned = s.Run.Setback, s.Run.Replanned
		var kept *envelope.Report
		if kept, err = s.cachedReport(ctx); kept != nil {
			task.Research = append(task.Research, *kept)
		}
	case task.Role == envelope.Builder:
		var hidden feedback.HeldOutNames
		hidden, err = s.heldOutNames(ctx)
		task.TesterSaid, task.Proofs, task.Standing = hidden.Scrub(round.TesterSummary), hidden.Visible(round.Proofs), s.Run.StandingNotes()
	case task.Role == envelope.Reviewer:
		task.TesterSaid, task.BuilderSaid, task.Standing, task.Replies = round.TesterSummary, round.Summary, s.Run.StandingNotes(), round.Replies
		task.LastReview = round.Opinion
		if last := s.Run.Previous(); last != nil {
			task.LastReview = cmp.Or(round.Opinion, last.Opinion)
		}
		if round.Candidate != "" {
			task.Verdict = round.Verdict
		}
		task.Diff, err = s.diffTo(ctx, s.reviewed())
	case task.Role == envelope.Documenter:
		task.BuilderSaid, task.Standing = round.Summary, s.Run.StandingNotes()
		task.Diff, err = s.diffTo(ctx, round.Work)
	}
	return err
}

func (s *Play) heldOutNames(ctx context.Context) (feedback.HeldOutNames, error) {
	return feedback.HeldOutOf(ctx, s.Dir.Bench, s.Run.Round())
}

// reviewed is the commit that would be published.
func (s *Play) reviewed() string { return cmp.Or(s.Run.Round().Candidate, s.Run.Round().Work) }

// diffTo leaves out what code made, which could crowd out what an agent wrote.
func (s *Play) diffTo(ctx context.Context, commit string) (string, error) {
	base, paths := s.Run.Round().Base, s.Dir.Bench.Paths()
	changes, err := s.Dir.Repo.Changes(ctx, base, commit)
	if err != nil || len(changes) == 0 {
		return "", err
	}
	var made []git.Entry
	var omitted string
	for _, change := range changes {
		if _, locks := paths.LockfileKind(change.Path); locks || paths.IsGenerated(change.Path) {
			made, omitted = append(made, change.Old), omitted+"Also changed, by code: "+change.Path+"\n"
		}
	}
	tree, err := s.Dir.Repo.Edit(ctx, commit, made)
	if err != nil {
		return "", err
	}
	diff, err := s.Dir.Repo.DiffStart(ctx, base, tree, maxPromptDiff+1)
	return usertext.Clip(omitted+diff, maxPromptDiff), err
}

// whyAgain tells a role that has no other news what led to another call. It is empty on its first call at this node in a round.
func (s *Play) whyAgain(ctx context.Context, role string) (string, error) {
	if s.question != nil || s.lastStep(func(step run.Step) bool { return step.Node == s.Run.Node && step.Role == role }) == nil {
		return "", nil
	}
	last := *s.lastStep(func(step run.Step) bool { return step.Node != run.Prepare && (step.Role != "" || step.Failed) })
	if !seesHeldOut(role) {
		hidden, err := s.heldOutNames(ctx)
		if err != nil {
			return "", err
		}
		last.Summary = hidden.Scrub(last.Summary)
	}
	if role == envelope.Tester && last.Role != role { // it hears nothing of the builder's code
		last.Summary = ""
	}
	return render.Note("again", render.Again{Step: last, Own: last.Node == s.Run.Node})
}
