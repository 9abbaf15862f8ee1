package node

import (
	"context"
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/lang"
)

// editsInline reports whether a change to a source file that can hold tests is of some kind. One that cannot be read is not.
func (s *Session) editsInline(ctx context.Context, change git.Change, is func(lang.Edit) bool) bool {
	if !s.bench.Paths().MayInline(change.Path) || change.Old.Mode != change.New.Mode {
		return false
	}
	edit, err := s.bench.EditOf(ctx, change)
	return err == nil && is(edit)
}

// testerInline lists what the builder must leave alone in the tester's source files: their tests, less the base's own examples.
func (s *Session) testerInline(ctx context.Context) (map[string][]string, error) {
	round, paths := s.r.Round(), s.bench.Paths()
	base, err := s.bench.Files(ctx, round.Base)
	if err != nil {
		return nil, err
	}
	digests := map[string][]string{}
	for _, entry := range round.TesterFiles {
		if !paths.MayInline(entry.Path) {
			continue
		}
		edit, err := s.bench.EditOf(ctx, git.Change{Path: entry.Path, Old: base[entry.Path], New: entry})
		if err != nil {
			return nil, err
		}
		old := paths.InlineTests(entry.Path, edit.Before)
		for _, test := range paths.InlineTests(entry.Path, edit.After) {
			if !test.Example || !slices.ContainsFunc(old, func(was lang.InlineTest) bool { return was.Gist == test.Gist }) {
				digests[entry.Path] = append(digests[entry.Path], test.Digest())
			}
		}
	}
	return digests, nil
}
