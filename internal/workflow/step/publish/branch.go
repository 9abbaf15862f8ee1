package publish

import (
	"context"
	"fmt"
	"strings"

	"proofmill/forge"
)

// nameBranch gives the run its branch. If the forge rejects the name, the flat form is tried.
func (s Publish) nameBranch(ctx context.Context) error {
	name, inFolder := strings.CutPrefix(s.Run.Branch, forge.BranchPrefix)
	switch {
	case s.Run.Branch == "":
		name = s.branchName()
	case !inFolder || s.Run.Pull != nil:
		return nil
	}
	remote, err := s.Forge.Remote(ctx, s.Run.Repo, false)
	if err != nil {
		return err
	}
	// A try that was cut short may have pushed the flat name, and what stood in the way may be gone since.
	flat, err := s.Dir.Repo.HasAnyBranch(ctx, remote, forge.BranchFolder, forge.FlatBranchPrefix+name)
	if err != nil {
		return err
	}
	s.Run.Branch = forge.BranchPrefix + name
	if flat {
		s.Run.Branch = forge.FlatBranchPrefix + name
	}
	return nil
}

func (s Publish) branchName() string {
	if s.Run.Issue > 0 {
		return fmt.Sprintf("%d-%s-%s", s.Run.Issue, s.Slug(), s.Run.ID[:6])
	}
	return s.Slug() + "-" + s.Run.ID[:6]
}
