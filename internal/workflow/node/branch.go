package node

import (
	"context"
	"fmt"
	"strings"

	"proofmill/forge"
)

// nameBranch gives the run its branch. A name that the forge turned out not to take is tried flat.
func (s *Session) nameBranch(ctx context.Context) error {
	name, inFolder := strings.CutPrefix(s.r.Branch, forge.BranchPrefix)
	switch {
	case s.r.Branch == "":
		name = s.branchName()
	case !inFolder || s.r.Pull != nil:
		return nil
	}
	remote, err := s.code.Remote(ctx, s.r.Repo, false)
	if err != nil {
		return err
	}
	// A try that was cut short may have pushed the flat name, and what stood in the way may be gone since.
	flat, err := s.repo.HasAnyBranch(ctx, remote, forge.BranchFolder, forge.FlatBranchPrefix+name)
	if err != nil {
		return err
	}
	s.r.Branch = forge.BranchPrefix + name
	if flat {
		s.r.Branch = forge.FlatBranchPrefix + name
	}
	return nil
}

func (s *Session) branchName() string {
	if s.r.Issue > 0 {
		return fmt.Sprintf("%d-%s-%s", s.r.Issue, s.slug(), s.r.ID[:6])
	}
	return s.slug() + "-" + s.r.ID[:6]
}
