package github_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proofmill/forge"
	"proofmill/internal/testkit/githubsim"
	"proofmill/internal/testkit/standin"
)

func (f fixture) branch() string {
	return must(f.hub.Push("olive", "proofmill/x", standin.Files{"a": "b\n"}))
}

var proposal = forge.Proposal{Branch: "proofmill/x", Base: "main", Title: "Change", Body: "Closes #1"}

func TestWritesThatAreRepeatedHappenOnce(t *testing.T) {
	f := setUp(t)
	release := forge.Release{Tag: "v1.0.0", Commit: f.branch(), Notes: "Notes"}
	for range 2 {
		f.ok(f.app.EnsureLabel(t.Context(), f.repo))
		f.equal(must(f.app.OpenPull(t.Context(), f.repo, proposal)).Number, 2)
		f.equal(strings.HasSuffix(must(f.app.Release(t.Context(), f.repo, release)), "v1.0.0"), true)
	}
	f.equal(len(f.sim.Calls().Writes), 3)
	f.equal(must(f.app.Pull(t.Context(), forge.Ref{Repo: f.repo, Number: 2})).MergeCommit, "")
	f.gone(f.app.Issue(t.Context(), forge.Ref{Repo: f.repo, Number: 2}))
}

func TestACheckIsFinishedAfterLostAnswers(t *testing.T) {
	f := setUp(t)
	check := forge.CheckRun{Key: "k", Name: "proofmill/tests", Head: f.branch(), Conclusion: forge.Failure, Title: "Title", Summary: "Summary", SignOff: true}
	for line := range 120 {
		check.Annotations = append(check.Annotations, forge.Annotation{Path: "a", Line: line + 1, Level: "failure", Message: "Wrong"})
	}
	f.sim.Intercept(func(call githubsim.Call) githubsim.Fault { return githubsim.Fault{HangUp: call.Applied} })
	for try := range 3 {
		f.unavailable(nil, f.app.PutCheck(t.Context(), f.repo, check, try > 0))
	}
	f.ok(f.app.PutCheck(t.Context(), f.repo, check, true))
	f.equal(f.hub.Checks(check.Head), []forge.CheckRun{check})

	f.hub.FailCI(check.Head, "lint", "a: too long\nPost job cleanup.\nnoise")
	f.hub.FailStatus(check.Head, "jenkins", "It broke")
	f.equal(must(f.app.FailedJobs(t.Context(), f.repo, check.Head)), []forge.FailedJob{{Name: "lint", Output: "a: too long"}, {Name: "jenkins", Output: "It broke"}})
}

func TestATokenForReadingCannotPush(t *testing.T) {
	f := setUp(t)
	for _, write := range []bool{false, true} {
		remote := must(f.app.Remote(t.Context(), f.repo, write))
		git := standin.Git{As: "bot", Env: []string{"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=http.extraHeader", "GIT_CONFIG_VALUE_0=Authorization: " + remote.Authorization}}
		if _, err := git.Push(remote.URL, "proofmill/x", nil); write != (err == nil) || (!write && !strings.HasPrefix(err.Error(), "git push")) {
			t.Errorf("write: %t, error: %v", write, err)
		}
	}
}

// everyKindOfChange describes a commit on main, as git itself would make it.
func (f fixture) everyKindOfChange() forge.Commit {
	git := standin.Git{Dir: f.TempDir()}
	f.ok(f.hub.Clone("main", git.Dir))
	parent := must(git.Run("rev-parse", "HEAD"))
	files := standin.Files{"bin/run": "#!/bin/sh\n", "empty": "", "binary": "\xff\x00\xfe", "old": standin.Deleted}
	f.ok(files.Write(git.Dir))
	f.ok(os.Symlink("a", filepath.Join(git.Dir, "link")))
	files["link"] = "a"
	must(git.Run("add", "-A"))
	must(git.Run("update-index", "--add", "--cacheinfo", "160000,"+parent+",module"))
	commit := forge.Commit{
		Branch: "proofmill/機能#1", Message: "Change", Parents: []string{parent},
		BaseTree: must(git.Run("rev-parse", "HEAD^{tree}")), Tree: must(git.Run("write-tree")), Files: []forge.File{{Path: "old", Mode: "100644"}},
	}
	for line := range strings.Lines(must(git.Run("ls-files", "--stage"))) {
		if entry := strings.Fields(line); entry[3] != "a" {
			read := func() ([]byte, error) { return []byte(files[entry[3]]), nil }
			commit.Files = append(commit.Files, forge.File{Path: entry[3], Mode: entry[0], Blob: entry[1], Read: read})
		}
	}
	return commit
}

func TestGitHubMakesTheSameTreeAndIsNeverForced(t *testing.T) {
	f := setUp(t)
	f.hub.RequireSigning()
	f.equal(must(f.app.RequiresSigning(t.Context(), f.repo, "fix/#12")), true)
	commit, git := f.everyKindOfChange(), standin.Git{Dir: f.hub.Dir}
	id := must(f.app.CreateCommit(t.Context(), f.repo, commit))
	f.equal([]any{f.hub.Verified(id), must(git.Run("rev-parse", commit.Branch+"^{tree}"))}, []any{true, commit.Tree})

	beside, otherTree := commit, commit
	beside.Message, otherTree.Files, otherTree.Parents = "Not on top of the branch", commit.Files[:1], []string{id}
	for _, refused := range []forge.Commit{beside, otherTree} {
		if _, err := f.app.CreateCommit(t.Context(), f.repo, refused); err == nil {
			t.Error("no error")
		}
	}
	f.equal(must(git.Run("rev-parse", commit.Branch)), id)
}

func TestRoutesThatAnOlderServerLacksAreOptional(t *testing.T) {
	f := setUp(t)
	must(f.app.Issue(t.Context(), f.issue))
	f.fail(githubsim.Fault{Status: http.StatusNotFound})
	f.equal(len(must(f.app.Blockers(t.Context(), f.issue))), 0)
	f.equal(must(f.app.RequiresSigning(t.Context(), f.repo, "main")), false)
}

func TestAskingATeamTakesAPermissionThatTheManifestHas(t *testing.T) {
	f := setUp(t)
	f.branch()
	pull := forge.Ref{Repo: f.repo, Number: must(f.app.OpenPull(t.Context(), f.repo, proposal)).Number}
	f.ok(f.app.RequestReview(t.Context(), pull, "acme/maintainers"))
	f.sim.Permit("members", "")
	if err := f.app.RequestReview(t.Context(), pull, "acme/maintainers"); err == nil || !strings.Contains(err.Error(), "members: read") {
		t.Errorf("without it: %v", err)
	}
}
