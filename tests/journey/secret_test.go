package journey_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"proofmill/internal/testkit/harness"
)

// password has no shape of its own: only the line that assigns it shows what it is.
const password = "x7Kq92mZ" + "pL4vN8sW3tYb6RcE"

// dashboard reads a page as the operator, who sees all that anyone does.
func (w *world) dashboard() (get func(path string) string) {
	out, err := w.service.Command("view", "--link", "--json").Output()
	harness.Must(w.T, err)
	var access struct{ Token string }
	harness.Must(w.T, json.Unmarshal(out, &access))
	return func(path string) string {
		req, err := http.NewRequest(http.MethodGet, w.service.URL+path, nil)
		harness.Must(w.T, err)
		req.Header.Set("Authorization", "Bearer "+access.Token)
		resp, err := http.DefaultClient.Do(req)
		harness.Must(w.T, err)
		defer resp.Body.Close()
		body, err := io.ReadAll(resp.Body)
		harness.Must(w.T, err)
		w.equal("the status of "+path, resp.StatusCode, http.StatusOK)
		return string(body)
	}
}

func (w *world) runID() string {
	return regexp.MustCompile(`status (\w+) -->`).FindStringSubmatch(w.hears(w.issue, ":status ").Body)[1]
}

var secrets = []scenario{
	{name: "a refused secret is on no page, download, comment or patch", play: func(w *world) {
		encoded := base64.StdEncoding.EncodeToString([]byte("token=" + token))
		w.agent.Play("builder", fmt.Sprintf(`printf 'hello world\napi_key = "%s"\n%s\nlast\n' >src/greeting; echo Using %[1]s >&2`, password, encoded),
			fmt.Sprintf(`{"summary": "Sign in with %s"}`, password))
		w.planned()
		w.approve()
		w.hears(w.issue, "adds a secret")
		w.service.Stop()
		w.service.Start()
		w.agent.Play("builder", "echo Again "+password+" >&2; exit 1", harness.Built)
		w.repo.Comment(writer, w.issue, "/proofmill retry")
		w.hears(w.issue, "Again [redacted]")
		w.agent.Play("planner", "echo Anew "+password+" >&2; exit 1", harness.Plan)
		w.repo.Comment(writer, w.issue, "/proofmill revise Plan it again.")
		w.hears(w.issue, "Anew [redacted]")
		w.repo.Comment(writer, w.issue, "/proofmill handoff")
		w.hears(w.issue, "Handoff")

		get, page := w.dashboard(), "/runs/"+w.runID()
		w.holds(get(page+"/patch"), "+hello world\n+api_key = \"[redacted]\"\n+[redacted]\n+last\n")
		patch, err := w.service.Command("show", "--patch").Output()
		harness.Must(w.T, err)
		shown := []string{string(patch), get("/api/v1" + page), get("/api/v1" + page + "/events")}
		for _, path := range []string{"", "/plan", "/diff", "/evidence", "/patch"} {
			shown = append(shown, get(page+path))
		}
		for _, comment := range w.said(w.issue, "") {
			shown = append(shown, comment.Body)
		}
		w.lacks(strings.Join(shown, "\n"), password, token, encoded)
	}},
	{name: "a long thread keeps its author's first comment, and says what was left out", play: func(w *world) {
		w.issue = w.repo.OpenIssue(reader, "The greeting names nobody", "See below.")
		w.repo.Comment(reader, w.issue, "It must say world, in lower case.")
		for i := range 20 {
			w.repo.Comment(writer, w.issue, fmt.Sprintf("Remark %d. %s", i, strings.Repeat("word ", 2000)))
		}
		w.repo.Label(writer, w.issue, "proofmill")
		w.holds(w.plan(w.issue, 1).Body, "but not 6 in between")
		w.holds(w.called("planner", 1).Prompt, "in lower case", "Remark 19.")
	}},
}
