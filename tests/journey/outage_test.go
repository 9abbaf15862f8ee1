package journey_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync/atomic"

	"proofmill/forge"
	"proofmill/internal/testkit/githubsim"
	"proofmill/internal/testkit/harness"
)

func (w *world) logs(text string, times int) {
	w.Helper()
	w.until("the service logs "+text, func() bool { return strings.Count(w.service.Log(), text) >= times })
}

func (w *world) show() string {
	out, err := w.service.Command("show").Output()
	harness.Must(w.T, err)
	return string(out)
}

// refusedUntil expects an approved run to wait, and say why, until the credentials are mended.
func (w *world) refusedUntil(mend func()) {
	w.Helper()
	w.until("the service is not ready", func() bool { return !harness.Answers(w.service.URL + "/readyz") })
	resp, err := http.Get(w.service.URL + "/readyz")
	harness.Must(w.T, err)
	defer resp.Body.Close()
	why, err := io.ReadAll(resp.Body)
	harness.Must(w.T, err)
	w.holds(string(why), "refuses proofmill's credentials")
	w.holds(w.show(), "refuses proofmill's credentials", "401")
	mend()
	w.opened()
	w.until("the service is ready", func() bool { return harness.Answers(w.service.URL + "/readyz") })
	w.lacks(w.show(), "refuses")
}

var interruptions = []scenario{
	{name: "a run that fails while the repository is archived says so afterwards", reconciles: true, play: func(w *world) {
		w.agent.Play("builder", "exit 1", harness.Built)
		w.planned()
		w.meanwhile("builder", func() {
			w.hears(w.issue, "**Building**")
			w.repo.Archive(true)
		})
		w.logs("archived", 5)
		w.repo.Archive(false)
		w.hears(w.issue, "No pull request was opened")
		w.until("the status is current", func() bool { return strings.Contains(w.hears(w.issue, ":status ").Body, "**Failed.**") })
	}},
	{name: "work that is done while the repository is archived is published afterwards", reconciles: true, play: func(w *world) {
		w.planned()
		w.meanwhile("reviewer", func() { w.repo.Archive(true) })
		w.logs("a run waits to try again", 1)
		w.holds(w.show(), "archived")
		w.repo.Archive(false)
		w.passes(w.opened())
	}},
	{name: "a status comment that was deleted is posted again", play: func(w *world) {
		w.planned()
		w.repo.DeleteComment(w.hears(w.issue, "**Waiting for approval**").ID)
		w.approve()
		w.opened()
		w.equal("status comments", len(w.said(w.issue, forge.MarkerPrefix+"status ")), 1)
	}},
}

// answerAll has every call meet a fault, until the function that it returns is called.
func (w *world) answerAll(fault githubsim.Fault) (mend func()) {
	var calls atomic.Int32
	w.sim.Intercept(func(githubsim.Call) githubsim.Fault {
		calls.Add(1)
		return fault
	})
	return func() {
		w.until("the service has tried several times", func() bool { return calls.Load() >= 5 })
		w.sim.Intercept(nil)
	}
}

var proxyNotFound = githubsim.Fault{Status: http.StatusNotFound, Body: "404 page not found"}

var outages = []scenario{
	{name: "a proxy's 404 drops no approval and fails no run", play: func(w *world) {
		w.planned()
		w.hears(w.issue, "**Waiting for approval**")
		mend := w.answerAll(proxyNotFound)
		release := w.agent.Hold("reviewer")
		w.approve()
		mend()
		w.called("reviewer", 1)
		mend = w.answerAll(proxyNotFound)
		release()
		mend()
		w.passes(w.opened())
	}},
	{name: "reconciling takes up what the forge itself refused for a while", reconciles: true, play: func(w *world) {
		w.planned()
		w.hears(w.issue, "**Waiting for approval**")
		w.sim.Intercept(func(call githubsim.Call) githubsim.Fault {
			if call.Write {
				return githubsim.Fault{Status: http.StatusForbidden, Message: "Unable to create comment because issue is locked."}
			}
			return githubsim.Fault{}
		})
		asked := w.repo.Comment(writer, w.issue, "/proofmill help")
		w.logs("set aside", 1)
		w.sim.Intercept(nil)
		w.hears(w.issue, fmt.Sprintf("/%d/help", asked))
	}},
	{name: "a replaced key is read without a restart", play: func(w *world) {
		w.planned()
		key, err := w.sim.ReplaceKey()
		harness.Must(w.T, err)
		config, err := os.ReadFile(w.service.ConfigFile())
		harness.Must(w.T, err)
		file := regexp.MustCompile(`private_key_file: "(.*)"`).FindStringSubmatch(string(config))[1]
		w.approve()
		w.refusedUntil(func() { harness.Must(w.T, os.WriteFile(file, []byte(key), 0o600)) })
	}},
	{name: "two repositories that hang leave a worker for a third", play: func(w *world) {
		hanging := harness.Project()
		hanging["run-tests"] = "exec sleep 600\n"
		for _, name := range []string{"one", "two"} {
			repo, err := w.sim.CreateRepo(owner+"/"+name, "main", hanging)
			harness.Must(w.T, err)
			for range 2 {
				issue := repo.OpenIssue(owner, "Hang", "Please.", forge.Label)
				w.until("the run has begun", func() bool { return len(repo.Comments(issue)) > 0 })
			}
		}
		w.planned()
	}},
}
