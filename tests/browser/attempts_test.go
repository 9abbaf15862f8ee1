//go:build integration

package browser_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"proofmill/internal/testkit/harness"
)

// twice posts a form as two quick clicks do, and keeps both answers' statuses.
func (b tab) twice(form string) string {
	b.Helper()
	b.until(find(form))
	b.read(fmt.Sprintf(`((form, body = new URLSearchParams(new FormData(form))) =>
		Promise.all([1, 2].map(() => fetch(form.action, {method: "POST", body}))).then((all) => window.statuses = all.map((r) => r.status)))(%s)`, find(form)))
	b.until("window.statuses")
	defer b.read("delete window.statuses")
	return b.read("window.statuses")
}

func TestARunKeepsItsRefusedAndAbortedAttempts(t *testing.T) {
	h, cue := newHosted(t), filepath.Join(harness.Dir(t), "cue")
	wrong := "echo hello there >src/greeting"
	h.agent.Play("builder", fmt.Sprintf("if [ ! -e %[1]s.tried ]; then touch %[1]s.tried; %[2]s; else echo at-work; until [ -e %[1]s ]; do sleep 0.05; done; %[3]s\nfi",
		cue, wrong, harness.Build), harness.Built)
	b := h.visit(t, "maintainer")
	b.click(".runs a")
	b.sees("What was asked", "not judged")
	b.read(find(".facts a") + ".focus()")
	h.repo.Comment("maintainer", h.issue, "/approve")
	b.until(find("tr.failed") + " && " + find(".box.running[data-node=build]"))
	b.until("document.activeElement === " + find(".facts a"))

	b.click("#abort")
	b.sees("Abort this run?")
	b.look("abort-asks")
	b.click("#abort-no")
	b.misses("Abort this run?", "aborted")
	if got := b.twice("#abort-form"); got != "200,200" {
		t.Errorf("two clicks on Abort were answered with %s", got)
	}
	b.until(find("tr.aborted"))
	harness.Must(t, os.WriteFile(cue, nil, 0o644))
	if got := b.twice("form[action$=retry]"); got != "200,200" {
		t.Errorf("two clicks on Retry were answered with %s", got)
	}
	b.sees("Every blocking gate passed", "1 of 1 criteria")
	b.until("document.querySelectorAll('tr.aborted').length === 1")
	b.look("real-attempts")

	run := b.read("location.href")
	b.click("tr.failed a")
	b.sees("tests::world failed", "FAIL tests/world.sh")
	b.look("real-refusal")
	for i, says := range []string{"Say", "Checks"} {
		b.open(run)
		b.open(b.read(fmt.Sprintf("document.querySelectorAll('#run-head .facts a')[%d].href", i)))
		b.sees("Simulated GitHub", says)
		b.look(fmt.Sprint("simulator-", i))
	}
}

func TestAStalledStreamIsNoticedWhereTheReaderLooks(t *testing.T) {
	h := newHosted(t)
	b := h.visit(t, "maintainer")
	b.click(".runs a")
	b.sees("waits for approval")
	b.do(chromedp.EmulateViewport(1200, 400))
	b.read("scrollTo(0, document.body.scrollHeight)")
	goOn := h.stall(t)
	b.sees("The connection was lost")
	b.until("scrollY > 100 && " + find("#offline") + ".getBoundingClientRect().top >= 0")
	goOn()
	b.until(find("#offline") + ".hidden")
}
