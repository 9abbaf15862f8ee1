package app

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/behaviour"
	"proofmill/internal/lang/shell"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/text/markdown"
	"proofmill/internal/workflow/render"
)

// Outcome is a run as --json prints it.
type Outcome struct {
	Run       string         `json:"run"`
	State     run.State      `json:"state"`
	Base      string         `json:"base"`
	Head      string         `json:"head,omitempty"`
	Branch    string         `json:"branch,omitempty"`
	Gates     []judge.Result `json:"gates"`
	Evidence  string         `json:"evidence,omitempty"`
	PublicKey string         `json:"public_key,omitempty"`

	Pipeline    string                 `json:"pipeline,omitempty"`
	Waiting     run.Wait               `json:"waiting_for,omitempty"`
	Reason      string                 `json:"reason,omitempty"`
	Output      string                 `json:"output,omitempty"`
	Trouble     string                 `json:"trouble,omitempty"`
	Plan        *NumberedPlan          `json:"plan,omitempty"`
	Asks        []string               `json:"questions,omitempty"`
	Criteria    []judge.Proof          `json:"criteria,omitempty"`
	Differences []behaviour.Difference `json:"differences"`
	Compared    *behaviour.Coverage    `json:"compared,omitempty"`
	Changes     []git.Stat             `json:"changes,omitempty"`
	Notes       []string               `json:"notes,omitempty"`
	Risks       []string               `json:"risks,omitempty"`
	Review      *envelope.Review       `json:"review,omitempty"`
	Report      pipeline.Outputs       `json:"report,omitempty"`
	Merged      string                 `json:"merged,omitempty"`
	Disputes    []run.GateDispute      `json:"gate_disputes,omitempty"`
	Spent       run.Spend              `json:"spent"`
}

type NumberedPlan struct {
	Number int `json:"number"`
	envelope.Plan
}

// Outcome also writes the evidence of an accepted run or a draft to a file.
func (s *App) Outcome(ctx context.Context, r run.Run) (Outcome, error) {
	out := Outcome{
		Run: r.ID, State: r.State, Gates: append([]judge.Result{}, r.Gates()...), Pipeline: r.PipelineName(),
		Waiting: r.Waiting, Asks: r.Questions, Merged: r.Merged, Spent: r.Spent, Differences: []behaviour.Difference{},
	}
	refusal, err := s.Refusal(ctx, r.Forge)
	if err != nil {
		return out, err
	}
	out.Trouble = refusal
	if refusal == "" && r.OutageCause != "" {
		out.Trouble = "Its last try failed: " + r.OutageCause
	}
	for i := range out.Gates {
		out.Gates[i].Findings = append([]judge.Finding{}, out.Gates[i].Findings...)
	}
	if r.Stop != nil {
		out.Reason, out.Output = r.Stop.Reason, r.Stop.Output
	}
	if plan := r.Plan(); plan != nil {
		out.Plan = &NumberedPlan{plan.Number, plan.Body}
	}
	if round := r.Round(); round != nil {
		out.Base, out.Disputes = round.Base, s.View(r).Standing(round).Disputed()
		if round.Verdict != nil {
			out.Criteria, out.Compared = round.Verdict.Criteria, behaviour.Extent.Of(round.Verdict)
			out.Differences = append(out.Differences, behaviour.Differences.Of(round.Verdict)...)
		}
	}
	if !s.Tools.Site.View(r).Publishes() {
		out.Report = r.Outputs
	}
	isDraft := r.State == run.Refused && r.Drafted && r.Round().Head != ""
	if r.State != run.Accepted && !isDraft || r.Published() == nil || r.Check != nil && r.Published().Head == out.Base {
		return out, nil
	}
	out.Head, out.Branch, out.PublicKey = r.Published().Head, r.Branch, s.PublicKeyPath()
	out.Changes, out.Review = r.Published().Changes, s.View(r).Opinion()
	out.Risks, out.Notes = r.RisksAndNotes(nil)
	signed, err := s.Store.File(ctx, r.ID, run.EvidenceFile(out.Head))
	if err == nil {
		out.Evidence, err = s.WriteEvidence(out.Head+".json", signed)
	}
	return out, err
}

