package gitea

import (
	"strings"

	"proofmill/forge"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

// Fork opens a pull request from somebody's fork, and returns a way to push to it.
func (r *Repo) Fork(by string, files standin.Files) (number int, push func(standin.Files) string) {
	r.do(by, "POST /forks", Object{})
	_, name, _ := strings.Cut(r.name, "/")
	remote := strings.Replace(r.remote(by), "/"+r.name+".git", "/"+by+"/"+name+".git", 1)
	push = func(files standin.Files) string {
		commit, err := standin.Git{As: by}.Push(remote, "work", files)
		harness.Must(r.t, err)
		return commit
	}
	push(files)
	return r.OpenPull(by, forge.Proposal{Branch: by + ":work", Base: "main", Title: "From a fork"}), push
}
