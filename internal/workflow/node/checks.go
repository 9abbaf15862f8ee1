package node

import (
	"context"
	"slices"

	"proofmill/internal/judge/gates"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/record/run"
)

// noteChecks records which of the base's checks will judge the run, and which cannot.
func (s *Session) noteChecks(results []testrun.Checked) {
	asked := s.r.Setup.Pipeline.GateNames()
	if !slices.Contains(asked, gates.Own) && !slices.Contains(asked, gates.Own+gates.Blocking) {
		return
	}
	for i, check := range s.bench.Checks() {
		noted := run.Check{Name: check.Name, Command: check.Typed(), Formats: check.Formats, LeftOut: s.Redactor.String(results[i].Trouble)}
		if slices.Contains(s.r.Setup.Checks, noted) {
			continue
		}
		s.r.Setup.Checks = append(s.r.Setup.Checks, noted)
		if noted.LeftOut != "" {
			s.step.Summary += " `" + noted.Command + "` is left out: " + noted.LeftOut + "."
		}
	}
}

// format runs the repository's formatters on what an agent changed and may keep.
func (c *conversation) format(ctx context.Context, role part, tree string) (string, error) {
	if !slices.ContainsFunc(c.r.Setup.Checks, func(check run.Check) bool { return check.Formats }) {
		return tree, nil
	}
	changes, err := c.repo.Changes(ctx, role.from, tree)
	if err != nil {
		return "", err
	}
	var files []string
	for _, change := range changes {
		if role.keeps(c.node, change) {
			files = append(files, change.Path)
		}
	}
	return c.workspace.Format(ctx, c.r.Setup.CheckNames(), tree, files)
}
