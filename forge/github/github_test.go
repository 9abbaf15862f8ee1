package github_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"proofmill/forge"
	"proofmill/forge/github"
	"proofmill/internal/testkit/githubsim"
	"proofmill/internal/testkit/standin"
)

// fixture is an App on a simulator, with one repository and one issue.
type fixture struct {
	*testing.T
	app   *github.Forge
	sim   *githubsim.Sim
	hub   *githubsim.Repo
	repo  forge.Repo
	issue forge.Ref
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func setUp(t *testing.T) fixture {
	t.Parallel()
	f := fixture{T: t, sim: must(githubsim.Start(t.TempDir()))}
	t.Cleanup(func() { f.ok(f.sim.Close()) })
	f.hub = must(f.sim.CreateRepo("olive/app", "main", standin.Files{"a": "a\n", "old": "old\n"}))
	f.app, f.repo = must(github.New(f.sim.Forge(), nil)), f.hub.Repo()
	f.issue = forge.Ref{Repo: f.repo, Number: f.hub.OpenIssue("olive", "Title", "Body")}
	return f
}

func (f fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) equal(got, want any) {
	f.Helper()
	if !reflect.DeepEqual(got, want) {
		f.Errorf("got %+v, want %+v", got, want)
	}
}

func (f fixture) unavailable(_ any, err error) (retryAfter time.Duration) {
	f.Helper()
	outage, ok := errors.AsType[*forge.UnavailableError](err)
	if !ok {
		f.Fatalf("the error is not one to wait out: %v", err)
	}
	return outage.RetryAfter
}

func (f fixture) gone(_ any, err error) {
	f.Helper()
	if !errors.Is(err, forge.ErrGone) {
		f.Errorf("the error is not ErrGone: %v", err)
	}
}

func (f fixture) fail(fault githubsim.Fault) {
	f.sim.Intercept(func(githubsim.Call) githubsim.Fault { return fault })
}

func TestNewNamesTheRemedyForABadKey(t *testing.T) {
	f := setUp(t)
	cfg := f.sim.Forge()
	cfg.PrivateKey = "not a key"
	if _, err := github.New(cfg, nil); err == nil || !strings.Contains(err.Error(), "; use the .pem") {
		t.Errorf("error: %v", err)
	}
	f.equal(f.sim.Calls(), githubsim.Calls{})
}

func TestWriteAccessIsByPermission(t *testing.T) {
	f := setUp(t)
	for role, want := range map[string]bool{"read": false, "triage": false, "write": true, "maintain": true, "admin": true} {
		f.hub.Grant(role, role)
		f.equal(must(f.app.CanWrite(t.Context(), f.repo, forge.User{ID: f.sim.UserID(role), Login: role})), want)
	}
	for _, nobody := range []forge.User{{}, {ID: 1, Login: "unknown"}, {ID: 1, Login: "admin"}} {
		f.equal(must(f.app.CanWrite(t.Context(), f.repo, nobody)), false)
	}
}

func TestALimitPausesTheWholeInstallation(t *testing.T) {
	for name, fault := range map[string]githubsim.Fault{
		"primary":   githubsim.PrimaryLimit(time.Now().Add(time.Hour)),
		"secondary": githubsim.SecondaryLimit(time.Hour),
		"unstated":  {Status: http.StatusTooManyRequests},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			must(f.app.Issue(t.Context(), f.issue))
			f.equal(f.app.Quota(), map[int64]int{githubsim.Installation: 4998})
			f.fail(fault)
			if wait := f.unavailable(f.app.PostComment(t.Context(), f.issue, "x")); wait < time.Minute {
				t.Errorf("RetryAfter is %s", wait)
			}
			f.sim.Intercept(nil)
			f.unavailable(f.app.Issue(t.Context(), f.issue))
			f.equal(f.sim.Calls().Reads, 2)
		})
	}
}

func TestWritesArePacedAndReadsAreNot(t *testing.T) {
	f := setUp(t)
	cfg := f.sim.Forge()
	cfg.WriteInterval = new(time.Hour)
	app := must(github.New(cfg, nil))
	must(app.PostComment(t.Context(), f.issue, "first"))
	f.unavailable(app.PostComment(t.Context(), f.issue, "second"))
	f.equal(len(must(app.Comments(t.Context(), f.issue))), 1)
}

