package githubsim

import (
	"proofmill/forge"
	"proofmill/internal/testkit/standin"
)

// Fork opens a pull request from somebody's fork, and returns a way to push to it.
func (r *Repo) Fork(by string, files standin.Files) (number int, push func(standin.Files) string) {
	branch := "fork-of-" + by
	push = func(files standin.Files) string {
		commit, err := r.Push(by, branch, files)
		if err != nil {
			r.sim.violated(err)
		}
		return commit
	}
	push(files)
	return r.OpenFromFork(by, forge.Proposal{Branch: branch, Base: r.defaultBranch, Title: "From a fork"}), push
}
