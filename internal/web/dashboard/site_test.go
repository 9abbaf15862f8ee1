package dashboard_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"proofmill/forge"
	"proofmill/forge/github"
	"proofmill/internal/evidence"
	"proofmill/internal/store"
	"proofmill/internal/testkit/githubsim"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/pastruns"
	"proofmill/internal/web/dashboard"
	"proofmill/internal/web/live"
	"proofmill/internal/web/signin"
	"proofmill/internal/workflow/command"
)

const operatorToken = "the-operators-token"

// site is a dashboard whose people sign in at the GitHub simulator.
type site struct {
	testing.TB
	url      string
	db       *store.Store
	sim      *githubsim.Sim
	commands chan string
}

func newSite(t testing.TB) *site {
	t.Helper()
	sim, err := githubsim.Start(t.TempDir())
	harness.Must(t, err)
	t.Cleanup(func() { harness.Must(t, sim.Close()) })
	settings := sim.Forge()
	settings.ClientID, settings.ClientSecret = githubsim.ClientID, githubsim.ClientSecret
	host, err := github.New(settings, nil)
	harness.Must(t, err)
	s := &site{TB: t, db: pastruns.Open(t, "", t.TempDir()), sim: sim, commands: make(chan string, 10)}
	pages := dashboard.Dashboard{
		Store: s.db, Hub: live.New(t.Context(), nil), Runner: s, Flags: []string{"--data", "/data"}, Log: slog.New(slog.DiscardHandler),
		Key:  evidence.NewSigner(make([]byte, evidence.SeedSize)).Public(),
		Door: signin.New(signin.Options{Secret: signin.NewSecret(), Token: operatorToken, Providers: map[string]signin.Provider{"github": host}}),
	}
	s.db.Changed = pages.Hub.Changed
	server := httptest.NewServer(pages.Handler())
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *site) Command(_ context.Context, id string, asked command.Command, by forge.User) (string, error) {
	if asked.Text == "declined" {
		return "", errors.New("there is nothing to retry")
	}
	s.commands <- strings.TrimSpace(strings.Join([]string{by.Login, string(asked.Name), id, asked.Text}, " "))
	return "", nil
}

// repo makes a repository that "writer" can write, "reader" can read and "outsider" cannot see.
func (s *site) repo(name string) *githubsim.Repo {
	repo, err := s.sim.CreateRepo(name, "main", nil)
	harness.Must(s, err)
	repo.Grant("writer", "write")
	repo.Grant("outsider", "none")
	return repo
}

// visitor is a browser. It follows no redirect.
type visitor struct {
	*site
	client *http.Client
	header http.Header
}

func (s *site) stranger() visitor {
	jar, _ := cookiejar.New(nil)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return visitor{s, &http.Client{Jar: jar, CheckRedirect: stay}, http.Header{}}
}

func (s *site) operator() visitor {
	return s.stranger().sending("Authorization", "Bearer "+operatorToken)
}

func (v visitor) sending(name, value string) visitor {
	v.header = v.header.Clone()
	v.header.Set(name, value)
	return v
}

// callback goes to the forge, and returns the address to which it sends the person back.
func (v visitor) callback(login, next string) string {
	authorize := v.get("/signin/github?next=" + url.QueryEscape(next)).header.Get("Location")
	return v.do(http.MethodPost, authorize+"&login="+login).header.Get("Location")
}

func (s *site) signedIn(login string) visitor {
	s.Helper()
	v := s.stranger()
	v.get(v.callback(login, "/")).is(http.StatusSeeOther)
	return v
}

type answer struct {
	testing.TB
	request, body string
	status        int
	header        http.Header
}

func (v visitor) open(method, address string) *http.Response {
	v.Helper()
	if strings.HasPrefix(address, "/") {
		address = v.url + address
	}
	address, form, _ := strings.Cut(address, " ")
	req, err := http.NewRequestWithContext(v.Context(), method, address, strings.NewReader(form))
	harness.Must(v, err)
	req.Header = v.sending("Content-Type", "application/x-www-form-urlencoded").header
	resp, err := v.client.Do(req)
	harness.Must(v, err)
	return resp
}

// do takes a form after the address and a space. It reads nothing of a stream.
func (v visitor) do(method, address string) answer {
	v.Helper()
	resp := v.open(method, address)
	defer resp.Body.Close()
	a := answer{TB: v.TB, request: method + " " + address, status: resp.StatusCode, header: resp.Header}
	if resp.Header.Get("Content-Type") != "text/event-stream" {
		body, err := io.ReadAll(resp.Body)
		harness.Must(v, err)
		a.body = string(body)
	}
	return a
}

func (v visitor) get(address string) answer {
	v.Helper()
	return v.do(http.MethodGet, address)
}

func (a answer) is(status int) answer {
	a.Helper()
	if a.status != status {
		a.Errorf("%s: status %d, want %d\n%.1000s", a.request, a.status, status, a.body)
	}
	return a
}

// holds wants the texts in order.
func (a answer) holds(texts ...string) answer {
	a.Helper()
	rest, found := a.body, false
	for _, text := range texts {
		_, rest, found = strings.Cut(rest, text)
		if !found {
			a.Fatalf("%s lacks %q, or has it too early:\n%s", a.request, text, a.body)
		}
	}
	return a
}

func (a answer) lacks(texts ...string) answer {
	a.Helper()
	for _, text := range texts {
		if before, _, found := strings.Cut(a.body, text); found {
			a.Errorf("%s holds %q, after %q", a.request, text, before[max(len(before)-100, 0):])
		}
	}
	return a
}

func (a answer) says(header, want string) answer {
	a.Helper()
	if got := a.header.Get(header); !strings.Contains(got, want) {
		a.Errorf("%s: %s is %q, want %q in it", a.request, header, got, want)
	}
	return a
}