func TestOutagesAndRefusalsAreToldApart(t *testing.T) {
	f := setUp(t)
	for _, fault := range []githubsim.Fault{githubsim.Outage, {HangUp: true}, {Status: http.StatusUnauthorized}} {
		f.fail(fault)
		f.unavailable(f.app.Issue(t.Context(), f.issue))
	}
	f.sim.Intercept(nil)
	f.sim.Suspend(true)
	f.unavailable(f.app.Issue(t.Context(), f.issue))
	f.equal(len(must(f.app.Repositories(t.Context()))), 0)
	f.sim.Suspend(false)

	f.sim.Permit("issues", "read")
	_, err := f.app.PostComment(t.Context(), f.issue, "x")
	if _, transient := errors.AsType[*forge.UnavailableError](err); transient || !strings.Contains(fmt.Sprint(err), "grant the App issues=write") {
		t.Errorf("error: %v", err)
	}
	f.sim.Permit("issues", "write")
	f.sim.ExpireTokens()
	f.equal(must(f.app.PostComment(t.Context(), f.issue, "with a new token")).Body, "with a new token")
}

func TestOnlyGitHubsOwnWordMakesAThingGone(t *testing.T) {
	f := setUp(t)
	must(f.app.Issue(t.Context(), f.issue))
	for _, proxy := range []githubsim.Fault{
		{Status: http.StatusNotFound, Body: "404 page not found"},
		{Status: http.StatusNotFound, Body: `{"message": "no Route matched with those values"}`},
		{Status: http.StatusGone, Body: "Gone"},
		{Status: http.StatusForbidden, Body: "<html>Blocked</html>"},
		{Status: http.StatusOK, Body: "<html>Back soon</html>"},
	} {
		f.fail(proxy)
		f.unavailable(f.app.Issue(t.Context(), f.issue))
		f.unavailable(f.app.CanWrite(t.Context(), f.repo, forge.User{Login: "olive"}))
		f.unavailable(f.app.Blockers(t.Context(), f.issue))
	}
	f.sim.Intercept(func(call githubsim.Call) githubsim.Fault {
		if strings.Contains(call.Route, "/issues/") {
			return githubsim.Fault{Status: http.StatusNotFound, Body: "404 page not found"}
		}
		return githubsim.Fault{}
	})
	f.equal(len(must(f.app.Blockers(t.Context(), f.issue))), 0)
	if _, err := f.app.Issue(t.Context(), f.issue); err == nil || errors.Is(err, forge.ErrGone) {
		t.Errorf("with only some routes hidden: %v", err)
	}
}

func TestNoTokenFollowsARedirectToAnotherHost(t *testing.T) {
	f := setUp(t)
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the other host was called") }))
	defer other.Close()
	must(f.app.Issue(t.Context(), f.issue))
	f.fail(githubsim.Fault{Status: http.StatusFound, Header: map[string]string{"Location": other.URL}})
	if _, err := f.app.Issue(t.Context(), f.issue); err == nil {
		t.Error("no error")
	}
}

func TestARepositoryIsKnownByItsID(t *testing.T) {
	f := setUp(t)
	must(f.app.Issue(t.Context(), f.issue))
	f.hub.Rename("olive/renamed")
	must(f.app.PostComment(t.Context(), f.issue, "through the redirect"))
	f.equal(must(f.app.Issue(t.Context(), f.issue)).Title, "Title")

	usurper := must(f.sim.CreateRepo("olive/app", "main", nil))
	usurper.OpenIssue("olive", "Another", "")
	f.equal(must(f.app.Repository(t.Context(), f.repo)).Name, "olive/renamed")
	f.equal(must(f.app.Issue(t.Context(), f.issue)).Title, "Title")

	f.hub.TransferIssue("olive", f.issue.Number, usurper)
	f.gone(f.app.Issue(t.Context(), f.issue))
	f.gone(f.app.PostComment(t.Context(), f.issue, "into the void"))
	f.gone(f.app.Repository(t.Context(), forge.Repo{ID: 1, Name: "olive/none", Installation: githubsim.Installation}))
}

func TestListsArePagedAndBodiesAreCut(t *testing.T) {
	f := setUp(t)
	for range 205 {
		f.hub.Comment("", f.issue.Number, "by a deleted account")
	}
	posted := must(f.app.PostComment(t.Context(), f.issue, strings.Repeat("語", 30000)))
	comments := must(f.app.Comments(t.Context(), f.issue))
	f.equal([]any{len(comments), comments[0].Author, comments[205]}, []any{206, forge.User{}, posted})
	f.ok(f.app.DeleteComment(t.Context(), f.repo, posted.ID))
	f.gone(nil, f.app.EditComment(t.Context(), f.repo, posted.ID, "x"))
}
