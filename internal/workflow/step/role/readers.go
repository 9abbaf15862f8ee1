package role

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/render"
)

const cachedReportKey = "report"

// acceptReview takes a critique of a plan that is not yet posted, or an opinion of the work.
func (s *Play) acceptReview(ctx context.Context, fields map[string]any, _ string) (run.Outcome, error) {
	review, err := envelope.As[envelope.Review](fields)
	if err != nil {
		return nil, err
	}
	round := s.Run.Round()
	inTests := func(remark envelope.Remark) bool {
		return slices.ContainsFunc(round.TesterFiles, func(entry git.Entry) bool { return entry.Path == path.Clean(remark.Path) }) && s.Dir.Bench.Paths().IsTest(remark.Path)
	}
	for i, objection := range slices.Backward(review.Objections) {
		if inTests(objection) {
			review.Objections, review.ForTester = slices.Delete(review.Objections, i, i+1), slices.Insert(review.ForTester, 0, objection)
		}
	}
	if len(review.ForTester) > 0 { // for the pipeline's edges
		fields["for_tester"] = review.ForTester
	}
	if plan := s.Run.Plan(); plan != nil && plan.Posted == "" {
		plan.Critique = &review
	} else {
		round.Opinion = &review
	}
	s.Record.Summary = review.Verdict + ": " + s.Record.Summary
	if review.Verdict != "revise" {
		return nil, nil
	}
	return nil, s.passOnObjections(ctx, review)
}

// passOnObjections keeps from the builder what the reviewer says of held-out tests.
func (s *Play) passOnObjections(ctx context.Context, review envelope.Review) error {
	hidden, err := s.heldOutNames(ctx)
	if err != nil {
		return err
	}
	all, err := render.Note("review", review)
	if err != nil {
		return err
	}
	forBuilder, err := render.Note("review", envelope.Review{Summary: review.Summary, Objections: review.Objections})
	s.Run.Tell = map[string]string{envelope.Planner: all, envelope.Tester: all, envelope.Builder: hidden.Scrub(forBuilder)}
	if len(review.ForTester) > 0 && len(review.Objections) > 0 { // they must outlast the tester's turn
		s.Run.Notes[envelope.Builder] = append(s.Run.Notes[envelope.Builder], s.Run.Tell[envelope.Builder])
		delete(s.Run.Tell, envelope.Builder)
	}
	return err
}

// checkReport verifies that each place that a scout cites exists in the commit.
func (s *Play) checkReport(ctx context.Context, fields map[string]any) error {
	report, err := envelope.As[envelope.Report](fields)
	if err != nil || len(report.Notes) == 0 {
		return err
	}
	files, err := s.Dir.Bench.Files(ctx, s.Run.Round().Work)
	if err != nil {
		return err
	}
	contents, err := s.Dir.Bench.Read(ctx, cited(report, files))
	problems := []error{err}
	for _, note := range report.Notes {
		entry, isFile := files[path.Clean(note.Path)]
		if note.Path != "" && !isFile && !isFolder(files, note.Path) {
			problems = append(problems, fmt.Errorf("%q is not in the repository", note.Path))
		} else if content := contents[entry.Blob]; content != nil && note.Line > bytes.Count(bytes.TrimSuffix(content, []byte("\n")), []byte("\n"))+1 {
			problems = append(problems, fmt.Errorf("%q has no line %d", note.Path, note.Line))
		}
	}
	return errors.Join(problems...)
}

func cited(report envelope.Report, files map[string]git.Entry) (entries []git.Entry) {
	for _, note := range report.Notes {
		if entry, ok := files[path.Clean(note.Path)]; ok && !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	return entries
}

func isFolder(files map[string]git.Entry, name string) bool {
	for file := range files {
		if strings.HasPrefix(file, path.Clean(name)+"/") {
			return true
		}
	}
	return path.Clean(name) == "."
}

// cachedReport is a scout's report with the files that it cites, as they then were.
type cachedReport struct {
	Report envelope.Report `json:"report"`
	Cited  []git.Entry     `json:"cited"`
}

func (s *Play) acceptReport(ctx context.Context, fields map[string]any, _ string) (run.Outcome, error) {
	report, err := envelope.As[envelope.Report](fields)
	if err != nil || !s.Node().Keep {
		return nil, err
	}
	files, err := s.Dir.Bench.Files(ctx, s.Run.Round().Work)
	if err != nil {
		return nil, err
	}
	kept, err := json.Marshal(cachedReport{report, cited(report, files)})
	if err != nil {
		return nil, err
	}
	return nil, s.Store.Shared(s.Run.RepoKey()).CacheResult(ctx, cachedReportKey, kept)
}

// cachedReport returns the repository's cached report while every file that it cites is unchanged.
func (s *Play) cachedReport(ctx context.Context) (*envelope.Report, error) {
	stored, err := s.Store.Shared(s.Run.RepoKey()).Result(ctx, cachedReportKey)
	if stored == nil {
		return nil, err
	}
	var kept cachedReport
	if err := json.Unmarshal(stored, &kept); err != nil {
		return nil, err
	}
	files, err := s.Dir.Bench.Files(ctx, s.Run.Round().Base)
	if err != nil || slices.ContainsFunc(kept.Cited, func(entry git.Entry) bool { return files[entry.Path] != entry }) {
		return nil, err
	}
	return &kept.Report, nil
}
