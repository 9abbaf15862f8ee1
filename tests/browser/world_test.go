//go:build integration

package browser_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"proofmill/forge"
	"proofmill/internal/testkit/githubsim"
	"proofmill/internal/testkit/harness"
)

// simulator has one repository, which "maintainer" owns.
func simulator(t *testing.T) (*githubsim.Sim, *githubsim.Repo) {
	t.Helper()
	sim, err := githubsim.Start(harness.Dir(t))
	harness.Must(t, err)
	t.Cleanup(func() { harness.Must(t, sim.Close()) })
	repo, err := sim.CreateRepo("maintainer/greeter", "main", harness.Project())
	harness.Must(t, err)
	return sim, repo
}

// comment waits for a comment of the bot's that holds a text.
func comment(t *testing.T, repo *githubsim.Repo, issue int, text string) (body string) {
	t.Helper()
	harness.Until(t, "a comment says "+text, func() bool {
		return slices.ContainsFunc(repo.Comments(issue), func(c forge.Comment) bool {
			body = c.Body
			return c.Author.Bot && strings.Contains(body, text)
		})
	})
	return body
}

// otherSite makes the service another site than the forge, so that cookies meet the rules that they do in life.
func otherSite(address string) string { return strings.Replace(address, "127.0.0.1", "localhost", 1) }

// line is the network between a browser and the service, which can be cut.
type line struct {
	server *httptest.Server
	to     atomic.Pointer[url.URL]
	cut    atomic.Bool
	// stalled is held while the line passes nothing on, and reports no error either.
	stalled sync.RWMutex
}

func newLine(t *testing.T) *line {
	l := &line{}
	proxy := &httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", l.to.Load().Host },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
	l.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if l.cut.Load() {
			panic(http.ErrAbortHandler)
		}
		proxy.ServeHTTP(stalling{w, l}, r)
	}))
	t.Cleanup(l.server.Close)
	return l
}

type stalling struct {
	http.ResponseWriter
	line *line
}

func (s stalling) Write(data []byte) (int, error) {
	s.line.stalled.RLock()
	defer s.line.stalled.RUnlock()
	return s.ResponseWriter.Write(data)
}

func (s stalling) Unwrap() http.ResponseWriter { return s.ResponseWriter }

// stall returns what ends the stall.
func (l *line) stall(t *testing.T) func() {
	l.stalled.Lock()
	end := sync.OnceFunc(l.stalled.Unlock)
	t.Cleanup(end)
	return end
}

func (l *line) address() string { return otherSite(l.server.URL) }

// serve starts a service whose public address is the line's.
func (l *line) serve(t *testing.T, config string) *harness.Service {
	t.Helper()
	service := harness.NewService(t, config+"public_url: "+l.address()+"\n")
	service.Start()
	to, err := url.Parse(service.URL)
	harness.Must(t, err)
	l.to.Store(to)
	return service
}

func (l *line) drop() {
	l.cut.Store(true)
	l.server.CloseClientConnections()
}

func (b tab) signInAtGitHub(login string) {
	b.Helper()
	b.click("#signin-github")
	b.fill("login", login)
	b.click("#github-authorize")
	b.sees("Sign out")
}
