package survey

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/config"
	"proofmill/internal/git"
	"proofmill/internal/record/run"
	"proofmill/internal/text/markdown"
	"proofmill/internal/workflow/convention"
)

const (
	// maxGuide bounds one file, maxGuidance those of the root together, and maxLocalGuidance those near the planned paths.
	maxGuide         = 32 << 10
	maxGuidance      = 64 << 10
	maxLocalGuidance = 32 << 10
	maxGuides        = 30
)

// guidebook gathers files of the base for a prompt, until it has no more room.
type guidebook struct {
	Base
	files map[string]git.Entry
	room  int
	seen  []string
	text  strings.Builder
}

func (g *guidebook) add(ctx context.Context, path string, withImports bool) error {
	entry := g.files[path]
	if entry.Blob == "" || g.room <= 0 || len(g.seen) == maxGuides || slices.Contains(g.seen, entry.Blob) {
		return nil
	}
	text, err := g.Dir.ReadText(ctx, entry, min(maxGuide, g.room))
	if err != nil || text == "" {
		return err
	}
	g.seen, g.room = append(g.seen, entry.Blob), g.room-len(text)
	fmt.Fprintf(&g.text, "## From %s\n\n%s\n\n", markdown.Code(path), text)
	if !withImports {
		return nil
	}
	for _, imported := range convention.Imports(path, text) {
		if err := g.add(ctx, imported, true); err != nil {
			return err
		}
	}
	return nil
}

// readCustoms takes from the base what its people ask of contributors, in words or by example.
func (b Base) readCustoms(ctx context.Context, tip string, entries []git.Entry, setup *run.Setup) error {
	book := guidebook{Base: b, files: map[string]git.Entry{}, room: maxGuidance}
	paths := make([]string, len(entries))
	for i, entry := range entries {
		book.files[entry.Path], paths[i] = entry, entry.Path
	}
	for _, path := range []string{"AGENTS.md", "CLAUDE.md", convention.Contributing(paths)} {
		if err := book.add(ctx, path, path == "CLAUDE.md"); err != nil {
			return err
		}
	}
	setup.Guidance = strings.TrimSpace(book.text.String())
	setup.Fragments.Folder, setup.Fragments.Examples = convention.Fragments(paths)
	subjects, err := b.Dir.Repo.Subjects(ctx, tip, convention.HistoryLength)
	if err != nil {
		return err
	}
	setup.Conventional = convention.IsConventional(subjects)
	setup.PullTemplate, err = b.Dir.ReadText(ctx, book.files[convention.PullTemplate(paths)], convention.MaxTemplate)
	return err
}

// LocalGuidance is the AGENTS.md nearest to each path that a plan may write.
func (b Base) LocalGuidance(ctx context.Context, plan *run.Plan) (string, error) {
	if plan == nil {
		return "", nil
	}
	files, err := b.Dir.Bench.Files(ctx, b.Run.Round().Base)
	if err != nil {
		return "", err
	}
	// A pattern counts as a path too, since what it covers may not exist yet.
	planned := slices.Clone(plan.Body.Writes)
	for path := range files {
		if strings.HasSuffix(path, "/AGENTS.md") && config.Matches(plan.Body.Writes, path) {
			planned = append(planned, path)
		}
	}
	book := guidebook{Base: b, files: files, room: maxLocalGuidance}
	for _, path := range convention.NearestGuides(planned, func(path string) bool { return files[path].Blob != "" }) {
		if err := book.add(ctx, path, false); err != nil {
			return "", err
		}
	}
	return strings.TrimSpace(book.text.String()), nil
}
