package dashboard

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/gorilla/mux"

	"proofmill/internal/record/run"
	"proofmill/internal/store"
)

type evidenceView struct {
	*run.Round
	Signed           bool
	Key, Fingerprint string
}

// round is the round asked for, or else the latest that gates have judged.
func (v *visit) round() *run.Round {
	for i, round := range slices.Backward(v.run.Rounds) {
		if asked := v.number("round"); round.Verdict != nil && (asked == 0 || asked == round.Number) {
			return &v.run.Rounds[i]
		}
	}
	return nil
}

func (d *Dashboard) evidencePage(v *visit) error {
	view := evidenceView{Round: v.round(), Key: string(d.Key.PEM()), Fingerprint: d.Key.Fingerprint()}
	if view.Round != nil {
		_, err := d.Store.File(v.Context(), v.run.ID, run.EvidenceFile(view.Head))
		view.Signed = err == nil
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return v.page("evidence", view)
}

func (d *Dashboard) signedEvidence(v *visit) error {
	round := v.round()
	if v.number("round") == 0 {
		round = v.run.Published()
	}
	if round == nil {
		return errNoFile
	}
	signed, err := d.Store.OpenFile(v.Context(), v.run.ID, run.EvidenceFile(round.Head))
	return v.download("evidence.json", signed, err)
}

// patch names the download after the round's commit.
func (d *Dashboard) patch(v *visit) error {
	round, of := v.patchRound(), "unproved"
	if round != nil && round.Head != "" {
		of = fmt.Sprintf("%.12s", round.Head)
	}
	patch, err := d.Store.Patch(v.Context(), v.run, round)
	return v.download(v.run.ID+"-"+of+".patch", patch, err)
}

func (d *Dashboard) publicKey(v *visit) error {
	return v.download("public-key.pem", bytes.NewReader(d.Key.PEM()), nil)
}

// download sends a file, unless opening it failed.
func (v *visit) download(saveAs string, content io.Reader, opening error) error {
	if errors.Is(opening, store.ErrNotFound) {
		return errNoFile
	}
	if opening != nil {
		return opening
	}
	v.w.Header().Set("Content-Disposition", `attachment; filename="`+saveAs+`"`)
	v.w.Header().Set("Content-Type", "application/octet-stream")
	if _, err := io.Copy(v.w, content); err != nil {
		panic(http.ErrAbortHandler) // so that half a file does not pass for the whole
	}
	return nil
}

// blob serves a log or a screenshot. The repository's code wrote the content, so it is
// served as a bitmap or else plain text.
func (d *Dashboard) blob(v *visit) error {
	content, err := d.Store.Shared(v.run.RepoKey()).Blob(v.Context(), mux.Vars(v.Request)["digest"])
	if err != nil {
		return err
	}
	if content == nil && mux.Vars(v.Request)["digest"] != run.Digest(nil) {
		return errNoFile
	}
	kind := http.DetectContentType(content)
	if !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind) {
		kind = "text/plain; charset=utf-8"
	}
	return v.send(http.StatusOK, kind, content)
}
