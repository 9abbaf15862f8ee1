package setup_test

import (
	"context"
	"errors"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"proofmill/forge"
	"proofmill/internal/cli/doctor"
	"proofmill/internal/operator"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/web/setup"
)

// session is a browser at a wizard whose GitHub is a function; tests/browser has the simulator.
type session struct {
	*testing.T
	doctor.Host
	wizard     *setup.Wizard
	cookies    []*http.Cookie
	repos      []forge.Repo
	registered int
}

func (s *session) Repositories(context.Context) ([]forge.Repo, error) { return s.repos, nil }

func newSession(t *testing.T) *session {
	s := &session{T: t}
	s.wizard = &setup.Wizard{
		ConfigFile: filepath.Join(t.TempDir(), "config.yml"),
		Examine:    func(context.Context) []doctor.Diagnosis { return nil },
		GoLive:     func() (doctor.Host, error) { return s, nil },
		Installed:  func(context.Context) error { return nil },
		Register: func(_ context.Context, web *url.URL, code string) (operator.Forge, string, error) {
			if code != "right" {
				return operator.Forge{}, "", errors.New("no such code")
			}
			s.registered++
			return operator.Forge{Kind: operator.GitHub, APIURL: web.String(), AppID: 1, PrivateKey: "key", WebhookSecret: "hook", ClientID: "id", ClientSecret: "secret"}, "", nil
		},
	}
	s.expect(s.wizard.Link(), "", http.StatusSeeOther)
	return s
}

// expect posts the form if there is one.
func (s *session) expect(path, form string, status int) (page string) {
	s.Helper()
	r := httptest.NewRequest(map[bool]string{true: http.MethodGet, false: http.MethodPost}[form == ""], "http://localhost:8080"+path, strings.NewReader(form))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for _, cookie := range s.cookies {
		r.AddCookie(cookie)
	}
	w := httptest.NewRecorder()
	s.wizard.Handler().ServeHTTP(w, r)
	s.cookies = append(s.cookies, w.Result().Cookies()...)
	if w.Code != status {
		s.Fatalf("%s %s: status %d, want %d\n%s", path, form, w.Code, status, w.Body)
	}
	return w.Body.String()
}

func (s *session) review(form string) (action string, manifest gjson.Result) {
	s.Helper()
	found := regexp.MustCompile(`(?s)action="(.*?)".*name="manifest" value="(.*?)"`).FindStringSubmatch(s.expect(setup.Path, form, http.StatusOK))
	return found[1], gjson.Parse(html.UnescapeString(found[2]))
}

func (s *session) callback(form string) string {
	action, _ := s.review(form)
	_, state, _ := strings.Cut(action, "?")
	return setup.Path + "/created?" + state
}

func TestOnlyTheFirstBrowserWithTheLinkIsLetIn(t *testing.T) {
	first := newSession(t)
	link := first.wizard.Link()
	first.cookies = nil
	first.expect(link, "", http.StatusSeeOther)
	callback := first.callback("github=git.example")
	second := &session{T: t, wizard: first.wizard, cookies: []*http.Cookie{{Name: first.cookies[0].Name}}}
	for _, path := range []string{link, setup.Path, setup.Path + "?token=", callback + "&code=right"} {
		second.expect(path, "", http.StatusUnauthorized)
	}
	second.expect(setup.Path, "github=git.example", http.StatusUnauthorized)
	first.expect(setup.Path, "", http.StatusOK)
}

func TestTheManifestFollowsTheForm(t *testing.T) {
	s := newSession(t)
	action, manifest := s.review("github=Git.Example/&organization=@acme&public_url=mill.example")
	const fields = "[hook_attributes,callback_urls,redirect_url,default_permissions.checks,default_events.0]"
	want := `[{"url":"https://mill.example/webhook/github","active":true},["https://mill.example/signin/github/callback"],"http://localhost:8080/setup/created","write","issues"]`
	if got := manifest.Get(fields).Raw; got != want || !strings.HasPrefix(action, "https://git.example/organizations/acme/settings/apps/new?state=") {
		t.Errorf("it posts to %s: %s", action, got)
	}
	action, manifest = s.review("github=git.example")
	want = `[["http://localhost:8080/signin/github/callback"],"http://localhost:8080/setup/created","write"]`
	if got := manifest.Get(fields).Raw; got != want || !strings.HasPrefix(action, "https://git.example/settings/apps/new?state=") {
		t.Errorf("with no public address it posts to %s: %s", action, got)
	}
}

func TestAWrongFormComesBackWithItsRemedy(t *testing.T) {
	s := newSession(t)
	for form, remedy := range map[string]string{
		"github=git.example/path":                             "no path",
		"github=javascript://git.example":                     "https://HOST",
		"github=git.example%3B+script-src+*":                  "https://HOST",
		"github=git.example&public_url=http://localhost:8080": "leave the public address empty",
		"github=git.example&agent=claude":                     "API key",
		"github=git.example&agent=command&key=k":              "agents listed",
	} {
		if page := s.expect(setup.Path, form, http.StatusBadRequest); !regexp.MustCompile(`role="alert">.*` + remedy).MatchString(page) {
			t.Errorf("%s does not say %q:\n%s", form, remedy, page)
		}
	}
}

func TestOneAppIsRegisteredAndThenThePageCloses(t *testing.T) {
	s := newSession(t)
	s.expect(setup.Path+"/created?state=&code=right", "", http.StatusBadRequest)
	callback := s.callback("github=git.example&public_url=mill.example")
	s.expect(callback+"x&code=right", "", http.StatusBadRequest)
	s.expect(callback+"&code=wrong", "", http.StatusBadRequest)
	s.expect(callback+"&code=right", "", http.StatusSeeOther)
	s.expect(callback+"&code=right", "", http.StatusSeeOther)
	s.expect(setup.Path, "github=other.example", http.StatusSeeOther)
	cfg, err := operator.Load(s.wizard.ConfigFile)
	harness.Must(t, errors.Join(err, cfg.ReadSecrets()))
	if s.registered != 1 || cfg.PublicURL != "https://mill.example" || cfg.Forges[0].WebhookSecret != "hook" || cfg.Forges[0].Poll != 0 {
		t.Errorf("after %d registrations the config is %+v", s.registered, cfg)
	}
	s.repos = []forge.Repo{{Name: "acme/pager"}}
	for range 2 {
		s.expect(setup.Path, "", http.StatusOK)
	}
	s.wizard.Delivered()
	s.expect(setup.Path, "", http.StatusOK)
	s.expect(setup.Path, "", http.StatusNotFound)
}

func TestAConfigIsNeverReplaced(t *testing.T) {
	s := newSession(t)
	callback := s.callback("github=git.example")
	harness.Must(t, os.WriteFile(s.wizard.ConfigFile, []byte("mine"), 0o600))
	s.expect(callback+"&code=right", "", http.StatusSeeOther)
	page := s.expect(setup.Path, "", http.StatusOK)
	if kept, _ := os.ReadFile(s.wizard.ConfigFile); string(kept) != "mine" || !strings.Contains(page, "move it away") {
		t.Errorf("the config is %q, and the page:\n%s", kept, page)
	}
	harness.Must(t, os.Remove(s.wizard.ConfigFile))
	if page := s.expect(setup.Path, "", http.StatusOK); !strings.Contains(page, "Install the App") {
		t.Errorf("set-up does not go on:\n%s", page)
	}
}
