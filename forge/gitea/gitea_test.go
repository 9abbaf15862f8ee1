//go:build integration

package gitea_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"proofmill/forge"
	"proofmill/forge/gitea"
	"proofmill/internal/cli/doctor"
	server "proofmill/internal/testkit/gitea"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

type fixture struct {
	*server.Server
	bot *gitea.Forge
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAgainstGitea(t *testing.T) {
	s := server.Start(t)
	f := fixture{s, must(gitea.New(s.Forge(server.Bot), nil))}
	t.Run("write access in a person's repository", f.personalAccess)
	t.Run("write access through teams", f.teamAccess)
	t.Run("repeated writes happen once", f.repeatedWrites)
	t.Run("long lists are read to the end", f.longLists)
	t.Run("a refused token parks the work", func(t *testing.T) {
		cfg := s.Forge(server.Bot)
		cfg.Token = strings.Repeat("0", 40)
		_, err := must(gitea.New(cfg, nil)).Self(t.Context())
		if _, transient := errors.AsType[*forge.UnavailableError](err); !transient {
			t.Errorf("error: %v", err)
		}
	})
}

func (f fixture) repo(t *testing.T, name string) *server.Repo {
	repo := f.CreateRepo(t, server.Seed{Name: "olive/" + name, DefaultBranch: "main", Files: standin.Files{"a": "a\n"}})
	repo.Grant(server.Bot, "write")
	return repo
}

func (f fixture) writers(t *testing.T, repo forge.Repo, want map[string]bool) {
	t.Helper()
	for login, writes := range want {
		if got, err := f.bot.CanWrite(t.Context(), repo, forge.User{ID: f.UserID(login), Login: login}); err != nil || got != writes {
			t.Errorf("%s can write: %t; error: %v", login, got, err)
		}
	}
}

func (f fixture) personalAccess(t *testing.T) {
	repo := f.repo(t, "personal")
	repo.Grant("wren", "write")
	repo.Grant("rosa", "read")
	for _, role := range []string{"write", "admin"} {
		repo.Grant(server.Bot, role)
		f.writers(t, repo.Repo(), map[string]bool{"olive": true, "wren": true, "rosa": false, "stranger": false})
	}
}

func (f fixture) teamAccess(t *testing.T) {
	do := func(method, route string, body server.Object) int64 {
		var made struct{ ID int64 }
		call := server.Call{As: "olive", Method: method, Route: route, Body: body}
		if method == http.MethodPost {
			call.Into = &made
		}
		harness.Must(t, f.Do(call))
		return made.ID
	}
	team := func(access string, members ...string) {
		units := server.Object{"repo.code": access, "repo.issues": access, "repo.pulls": access}
		id := do(http.MethodPost, "orgs/acme/teams", server.Object{"name": access, "permission": access, "includes_all_repositories": true, "units_map": units})
		for _, login := range members {
			f.UserID(login)
			do(http.MethodPut, fmt.Sprint("teams/", id, "/members/", login), nil)
		}
	}
	do(http.MethodPost, "orgs", server.Object{"username": "acme"})
	repo := forge.Repo{ID: do(http.MethodPost, "orgs/acme/repos", server.Object{"name": "app"})}
	want := map[string]bool{"olive": true, "wren": true, "rosa": false}
	team("write", "wren", server.Bot)
	f.writers(t, repo, want)
	// Gitea lets this team's members be assigned too.
	team("read", "rosa")
	f.writers(t, repo, want)

	// The bot is not told who is in this team either.
	team("admin", "wade")
	f.writers(t, repo, map[string]bool{"wade": false})
	diagnoses := doctor.Forge(t.Context(), f.Forge(server.Bot), f.bot)
	if last := diagnoses[len(diagnoses)-1]; last.Status != doctor.Warning || !strings.Contains(last.Detail, "acme/app") || !strings.Contains(last.Detail, "wade") {
		t.Errorf("doctor says %+v", diagnoses)
	}
	do(http.MethodPut, "repos/acme/app/collaborators/"+server.Bot, server.Object{"permission": "admin"})
	f.writers(t, repo, map[string]bool{"wade": true, "rosa": false})
	for _, diagnosis := range doctor.Forge(t.Context(), f.Forge(server.Bot), f.bot) {
		if diagnosis.Status != doctor.Passed {
			t.Errorf("after the remedy, doctor says %+v", diagnosis)
		}
	}
}

func (f fixture) repeatedWrites(t *testing.T) {
	ctx, repo := t.Context(), f.repo(t, "repeated")
	must(repo.Push("olive", "fix/#12", nil))
	head := must(repo.Push("olive", "proofmill/x", standin.Files{"a": "b\n"}))
	for try := range 2 {
		harness.Must(t, f.bot.EnsureLabel(ctx, repo.Repo()))
		harness.Must(t, f.bot.PutCheck(ctx, repo.Repo(), forge.CheckRun{Name: "proofmill", Head: head, Conclusion: forge.Neutral, Title: "Title"}, try > 0))
		pull := must(f.bot.OpenPull(ctx, repo.Repo(), forge.Proposal{Branch: "proofmill/x", Base: "fix/#12", Title: "Change"}))
		url := must(f.bot.Release(ctx, repo.Repo(), forge.Release{Tag: "v1.0.0", Commit: head, Notes: "Notes"}))
		if pull.Number != 1 || pull.Head != head || !strings.HasSuffix(url, "v1.0.0") {
			t.Errorf("pull request %+v, release %s", pull, url)
		}
	}
	if labels, checks := repo.Labels(), repo.Checks(head); len(labels) != 1 || len(checks) != 1 {
		t.Errorf("labels %v, checks %v", labels, checks)
	}
}

func (f fixture) longLists(t *testing.T) {
	ctx, repo := t.Context(), f.repo(t, "long")
	ref := forge.Ref{Repo: repo.Repo(), Number: repo.OpenIssue("olive", "Title", "Body")}
	_, cursor, err := f.bot.Changes(ctx, ref.Repo, "")
	harness.Must(t, err)
	const count = 55
	for range count {
		repo.Comment("olive", ref.Number, "/proofmill status")
	}
	repo.Label("olive", ref.Number, forge.Label)
	events, _, err := f.bot.Changes(ctx, ref.Repo, cursor)
	comments, labellings := must(f.bot.Comments(ctx, ref)), must(f.bot.Labellings(ctx, ref))
	if err != nil || len(events) != count+1 || len(comments) != count || len(labellings) != 1 {
		t.Errorf("%d events, %d comments, labellings %v; error: %v", len(events), len(comments), labellings, err)
	}
	harness.Must(t, f.bot.DeleteComment(ctx, ref.Repo, comments[0].ID))
	if err := f.bot.EditComment(ctx, ref.Repo, comments[0].ID, "x"); !errors.Is(err, forge.ErrGone) {
		t.Errorf("editing a deleted comment: %v", err)
	}
}
