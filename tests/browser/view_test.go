//go:build integration

package browser_test

import (
	"bufio"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"proofmill/forge"
	"proofmill/internal/judge"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/pastruns"
)

// view starts "proofmill view", and returns the link that it prints.
func view(t *testing.T, data string) string {
	t.Helper()
	cmd := exec.Command(harness.Binary(t), "view", "--no-open", "--data", data)
	cmd.Env = []string{}
	out, err := cmd.StdoutPipe()
	harness.Must(t, err)
	harness.Must(t, cmd.Start())
	t.Cleanup(func() {
		harness.Must(t, cmd.Process.Signal(syscall.SIGTERM))
		harness.Must(t, cmd.Wait())
	})
	link, err := bufio.NewReader(out).ReadString('\n')
	harness.Must(t, err)
	return strings.TrimSpace(link)
}

func addHistory(t *testing.T, db *store.Store) {
	repos := []forge.Repo{{ID: 1, Name: "acme/pager"}, {ID: 2, Name: "acme/shop"}}
	for i, state := range []run.State{run.Accepted, run.Running, run.Waiting, run.Refused, run.Failed, run.Aborted} {
		pastruns.AddWhole(t, db, pastruns.Spec{ID: string(state), Repo: repos[0], Issue: 2*i + 1, State: state, Model: "large", Age: time.Duration(i) * time.Minute})
	}
	for i := range 60 {
		pastruns.Add(t, db, pastruns.Spec{
			ID: fmt.Sprint("old-", i), Repo: repos[i%2], Issue: 20 + 2*i, Model: []string{"large", "small"}[i%3%2],
			FirstTry: i%5 < 3, Merged: i%7 < 5, Age: time.Duration(i*i) * 11 * time.Minute,
		})
	}
	for _, name := range []string{"strict", "sdd", "refactor", "release"} {
		pastruns.Add(t, db, pastruns.Spec{ID: name, Repo: repos[1], Pipeline: name, State: run.Failed, Age: time.Hour})
	}
	pastruns.AddWhole(t, db, pastruns.Spec{ID: "unproved", Repo: repos[0], Issue: 13, Unproved: true, Age: time.Hour})
	pastruns.Add(t, db, pastruns.Spec{ID: "closed", Repo: repos[0], Issue: 15, Closed: true, Mark: " in Ёлка"})
	for i, grade := range []judge.Grade{judge.Clean, judge.Review, judge.Refused} {
		pastruns.Add(t, db, pastruns.Spec{ID: "check-" + string(grade), Repo: repos[0], Issue: 500 + 10*i, Edit: pastruns.AsCheck(grade)})
	}
	pastruns.Add(t, db, pastruns.Spec{ID: "conflict", Repo: repos[0], Issue: 502, Model: "large", Edit: pastruns.InConflict})
	pastruns.Add(t, db, pastruns.Spec{ID: "reworked", Repo: repos[0], Issue: 504, Model: "large", Edit: pastruns.Reworked})
	pastruns.Add(t, db, pastruns.Spec{ID: "interrupted", Forge: run.LocalForge, Repo: forge.Repo{Name: "/src/pager"}, State: run.Running, Model: "large", Edit: func(r *run.Run) {
		r.Brief.Body = "## Steps\n\n```go\nRange(1, 3) // gives `[1 2]`\n```\n\n| Call | Length |\n|---|--:|\n| `Range(1, 3)` | 2 |\n\n- [x] A List<T> too\n\n![A shot](https://forge.example/a.png)"
	}})
	hostile := " <script>document.title='taken'</script><img src=x>" + strings.Repeat("W", 120)
	pastruns.AddWhole(t, db, pastruns.Spec{ID: "hostile", Repo: forge.Repo{ID: 3, Name: "acme/" + strings.Repeat("w", 90)}, Mark: hostile, Age: 9 * time.Hour})
}

func TestViewShowsEveryPageAtEveryWidth(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	db := pastruns.Open(t, "", data)
	link, b := view(t, data), newTab(t)
	home, _, _ := strings.Cut(link, "/signin")
	b.open(home)
	b.sees("Open the link that proofmill printed")
	b.look("signin-token")
	b.open(link + "&next=/trends")
	b.sees("No runs in this time")
	b.look("trends-empty")

	addHistory(t, db)
	paths := []string{"/", "/trends", "/runs/running/diff", "/runs/running/evidence", "/runs/reworked/diff"}
	for _, id := range []string{"running", "waiting", "refused", "aborted", "unproved", "strict", "sdd", "refactor", "release", "check-review", "check-refused", "conflict"} {
		paths = append(paths, "/runs/"+id)
	}
	for _, page := range []string{"", "/plan", "/diff", "/evidence", "/steps/1", "/attempts/6"} {
		paths = append(paths, "/runs/accepted"+page, "/runs/hostile"+page)
	}
	for _, path := range paths {
		b.open(home + path)
		b.until("document.title.endsWith('· proofmill') && document.scripts.length === 1")
		b.look("page" + strings.ReplaceAll(path, "/", "-"))
	}

	b.open(home + "/runs/accepted/evidence")
	b.read(find(".shots img") + ".scrollIntoView()")
	b.until(find(".shots img") + ".naturalWidth === 320")
	b.open(home + "/runs/interrupted")
	b.sees("proofmill resume interrupted --data "+data, "Range(1, 3) // gives `[1 2]`", "A List<T> too")
	b.until(find(".markdown h4") + " && getComputedStyle(" + find(".markdown td + td") + ").textAlign === 'right' && !" + find(".markdown img"))
	b.look("page-runs-interrupted")
	b.open(home)
	for _, asked := range [][3]string{{"verdict", "review", "check-review"}, {"q", "#3", "running"}, {"q", "ёЛКА", "closed"}, {"state", "closed", "closed"}} {
		b.fill(asked[0], asked[1])
		b.click(".filters button")
		b.until("[...document.querySelectorAll('.runs a')].map((a) => a.id).join() === 'run-" + asked[2] + "'")
		b.open(home)
	}
	b.fill("q", "no such words")
	b.click(".filters button")
	b.sees("No run matches")
	b.look("runs-no-match")
}
