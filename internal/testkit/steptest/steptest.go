// Package steptest makes the visits on which steps are tested.
package steptest

import (
	"testing"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/config"
	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/judgetest"
	"proofmill/internal/text/redact"
	"proofmill/internal/workflow/journal"
	"proofmill/internal/workflow/ruleset"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workflow/workdir"
)

// Secret is one that the journal of every visit knows.
const Secret = "the-operators-own-key"

// At stands at a node of the default pipeline, with no repository.
func At(t testing.TB, node string) *step.Visit {
	t.Helper()
	rules, err := ruleset.Files{}.Read(nil)
	harness.Must(t, err)
	flow, err := rules.Load(ruleset.DefaultPipeline)
	harness.Must(t, err)
	progress := run.Progress{
		Node: node, Setup: &run.Setup{Pipeline: flow}, Rounds: []run.Round{{Number: 1}}, Outputs: pipeline.Outputs{}, Notes: map[string][]string{},
	}
	r := run.Run{Forge: "github", State: run.Running, Progress: progress}
	return new(step.NewVisit(r, journal.New(nil, store.Lease{}, redact.New(Secret))))
}

// Building has an approved plan, and the tester's work with one file held out.
func Building(t testing.TB, node string) *step.Visit {
	visit := At(t, node)
	body := envelope.Plan{Summary: "Fix it", Criteria: []judge.Criterion{{ID: "C1", Priority: judge.Must}}}
	visit.Run.Plans = []run.Plan{{Number: 1, Body: body, Posted: "digest", Approval: &run.Approval{}}}
	round := visit.Run.Round()
	round.TesterFiles = []git.Entry{{Path: "seen_test.go", Blob: "1"}, {Path: "hidden_test.go", Blob: "2"}}
	round.HeldOut = []string{"hidden_test.go"}
	round.Proofs = []envelope.CriterionTests{{ID: "C1", Tests: []string{"TestHidden"}}}
	return visit
}

// OnProject has an approved plan for a small Go project, on which nothing was written yet.
func OnProject(t *testing.T) (*step.Visit, *workdir.Dir, *judgetest.Fixture) {
	project := judgetest.Of(t, config.Config{}, judgetest.Files{
		"go.mod":      "module pager\n",
		"range.go":    "package pager\n",
		"old_test.go": "package pager\n",
	})
	visit, base := Building(t, "test"), project.Options.Base
	dir := workdir.Host{}.Open(&visit.Run, nil, visit.Journal)
	dir.Repo, dir.Bench = project.Options.Repo, project.Workbench()
	visit.Run.Plan().Body.Writes = []string{"range.go", "*_test.go"}
	*visit.Run.Round() = run.Round{Number: 1, Base: base, Start: base, Work: base}
	return visit, dir, project
}
