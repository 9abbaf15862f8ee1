package dashboard_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"proofmill/forge"
	"proofmill/internal/record/run"
	"proofmill/internal/testkit/githubsim"
	"proofmill/internal/testkit/pastruns"
	"proofmill/internal/web/dashboard"
)

type route struct{ method, path string }

func (r route) public() bool {
	return strings.HasPrefix(r.path, "/signin") || slices.Contains([]string{"/signout", "/setup"}, r.path)
}

func (r route) onRun() bool { return strings.Contains(r.path, "/runs/r1") }

func (r route) needsWrite() bool {
	return r.method == http.MethodPost || strings.Contains(r.path, "/steps/") || strings.HasSuffix(r.path, "/events")
}

// routes come from the router itself, so that one added later is tested too.
func routes(spec pastruns.Spec) (all []route) {
	values := map[string]string{"run": spec.ID, "step": "1", "digest": run.Digest(spec.Log()), "command": "abort", "forge": "github"}
	for _, found := range dashboard.Routes(values) {
		path := strings.Replace(found[1], "/attempts/1", fmt.Sprint("/attempts/", pastruns.Refusal), 1)
		if r := (route{found[0], path}); !r.public() {
			all = append(all, r)
		}
	}
	return all
}

func withRun(t *testing.T, mark string) (*site, *githubsim.Repo, pastruns.Spec) {
	t.Parallel()
	s := newSite(t)
	repo := s.repo("acme/private-pager")
	spec := pastruns.Spec{ID: "r1", Repo: repo.Repo(), Issue: 7, Model: "private-model", Mark: mark}
	pastruns.AddWhole(t, s.db, spec)
	return s, repo, spec
}

func TestNothingIsOpenByDefault(t *testing.T) {
	s, _, spec := withRun(t, "")
	if len(routes(spec)) < 20 {
		t.Fatalf("only these routes were found: %v", routes(spec))
	}
	for _, v := range []visitor{s.stranger(), s.stranger().sending("Authorization", "Bearer "), s.stranger().sending("Authorization", "Bearer wrong")} {
		for _, r := range routes(spec) {
			if got := v.do(r.method, r.path).lacks("Range", "pager"); strings.HasPrefix(r.path, "/api/") {
				got.is(http.StatusUnauthorized).holds(`"remedy"`)
			} else {
				got.is(http.StatusSeeOther).says("Location", "/signin?next=")
			}
		}
	}
	if len(s.commands) > 0 {
		t.Errorf("a stranger gave the command %q", <-s.commands)
	}
}

func TestARunThatOneCannotReadDoesNotExist(t *testing.T) {
	s, _, spec := withRun(t, "")
	outsider := s.signedIn("outsider")
	for _, r := range routes(spec) {
		got := outsider.do(r.method, r.path).lacks("Range", "private-", ">tests<", `"tests"`)
		if !r.onRun() {
			got.is(http.StatusOK)
			outsider.get(r.path+"?repository=acme/private-pager&q=bound").lacks("Range", `"runs":1`, "private-model")
		} else if missing := outsider.do(r.method, strings.Replace(r.path, "r1", "r2", 1)); got.is(http.StatusNotFound).body != missing.body {
			t.Errorf("%v tells a hidden run from a missing one:\n%s", r, got.body)
		}
	}
	if len(s.commands) > 0 {
		t.Errorf("an outsider gave the command %q", <-s.commands)
	}
}

func TestTranscriptsAndActionsNeedWriteAccess(t *testing.T) {
	s, _, spec := withRun(t, "")
	reader, writer := s.signedIn("reader"), s.signedIn("writer")
	for _, r := range routes(spec) {
		read, written := http.StatusOK, http.StatusOK
		if r.needsWrite() {
			read = http.StatusForbidden
		}
		if r.method == http.MethodPost && !strings.HasPrefix(r.path, "/api/") {
			written = http.StatusSeeOther
		}
		reader.do(r.method, r.path).is(read).lacks(pastruns.Prompt, "/steps/", "/abort")
		writer.do(r.method, r.path).is(written)
	}
	writer.get("/runs/r1/steps/1").holds(pastruns.Prompt, "cat range.go", "envelope")
	writer.get("/api/v1/runs/r1/events").holds(pastruns.Prompt)
	close(s.commands)
	for given := range s.commands {
		if given != "writer abort r1" {
			t.Errorf("the command %q was given", given)
		}
	}
}

