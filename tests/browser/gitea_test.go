//go:build integration

package browser_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"testing"

	"proofmill/forge"
	"proofmill/internal/testkit/gitea"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

func TestSignInAtARealGitea(t *testing.T) {
	t.Parallel()
	server, network, secrets := gitea.Start(t), newLine(t), harness.Dir(t)
	repo := server.CreateRepo(t, gitea.Seed{Name: "maintainer/greeter", DefaultBranch: "main", Files: harness.Project()})
	harness.Must(t, server.Do(gitea.Call{Method: http.MethodPatch, Route: "repos/maintainer/greeter", Body: gitea.Object{"private": true}}))
	repo.Grant(gitea.Bot, "write")
	repo.Grant("reader", "read")
	server.UserID("outsider")
	repo.OpenIssue("maintainer", "Name the world", "", forge.Label)

	var client struct {
		ID     string `json:"client_id"`
		Secret string `json:"client_secret"`
	}
	harness.Must(t, server.Do(gitea.Call{Method: http.MethodPost, Route: "user/applications/oauth2", Into: &client, Body: gitea.Object{
		"name": "proofmill", "confidential_client": true, "redirect_uris": []string{network.address() + "/signin/gitea/callback"},
	}}))
	harness.Must(t, standin.Files{"client.secret": client.Secret}.Write(secrets))
	forges, err := server.Config(gitea.Bot, secrets)
	harness.Must(t, err)
	forges += "    poll: 1m\n"
	forges += fmt.Sprintf("    client_id: %q\n    client_secret_file: %q\n", client.ID, filepath.Join(secrets, "client.secret"))
	service := network.serve(t, forges+harness.NewAgent(t).Config("none"))

	b := newTab(t)
	b.signInAtGitea(network, "maintainer")
	b.sees("needs approval")
	b.click(".runs a")
	b.click("#node-plan")
	b.sees("Greet the world", "Abort")
	transcript := b.read("location.href")
	for login, shown := range map[string]string{"reader": "This needs write access", "outsider": "There is no such run"} {
		b.signInAtGitea(network, login)
		b.open(transcript)
		b.sees(shown)
	}
	if out, err := service.Command("doctor").CombinedOutput(); err != nil {
		t.Errorf("doctor: %v\n%s", err, out)
	}
}

func (b tab) signInAtGitea(network *line, login string) {
	b.Helper()
	b.forget()
	b.open(network.address())
	b.sees("Sign in with Gitea")
	b.misses("GitHub")
	b.look("signin-gitea")
	b.click("#signin-gitea")
	b.fill("user_name", login)
	b.fill("password", gitea.Password)
	b.click("form button.primary")
	b.click("#authorize-app")
	b.sees("Sign out", login)
}
