//go:build integration

package journey_test

import (
	"net/http"
	"testing"

	"proofmill/internal/testkit/gitea"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
	"proofmill/internal/testkit/testenv"
)

func TestSubmodulesAndLargeFilesOnGitea(t *testing.T) {
	testenv.Need(t, "git-lfs")
	server, heads := gitea.Start(t), map[string]string{}
	create := func(name string, files standin.Files) *world {
		repo := server.CreateRepo(t, gitea.Seed{Name: owner + "/" + name, DefaultBranch: "main", Files: files})
		repo.Grant(gitea.Bot, "write")
		w := &world{T: t, repo: repo, bot: gitea.Bot}
		clone := w.cloneAsOwner()
		w.git(clone, "lfs", "install", "--local")
		w.git(clone, "lfs", "track", "*.bin")
		harness.Must(t, standin.Files{"large.bin": "large in " + name + "\n"}.Write(clone.Dir))
		w.git(clone, "add", ".")
		w.git(clone, "commit", "-qm", "Add a large file")
		w.git(clone, "push", "-q", "origin", "HEAD:main")
		heads[name] = w.git(clone, "rev-parse", "HEAD")
		if name == "greeter" {
			w.linkSubmodules(clone, heads, "127.0.0.1")
		}
		harness.Must(t, server.Do(gitea.Call{Method: http.MethodPatch, Route: "repos/" + owner + "/" + name, Body: gitea.Object{"private": name != "open"}}))
		return w
	}
	for _, name := range linkedNames {
		create(name, standin.Files{"name": name + "\n"})
	}
	w := create("greeter", harness.Project())
	w.repo.Grant(reader, "read")
	config, err := server.Config(gitea.Bot, t.TempDir())
	harness.Must(t, err)
	w.serveScripted(scenario{polls: true}, config+submoduleGrant)
	w.buildsWithLinked("large.bin libs/*/large.bin", "large in greeter", "large in granted", "large in open")
	w.holds(w.file(w.pull().Branch, "large.bin"), "oid sha256:")
}
