package checkcmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"proofmill/cmd/proofmill/internal/app"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/behaviour"
	"proofmill/internal/judge/gates/necessity"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/render"
)

// checked is a check as --json prints it.
type checked struct {
	// Verdict is absent if the gates could not report.
	Verdict judge.Grade `json:"verdict,omitempty"`
	// Reason says why there is no verdict.
	Reason string         `json:"reason,omitempty"`
	Base   string         `json:"base"`
	Head   string         `json:"head"`
	Gates  []judge.Result `json:"gates"`

	Run         string                 `json:"run"`
	Subject     string                 `json:"subject"`
	LeftOut     []judge.Omission       `json:"left_out,omitempty"`
	Criteria    []judge.Proof          `json:"criteria,omitempty"`
	Lines       *necessity.Account     `json:"lines,omitempty"`
	Differences []behaviour.Difference `json:"differences"`
	Compared    *behaviour.Coverage    `json:"compared,omitempty"`
	Uncommitted bool                   `json:"uncommitted,omitempty"`
	Evidence    string                 `json:"evidence,omitempty"`
	PublicKey   string                 `json:"public_key,omitempty"`

	signed []byte
}

func checkedOf(ctx context.Context, s *app.App, r run.Run) (out checked, err error) {
	out = checked{Verdict: r.Grade(), Head: r.Check.Head, Gates: append([]judge.Result{}, r.Gates()...), Run: r.ID, Subject: r.Brief.Title}
	out.Differences = []behaviour.Difference{}
	if round := r.Round(); round != nil {
		out.Base = round.Base
	}
	if out.Verdict == "" {
		out.Reason = r.Stop.Reason
		return out, nil
	}
	verdict := r.Published().Verdict
	out.LeftOut, out.Criteria, out.Lines = verdict.LeftOut, verdict.Criteria, necessity.Lines.Of(verdict)
	out.Differences, out.Compared = append(out.Differences, behaviour.Differences.Of(verdict)...), behaviour.Extent.Of(verdict)
	if out.Base == out.Head {
		return out, nil
	}
	out.PublicKey = s.PublicKeyPath()
	if out.signed, err = s.Store.File(ctx, r.ID, run.EvidenceFile(out.Head)); err != nil {
		return out, err
	}
	// A run's evidence for the same commit keeps the plain name.
	out.Evidence, err = s.WriteEvidence(out.Head+"-"+r.ID+".json", out.signed)
	return out, err
}

// checkFiles are the files that a check writes on request.
type checkFiles struct {
	Markdown    string `type:"path" placeholder:"FILE" xor:"markdown" help:"Write the report as Markdown."`
	SARIF       string `name:"sarif" type:"path" placeholder:"FILE" xor:"sarif" help:"Write the findings as SARIF."`
	Annotations string `type:"path" placeholder:"FILE" xor:"annotations" help:"Write the findings as a workflow's commands."`
	Evidence    string `type:"path" placeholder:"FILE" xor:"evidence" help:"Write the signed evidence, for proofmill verify."`
}

// checkFolders spares the user a whole check whose report could not be written.
func (f checkFiles) checkFolders() error {
	for _, file := range []string{f.Markdown, f.SARIF, f.Annotations, f.Evidence} {
		if file != "" && !app.Exists(filepath.Dir(file)) {
			return fmt.Errorf("%s cannot be written, since its folder does not exist", file)
		}
	}
	return nil
}

func (f checkFiles) write(view render.View, out checked, anchor string) error {
	markdown, err := view.Markdown("check")
	if err != nil {
		return err
	}
	sarif, err := view.SARIF(app.Version(), anchor)
	if err != nil {
		return err
	}
	files := map[string][]byte{f.Markdown: []byte(markdown + "\n")}
	// An empty list of findings would read as a pass.
	if out.Verdict != "" {
		files[f.SARIF], files[f.Annotations], files[f.Evidence] = sarif, []byte(view.Annotations()), out.signed
	}
	for file, content := range files {
		if file != "" && content != nil {
			err = errors.Join(err, os.WriteFile(file, content, 0o644))
		}
	}
	return err
}