// WriteEvidence falls back on a temporary folder if the data folder cannot take the file.
func (s *App) WriteEvidence(name string, signed []byte) (path string, err error) {
	dir := filepath.Join(s.flags.DataDir(), "evidence")
	path = filepath.Join(dir, name)
	if holds(path, signed) || (os.MkdirAll(dir, 0o700) == nil && os.WriteFile(path, signed, 0o644) == nil) {
		return path, nil
	}
	if dir, err = os.MkdirTemp("", "proofmill-evidence-"); err != nil {
		return "", err
	}
	path = filepath.Join(dir, name)
	return path, os.WriteFile(path, signed, 0o644)
}

// Describe says how a run stands, and what to do next.
func (s *App) Describe(r run.Run) (string, error) {
	view := s.View(r)
	if r.Check != nil {
		return view.Render("check-text")
	}
	switch r.Waiting {
	case run.ForApproval:
		return view.About(r.Plan()).Render("plan")
	case run.ForAnswers:
		return view.Render("questions")
	}
	return view.Render("outcome")
}

// Show prints a run.
func (s *App) Show(ctx context.Context, r run.Run, asJSON bool) error {
	out, err := s.Outcome(ctx, r)
	if err != nil {
		return err
	}
	text, err := s.Describe(r)
	if err != nil {
		return err
	}
	if out.Evidence != "" && r.State == run.Accepted {
		text += "\nCheck it with: " + verifyLine(r, out)
	}
	if out.Trouble != "" {
		text += "\n\n" + markdown.Printable(out.Trouble)
	}
	if asJSON {
		fmt.Fprintf(os.Stderr, "\n%s\n", text)
		return cli.PrintJSON(out)
	}
	_, err = fmt.Printf("\n%s\n", text)
	return err
}

func verifyLine(r run.Run, out Outcome) string {
	words := []string{"proofmill", "verify", out.Evidence, "--key", out.PublicKey}
	if r.Local() {
		words = append(words, "--repo", r.Repo.Name)
	}
	return shell.Quote(words...)
}

// View returns a view of a run in which suggested commands carry this installation's flags.
func (s *App) View(r run.Run) render.View {
	var flags []string
	if s.flags.Data != "" && s.flags.Data != absolute(os.Getenv("PROOFMILL_DATA")) {
		flags = append(flags, "--data", shell.Quote(s.flags.Data))
	}
	if s.flags.Config != absolute(os.Getenv("PROOFMILL_CONFIG")) {
		flags = append(flags, s.configFlag()...)
	}
	return s.Tools.Site.View(r).ForTerminal(flags...)
}

// LocatingFlags lead a command to this installation's runs from any terminal, whatever its environment.
func (s *App) LocatingFlags() (flags []string) {
	if s.flags.Data != "" {
		flags = append(flags, "--data", shell.Quote(s.flags.Data))
	}
	return append(flags, s.configFlag()...)
}

// configFlag names a config that a command would not find by itself. Without it, a run would go on with other agents and budgets.
func (s *App) configFlag() []string {
	if s.flags.Config == "" || s.flags.Config == filepath.Join(s.flags.DataDir(), OwnConfigFile) {
		return nil
	}
	return []string{"--config", shell.Quote(s.flags.Config)}
}

// Conclude prints a run, and gives the exit status that goes with its state.
func (s *App) Conclude(ctx context.Context, r run.Run, asJSON bool) error {
	if err := s.Show(ctx, r, asJSON); err != nil {
		return err
	}
	return StatusOf(r)
}

func StatusOf(r run.Run) error {
	switch {
	case r.State == run.Accepted:
		return nil
	case r.State == run.Waiting:
		return cli.Exit{Status: cli.ExitWaiting}
	case r.Stop != nil && r.Stop.Misconfigured:
		return cli.Exit{Status: cli.ExitUsage}
	}
	return cli.Exit{Status: cli.ExitFailed}
}
