//go:build integration

package browser_test

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"proofmill/forge"
	"proofmill/internal/testkit/gitea"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/scriptedmodel"
	"proofmill/internal/testkit/testenv"
)

// setUpLink starts a service that has no config, and returns the link that it prints.
func setUpLink(t *testing.T, service *harness.Service) (link string) {
	t.Helper()
	service.Start()
	harness.Until(t, "the link is printed", func() bool {
		link = regexp.MustCompile(`http://\S+/setup\?token=\w+\n`).FindString(service.Log())
		return link != ""
	})
	return otherSite(strings.TrimSpace(link))
}

func TestSetUpLeadsFromNoConfigToAPlanWithNoRestart(t *testing.T) {
	t.Parallel()
	const key = "dummy-key-of-the-scripted-model"
	model := httptest.NewServer(scriptedmodel.Handler(key, func(scriptedmodel.Conversation) scriptedmodel.Step { return scriptedmodel.Finish(harness.Plan) }))
	t.Cleanup(model.Close)
	sim, repo := simulator(t)
	service := harness.NewService(t, "")
	service.Env = []string{"PATH=" + filepath.Dir(testenv.Agent(t, "claude")) + ":" + os.Getenv("PATH"), "ANTHROPIC_BASE_URL=" + model.URL}
	link, b := setUpLink(t, service), newTab(t)

	b.open(otherSite(service.URL))
	b.sees("not set up yet")
	b.look("setup-locked")
	b.open(link)
	b.look("setup-ask")
	b.fill("organization", "acme")
	b.fill("public_url", otherSite(service.URL))
	b.fill("github", sim.URL)
	b.fill("key", "mistyped")
	b.click("#continue")
	b.sees("refused that key")
	b.look("setup-wrong-key")
	b.fill("key", key)
	b.click("#continue")
	b.sees("contents:\u00a0write", "issue_comment")
	b.look("setup-review")
	b.click("#back")
	b.click("#continue")
	b.sees("It will belong to acme", "issue_comment")
	b.click("#create")
	b.click("#github-create")
	b.sees("Install the App", "No delivery has arrived yet")
	b.look("setup-install")
	b.click("#install")
	b.click("#github-install")
	b.sees("proofmill is ready", "maintainer/greeter", "first delivery has arrived")
	b.look("setup-done")
	if sim.Owner() != "acme" {
		t.Errorf("the App belongs to %s", sim.Owner())
	}
	keptPrivate(t, filepath.Dir(b.read(find("#config")+".innerText")), "config.yml", "app.pem", "webhook.secret", "client.secret", "agent.key")

	b.click("#dashboard")
	b.signInAtGitHub("maintainer")
	b.sees("No runs yet")
	harness.Until(t, "the bot has made its label", func() bool { return slices.Contains(repo.Labels(), forge.Label) })
	comment(t, repo, repo.OpenIssue("maintainer", "Name the world", "", forge.Label), forge.MarkerPrefix+"plan ")
	b.sees("Waiting for a person", "Name the world")
	b.open(link)
	b.sees("Set-up is closed")
	b.look("setup-closed")

	out, err := service.Command("doctor").CombinedOutput()
	if err != nil || !strings.Contains(string(out), "the model took its key") || strings.Contains(service.Log(), key) {
		t.Errorf("doctor on what set-up wrote: %v\n%s", err, out)
	}
}

func TestSetUpLeadsToAPlanOnARealGitea(t *testing.T) {
	t.Parallel()
	server := gitea.Start(t)
	repo := server.CreateRepo(t, gitea.Seed{Name: "maintainer/greeter", DefaultBranch: "main", Files: harness.Project()})
	repo.Grant(gitea.Bot, "write")
	issue := repo.OpenIssue("maintainer", "Name the world", "", forge.Label)
	service := harness.NewService(t, "")
	link, b := setUpLink(t, service), newTab(t)

	b.open(link)
	b.click("#use-gitea")
	b.fill("gitea", server.URL+"/")
	b.fill("agent", "")
	for token, answer := range map[string]string{
		"mistyped": "token was refused", server.Token(gitea.Bot, "read:repository", "read:issue", "read:user"): "token lacks write:issue and write:repository and read:organization",
		server.Token(gitea.Bot, "write:repository", "write:issue"): "Make a token with the scopes",
	} {
		b.fill("token", token)
		b.click("#continue")
		b.sees(answer)
	}
	b.look("setup-gitea")
	b.fill("token", server.Forge(gitea.Bot).Token)
	b.click("#continue")
	b.sees("no run can start")
	configFile := b.read(find("#config") + ".innerText")
	keptPrivate(t, filepath.Dir(configFile), "config.yml", "gitea.token")
	written, err := os.ReadFile(configFile)
	harness.Must(t, err)
	harness.Must(t, os.WriteFile(configFile, append(written, harness.NewAgent(t).Config("none")...), 0o600))
	b.click("#again")
	b.sees("proofmill is ready", "maintainer/greeter", "It polls Gitea")
	b.look("setup-gitea-done")
	b.click("#dashboard")
	b.sees("Sign out")
	harness.Until(t, "a plan is posted", func() bool {
		return slices.ContainsFunc(repo.Comments(issue), func(c forge.Comment) bool { return strings.Contains(c.Body, "## Plan 1") })
	})
}

func keptPrivate(t *testing.T, dir string, names ...string) {
	t.Helper()
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Mode() != 0o600 {
			t.Errorf("%s is not a file of mode 0600: %v, %v", name, info, err)
		}
	}
}

func TestALaptopPollsItsWayToAPullRequest(t *testing.T) {
	t.Parallel()
	sim, repo := simulator(t)
	issue := repo.OpenIssue("maintainer", "Name the world", "", forge.Label)
	service := harness.NewService(t, "")
	link, b := setUpLink(t, service), newTab(t)

	b.open(link)
	b.fill("agent", "")
	b.fill("github", sim.URL)
	b.click("#continue")
	b.sees("your personal account", "polls GitHub")
	b.click("#create")
	b.click("#github-create")
	b.sees("no run can start")
	b.look("setup-stuck")
	configFile := b.read(find("#config") + ".innerText")
	written, err := os.ReadFile(configFile)
	harness.Must(t, err)
	if strings.Contains(string(written), "webhook") {
		t.Errorf("polling needs no webhook, but the config is:\n%s", written)
	}
	sooner := strings.Replace(string(written), "poll: 15s", "poll: 1s\n    write_interval: 0s", 1)
	harness.Must(t, os.WriteFile(configFile, []byte(sooner+harness.NewAgent(t).Config("bubblewrap")), 0o600))
	b.click("#again")
	b.click("#install")
	b.click("#github-install")
	b.sees("proofmill is ready", "It polls GitHub")

	comment(t, repo, issue, forge.MarkerPrefix+"plan ")
	repo.Comment("maintainer", issue, "/approve")
	status := comment(t, repo, issue, "Opened")
	checks := repo.Checks(repo.Pulls()[0].Head)
	for _, check := range checks {
		if !strings.HasPrefix(check.URL, otherSite(service.URL)+"/runs/") || !strings.Contains(status, "("+check.URL+")") {
			t.Errorf("the check %s links to %q, and the status comment is:\n%s", check.Name, check.URL, status)
		}
	}
	b.open(checks[0].URL)
	b.signInAtGitHub("maintainer")
	b.sees("Name the world", "accepted")
}
