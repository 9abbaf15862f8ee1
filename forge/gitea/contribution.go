package gitea

import (
	"context"

	"proofmill/forge"
)

// Contribution reads anybody's pull request.
func (f *Forge) Contribution(ctx context.Context, ref forge.Ref) (found forge.Contribution, err error) {
	at, err := f.at(ctx, ref.Repo)
	if err != nil {
		return found, err
	}
	p, _, err := at.client.GetPullRequest(at.owner, at.name, int64(ref.Number))
	found.Pull, err = pull(p, nil, err)
	if err != nil {
		return found, err
	}
	proposal := at.proposal(p)
	found.Title, found.Author, found.FromFork = p.Title, proposal.Author, proposal.Branch == ""
	if p.Base != nil {
		found.Into = p.Base.Ref
	}
	return found, nil
}

// File reads a small file of a branch.
func (f *Forge) File(ctx context.Context, repo forge.Repo, branch, path string) ([]byte, error) {
	at, err := f.at(ctx, repo)
	if err != nil {
		return nil, err
	}
	content, _, err := at.client.GetFile(at.owner, at.name, branch, path)
	return content, err
}
