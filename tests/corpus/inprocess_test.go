package corpus

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/config"
	"proofmill/internal/environment/toolchains"
	"proofmill/internal/evidence"
	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/sandbox"
	"proofmill/internal/testkit/testenv"
	"proofmill/internal/workspace"
)

// judgeInProcess gives a case's commits straight to the gates, and answers in a run's JSON. No agent is sandboxed, and nothing is stored or published.
func (l *lane) judgeInProcess(t *testing.T) string {
	var tests envelope.Tests
	subject := evidence.Subject{TesterFiles: map[string]string{}}
	subject.Base = l.play(t, envelope.Planner, &subject.Plan)
	bench := l.workbench(t, subject.Base)
	subject.Tip, subject.Head = subject.Base, l.play(t, envelope.Tester, &tests)
	subject.Proofs = tests.Criteria
	written, err := bench.Repo.Changes(t.Context(), subject.Base, subject.Head)
	must(t, err)
	for _, change := range written {
		subject.TesterFiles[change.Path] = change.New.Blob
	}
	var verdict judge.Verdict
	if len(written) > 0 || len(tests.Criteria) > 0 {
		bench.Repo.Mirrored(subject.Head)
		must(t, gates.With(t.Context(), bench, subject.Request(), func(pass *judge.Pass) (err error) {
			verdict, err = gates.Run(t.Context(), pass, gates.BeforeBuilding)
			return err
		}))
	}
	if !verdict.Refused() {
		subject.Head = l.play(t, envelope.Builder, &envelope.Work{})
		bench.Repo.Mirrored(subject.Head)
		verdict, err = gates.Judge(t.Context(), bench, subject.Request(), gates.Expand([]string{"$standard"}))
		must(t, err)
	}
	return asRun(t, verdict)
}

// play has the scripted agent work in the repository itself, and returns the commit that it leaves.
func (l *lane) play(t *testing.T, role string, answer any) string {
	commit, log, err := l.call(t, "play", role)
	if err != nil {
		t.Fatalf("the %s failed: %v\n%s", role, err, log)
	}
	text, err := os.ReadFile(l.path("answer.json"))
	must(t, err)
	must(t, json.Unmarshal(text, answer))
	return strings.TrimSpace(commit)
}

func (l *lane) workbench(t *testing.T, base string) *testrun.Workbench {
	if l.sandbox == nil {
		var err error
		settings := sandbox.Config{Kind: testenv.SandboxKind(t), Tools: toolchains.Tools(), HostToolchainsOnly: true}
		l.sandbox, err = sandbox.New(t.Context(), settings, l.path("boxes"))
		must(t, err)
	}
	repo, err := git.NewRepo(t.TempDir(), l.path("repo/.git/objects"))
	must(t, err)
	repo.Mirrored(base)
	text, err := os.ReadFile(l.path("repo/.proofmill/config.yml"))
	must(t, err)
	settings, err := config.Parse(text, nil)
	must(t, err)
	bench, err := testrun.New(t.Context(), workspace.Options{
		Sandbox: l.sandbox, Repo: repo, Base: base, Config: settings, Cache: l.path("cache"), Libraries: libraries, Store: &l.results,
	})
	must(t, err)
	return bench
}

func asRun(t *testing.T, verdict judge.Verdict) string {
	run := map[string]any{"state": "accepted", "gates": slices.Clone(verdict.Results)}
	if verdict.Refused() {
		run["state"] = "refused"
	}
	verdict.Results = nil
	run["judged"] = verdict
	text, err := json.MarshalIndent(run, "", "  ")
	must(t, err)
	return string(text)
}
