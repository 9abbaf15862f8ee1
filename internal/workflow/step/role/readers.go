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
func (s *Play) acceptReview(_ context.Context, fields map[string]any, _ string) (run.Outcome, error) {
	review, err := envelope.As[envelope.Review](fields)
	if err != nil {
		return nil, err
	}
	if plan := s.Run.Plan(); plan != nil && plan.Posted == "" {
		plan.Critique = &review
	} else {
		s.Run.Round().Opinion = &review
	}
	s.Record.Summary = review.Verdict + ": " + s.Record.Summary
	if review.Verdict == "revise" {
		objections, err := render.Note("review", review)
		s.Run.Tell = map[string]string{envelope.Planner: objections, envelope.Builder: objections, envelope.Tester: objections}
		return nil, err
	}
	return nil, nil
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
