//go:build integration

package browser_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"proofmill/forge"
	"proofmill/internal/testkit/githubsim"
	"proofmill/internal/testkit/harness"
)

// hosted is a service with sign-in, and one issue whose plan waits for approval.
type hosted struct {
	*line
	service *harness.Service
	repo    *githubsim.Repo
	agent   *harness.Agent
	issue   int
}

func newHosted(t *testing.T) hosted {
	t.Parallel()
	sim, repo := simulator(t)
	forges, err := sim.Config(harness.Dir(t))
	harness.Must(t, err)
	signIn, err := sim.SignInConfig(harness.Dir(t))
	harness.Must(t, err)
	h := hosted{line: newLine(t), repo: repo, agent: harness.NewAgent(t)}
	h.service = h.serve(t, forges+signIn+h.agent.Config("none"))
	sim.DeliverTo(h.service.URL + "/webhook/github")
	h.issue = repo.OpenIssue("maintainer", "Name the world", "Say <b>hello world</b>.", forge.Label)
	comment(t, repo, h.issue, forge.MarkerPrefix+"plan ")
	return h
}

func (h hosted) visit(t *testing.T, login string) tab {
	b := newTab(t)
	b.open(h.address())
	b.signInAtGitHub(login)
	return b
}

func TestALiveRunCatchesUpAfterALostConnection(t *testing.T) {
	h, cues := newHosted(t), harness.Dir(t)
	const hostile = "<img src=x onerror=alert(1)>"
	await := func(cue string) string { return fmt.Sprintf("until [ -e %s/%s ]; do sleep 0.05; done\n", cues, cue) }
	give := func(cue string) { harness.Must(t, os.WriteFile(filepath.Join(cues, cue), nil, 0o644)) }
	h.agent.Play("builder", "echo said-before\n"+await("1")+"echo 'said-live "+hostile+"'\n"+await("2")+"echo said-meanwhile\n"+await("3")+harness.Build, harness.Built)

	b := h.visit(t, "maintainer")
	b.click(".runs a")
	b.until(find(".box.waiting[data-node=approve]"))
	h.repo.Comment("maintainer", h.issue, "/approve")
	b.until(find(".box.running[data-node=build]"))
	b.look("live-run")
	b.click("#node-build")
	b.sees("said-before")
	b.read("window.neverReloaded = true")
	give("1")
	b.sees("said-live " + hostile)

	h.drop()
	b.sees("The connection was lost")
	b.look("live-lost")
	give("2")
	harness.Until(t, "the agent has said more", func() bool {
		trace, _ := h.service.Command("show", "--trace").Output()
		return strings.Contains(string(trace), "said-meanwhile")
	})
	b.misses("said-meanwhile")
	h.cut.Store(false)
	b.sees("said-meanwhile")
	b.until(find("#offline") + ".hidden")

	give("3")
	b.sees("Name the world in the greeting", "accepted", "Pull request #2")
	b.until("window.neverReloaded && !" + find("#trace img"))
	if times := strings.Count(b.text(), "said-"); times != 3 {
		t.Errorf("three lines were said, and %d are shown", times)
	}
	b.look("live-step")
	for _, name := range []string{"run", "diff", "evidence"} {
		b.click("#tab-" + name)
		b.until(find("#tab-" + name + "[aria-current]"))
		b.look("real-" + name)
	}
}

func TestEachPersonSeesAndDoesWhatTheForgeLetsThem(t *testing.T) {
	h := newHosted(t)
	h.repo.Grant("outsider", "none")
	b := h.visit(t, "reader")
	b.click(".runs a")
	b.sees("waits for approval", "needs write access")
	b.misses("Abort")
	b.look("run-reader")
	link := b.read("location.href")
	b.open(link + "/steps/1")
	b.sees("This needs write access")
	b.look("forbidden")

	b.signOut()
	b.look("signin")
	b.signInAtGitHub("outsider")
	b.sees("No runs yet")
	b.misses("greeter")
	b.look("runs-empty")
	for _, path := range []string{"", "/plan", "/steps/1", "/stream", "/patch"} {
		b.open(link + path)
		b.sees("There is no such run")
	}
	b.look("not-found")

	b.signOut()
	b.signInAtGitHub("maintainer")
	b.open(link)
	b.tabTo("abort")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.sees("Abort this run?")
	b.tabTo("abort-yes")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.sees("aborted")
	comment(t, h.repo, h.issue, "**Stopped.**")
	b.click("#retry")
	b.sees("waits for approval")
}

func (b tab) signOut() {
	b.Helper()
	b.click(".site button")
	b.until(find(".narrow .button"))
}

// tabTo reaches a control with the keyboard alone.
func (b tab) tabTo(id string) {
	b.Helper()
	for range 30 {
		b.do(chromedp.KeyEvent(kb.Tab))
		if b.read("document.activeElement.id") == id {
			return
		}
	}
	b.Fatalf("the Tab key never reaches #%s", id)
}
