package runner

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"proofmill/forge"
	"proofmill/internal/config"
	"proofmill/internal/judge/gates"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/workflow/command"
	"proofmill/internal/workflow/render"
)

func isCheck(asked command.Command) bool { return asked.Name == command.Check }

// checksAll reports whether a branch's config has every pull request judged. One that cannot be read, but tries to, does.
func (h handler) checksAll(ctx context.Context, branch string) (bool, error) {
	text, err := h.host.File(ctx, h.Repo, branch, config.Path)
	if errors.Is(err, forge.ErrGone) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	if cfg, err := config.Parse(text, gates.Known(config.Config{})); err == nil {
		return cfg.CheckPulls, nil
	}
	return bytes.Contains(text, []byte("check_pull_requests")), nil
}

// inspectionOf says how a pull request's head would be judged.
func (h handler) inspectionOf(ctx context.Context, pull forge.Contribution) (inspection run.Inspection, err error) {
	inspection = run.Inspection{Head: pull.Head, Against: pull.Into, Untrusted: true}
	if !pull.FromFork {
		writer, err := h.isWriter(ctx, pull.Author)
		if err != nil {
			return inspection, err
		}
		inspection.Untrusted = !writer
	}
	inspection.Binding, err = h.checksAll(ctx, pull.Into)
	return inspection, err
}

// verdictStands reports whether a commit has the word of a run, which no check may overwrite, or of a check like this one.
func (h handler) verdictStands(ctx context.Context, inspection run.Inspection) (ofRun, ofCheck bool, err error) {
	r, err := h.store.RunThatJudged(ctx, h.repoKey(), inspection.Head)
	if errors.Is(err, store.ErrNotFound) {
		awaited, err := h.awaitsVerdict(ctx, h.host, write{Forge: h.Forge, Repo: h.Repo, Waive: inspection.Head})
		return awaited, false, err
	}
	return r.Inspection == nil, r.Inspection != nil && r.Inspection.Against == inspection.Against, err
}

// checkProposed cancels the check of an earlier commit, and reports whether the new one is to have a verdict and no waiver.
func (h handler) checkProposed(ctx context.Context) (taken bool, err error) {
	pull, err := h.host.Contribution(ctx, h.ref())
	if err != nil {
		return false, err
	}
	last, err := h.store.RunAt(ctx, h.repoKey(), h.Number)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return false, err
	}
	begun := last.Inspection != nil && last.Inspection.Head == pull.Head
	if !begun {
		if err := h.supersede(ctx, last); err != nil {
			return false, err
		}
	}
	required, err := h.checksAll(ctx, pull.Into)
	if err != nil || !required {
		return false, err
	}
	if begun || !pull.Open {
		return true, h.finish(ctx)
	}
	return true, h.checkUnasked(ctx, last, pull)
}

func (h handler) checkUnasked(ctx context.Context, last run.Run, pull forge.Contribution) error {
	inspection, err := h.inspectionOf(ctx, pull)
	if err != nil {
		return err
	}
	switch ofRun, ofCheck, err := h.verdictStands(ctx, inspection); {
	case err != nil:
		return err
	case ofRun || ofCheck:
		return h.finish(ctx)
	case !inspection.Untrusted:
		return h.startInspection(ctx, h.inspectionRun(last, pull, inspection), started{})
	}
	check, err := render.Unasked(pull.Head)
	if err != nil {
		return err
	}
	return h.sayUnowned(ctx, func(d *decision) { d.write("unasked "+h.repoKey()+"/"+pull.Head, write{Check: &check}) })
}

func (h handler) supersede(ctx context.Context, last run.Run) error {
	if last.Inspection == nil || !last.Active() {
		return nil
	}
	_, err := h.apply(ctx, store.Change{Run: last.ID}, superseded{})
	return err
}

// checkAsked is /proofmill check, with the commit that it names, if any.
func (h handler) checkAsked(ctx context.Context, last run.Run, c commanded, commit string) error {
	decline := func(template string, about any) error {
		return h.sayUnowned(ctx, func(d *decision) { d.decline(c, template, about) })
	}
	if !c.canWrite {
		return h.sayUnowned(ctx, func(d *decision) { d.declineOnce(c, "needs-write-access", c.by) })
	}
	pull, err := h.host.Contribution(ctx, h.ref())
	if errors.Is(err, forge.ErrGone) || err == nil && !pull.Open {
		return decline("check-no-pull", nil)
	}
	if err != nil {
		return err
	}
	inspection, err := h.inspectionOf(ctx, pull)
	if err != nil {
		return err
	}
	meant, err := h.means(ctx, commit, inspection)
	if err != nil {
		return err
	}
	if !meant {
		return decline("check-which", pull.Head)
	}
	ofRun, _, err := h.verdictStands(ctx, inspection)
	if err == nil {
		err = h.supersede(ctx, last)
	}
	if err != nil {
		return err
	}
	inspection.Binding = inspection.Binding && !ofRun
	inspection.Fresh = last.Inspection != nil && last.Inspection.Head == pull.Head
	r := h.inspectionRun(last, pull, inspection)
	r.Starter = c.by
	return h.startInspection(ctx, r, asked{c})
}

// means reports whether the comment is about the head. A stranger could have pushed since it was written,
// so a comment that names no commit counts only for a head that was known before it.
func (h handler) means(ctx context.Context, commit string, inspection run.Inspection) (bool, error) {
	if commit != "" || !inspection.Untrusted {
		return strings.HasPrefix(inspection.Head, commit), nil
	}
	body, err := h.store.LastBefore(ctx, h.task, fmt.Sprintf("%s/proposed:%d:", h.repoKey(), h.Number))
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	var known received
	if err == nil {
		err = json.Unmarshal(body, &known)
	}
	return known.Head == inspection.Head && (known.Found || !h.Found), err
}

func (h handler) inspectionRun(last run.Run, pull forge.Contribution, inspection run.Inspection) run.Run {
	r := newRun(h.Forge)
	r.Repo, r.Issue, r.Seq, r.Starter, r.Author = h.Repo, h.Number, last.Seq+1, pull.Author, pull.Author
	r.Requested, r.Inspection = run.InspectionPipeline, &inspection
	r.Brief.Title, r.IssueURL, r.Pull = pull.Title, pull.URL, &pull.Pull
	return r
}

func (h handler) startInspection(ctx context.Context, r run.Run, ev event) error {
	if err := h.watch(ctx, h.Forge, h.Repo); err != nil {
		return err
	}
	_, err := h.store.Create(ctx, r, h.deciding(store.Change{Cause: &h.task}, ev, nil))
	return err
}
