package role

import (
	"context"
	"slices"

	"proofmill/internal/record/run"
)

// format runs the repository's formatters on what an agent changed and may keep.
func (c *conversation) format(ctx context.Context, role part, tree string) (string, error) {
	if !slices.ContainsFunc(c.Run.Setup.Linters, func(linter run.Linter) bool { return linter.Formats }) {
		return tree, nil
	}
	changes, err := c.Dir.Repo.Changes(ctx, role.from, tree)
	if err != nil {
		return "", err
	}
	var files []string
	for _, change := range changes {
		if role.keeps(c.node, change) {
			files = append(files, change.Path)
		}
	}
	return c.Dir.Bench.Lint.Format(ctx, c.workspace, c.Run.Setup.LinterNames(), tree, files)
}