func TestAccessCountsOnlyForItsOwnRepositoryAndForge(t *testing.T) {
	s, hidden, spec := withRun(t, "")
	open := s.repo("acme/open")
	open.Grant("outsider", "write")
	pastruns.AddWhole(t, s.db, pastruns.Spec{ID: "own", Repo: open.Repo(), Mark: "!"})
	pastruns.Add(t, s.db, pastruns.Spec{ID: "elsewhere", Forge: "gitea", Repo: open.Repo()})
	pastruns.Add(t, s.db, pastruns.Spec{ID: "on-disk", Forge: run.LocalForge, Repo: open.Repo()})
	// Another repository has taken the name that the hidden one's run still carries.
	hidden.Rename("acme/renamed")
	s.repo("acme/private-pager").Grant("outsider", "write")

	outsider := s.signedIn("outsider")
	outsider.get("/api/v1/runs").holds(`"own"`).lacks(`"r1"`, "elsewhere", "on-disk")
	outsider.get("/api/v1/trends").holds(`"total":{"name":"","runs":1,`)
	for _, path := range []string{"/runs/r1", "/runs/elsewhere", "/runs/on-disk", "/runs/own/blobs/" + run.Digest(spec.Log())} {
		outsider.get(path).is(http.StatusNotFound)
	}
	s.operator().get("/api/v1/runs").holds("on-disk", "elsewhere", `"own"`, `"r1"`)
}

func TestAnActionAsksTheForgeAgain(t *testing.T) {
	s, repo, _ := withRun(t, "")
	writer := s.signedIn("writer")
	writer.do(http.MethodPost, "/runs/r1/retry hint=try+the+loop").is(http.StatusSeeOther)
	if given := <-s.commands; given != "writer retry r1 try the loop" {
		t.Errorf("the command is %q", given)
	}
	writer.do(http.MethodPost, "/runs/r1/retry hint=declined").is(http.StatusConflict).holds("nothing to retry")
	writer.do(http.MethodPost, "/runs/r1/approve").is(http.StatusNotFound)
	repo.Grant("writer", "read")
	writer.do(http.MethodPost, "/runs/r1/abort").is(http.StatusForbidden)
	s.sim.Revoke("writer")
	writer.do(http.MethodPost, "/api/v1/runs/r1/abort").is(http.StatusUnauthorized)
}

func TestNothingIsShownWhileTheForgeIsDown(t *testing.T) {
	s, _, _ := withRun(t, "")
	writer := s.signedIn("writer")
	s.sim.Intercept(func(githubsim.Call) githubsim.Fault { return githubsim.Outage })
	for _, path := range []string{"/", "/trends", "/runs/r1", "/api/v1/runs/r1"} {
		writer.get(path).is(http.StatusBadGateway).holds("The forge does not answer").lacks("Range")
	}
	s.operator().get("/runs/r1").is(http.StatusOK)
}

func TestActionsFromOtherSitesAreRefused(t *testing.T) {
	s, _, _ := withRun(t, "")
	writer := s.signedIn("writer")
	for _, from := range [][2]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "https://other.example"}, {"Origin", "null"}} {
		for _, path := range []string{"/runs/r1/abort", "/api/v1/runs/r1/retry", "/signout"} {
			writer.sending(from[0], from[1]).do(http.MethodPost, path).is(http.StatusForbidden)
		}
	}
	writer.get("/runs/r1/abort").is(http.StatusMethodNotAllowed)
	if len(s.commands) > 0 {
		t.Errorf("another site gave the command %q", <-s.commands)
	}
	writer.sending("Sec-Fetch-Site", "same-origin").do(http.MethodPost, "/runs/r1/abort").is(http.StatusSeeOther)
}

func TestHostileTextStaysText(t *testing.T) {
	const hostile = "<script>alert(1)</script>`<img src=x onerror=alert(1)>`\" onfocus=\"alert(1)"
	s, _, spec := withRun(t, hostile)
	pastruns.AddWhole(t, s.db, pastruns.Spec{ID: "stopped", Repo: forge.Repo{ID: 5, Name: hostile}, State: run.Refused, Model: hostile, Mark: hostile})
	asked := url.Values{"q": {hostile}, "next": {"/" + hostile}, "repository": {hostile}}
	for _, r := range append(routes(spec), route{http.MethodGet, "/runs/stopped"}, route{http.MethodGet, "/signin"}) {
		for _, query := range []string{"", "?" + asked.Encode()} {
			got := s.operator().get(r.path+query).says("X-Content-Type-Options", "nosniff").says("Content-Security-Policy", "default-src 'none'; script-src 'self';")
			if strings.HasPrefix(got.header.Get("Content-Type"), "text/html") {
				got.lacks("<script>", "<img src=x", `" onfocus`, " style=", `src="http`, `src="//`)
			}
		}
	}
	s.operator().get("/runs/r1/diff").holds("n&#43;&#43; {&lt;script&gt;")
	s.operator().get("/runs/r1/blobs/"+run.Digest(spec.Log())).says("Content-Type", "text/plain").holds("<script>")
	s.operator().get("/runs/r1/blobs/"+run.Digest(pastruns.Screenshot())).says("Content-Type", "image/png")
	s.operator().get("/runs/r1/patch").says("Content-Disposition", "attachment")
}
