package githubsim

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/gorilla/mux"
)

const installPath = "/apps/" + slug + "/installations/new"

// eventNeeds is the permission behind each event that a manifest may list.
var eventNeeds = map[string]string{
	"issues": "issues", "issue_comment": "issues", "pull_request": "pull_requests", "pull_request_review": "pull_requests",
	"check_run": "checks", "check_suite": "checks", "status": "statuses", "push": "contents", "repository": "metadata",
	"merge_group": "merge_queues", "pull_request_review_comment": "pull_requests",
}

// registration is a manifest, and how far its App has come.
type registration struct {
	URL  string `json:"url"`
	Hook *struct {
		URL    string `json:"url"`
		Active bool   `json:"active"`
	} `json:"hook_attributes"`
	Permissions  map[string]string `json:"default_permissions"`
	Events       []string          `json:"default_events"`
	RedirectURL  string            `json:"redirect_url"`
	SetupURL     string            `json:"setup_url"`
	CallbackURLs []string          `json:"callback_urls"`

	owner, state, code string
	installed          bool
}

// check allows a hook on loopback, which GitHub does not.
func (m *registration) check() error {
	if m.URL == "" || m.Hook != nil && m.Hook.URL == "" {
		return errors.New(`"url" wasn't supplied`)
	}
	for _, event := range m.Events {
		if m.Hook == nil || m.Permissions[eventNeeds[event]] == "" {
			return fmt.Errorf("the event %s is not supported", event)
		}
	}
	return nil
}

func (s *Sim) reviewManifest(w http.ResponseWriter, r *http.Request) {
	m := &registration{owner: cmp.Or(mux.Vars(r)["org"], "operator"), state: r.URL.Query().Get("state")}
	if err := errors.Join(json.Unmarshal([]byte(r.PostFormValue("manifest")), m), m.check()); err != nil {
		http.Error(w, "Invalid GitHub App configuration: "+err.Error(), http.StatusUnprocessableEntity)
		return
	}
	s.site.registration = m
	ask(w, form{Button: "create", Action: "/settings/apps"})
}

func (s *Sim) createApp(w http.ResponseWriter, r *http.Request) {
	m := s.site.registration
	m.code, s.permissions = rand.Text(), m.Permissions
	sendBack(w, r, m.RedirectURL, url.Values{"code": {m.code}, "state": {m.state}})
}

func convertManifest(q *request) answer {
	s, m := q.sim, q.sim.site.registration
	if m == nil || m.code != q.text("code") {
		return notFound
	}
	m.code = ""
	app := s.appJSON(slug).with(object{
		"html_url": s.URL + "/apps/" + slug, "owner": s.user(m.owner),
		"client_id": ClientID, "client_secret": ClientSecret, "pem": s.Forge().PrivateKey, "webhook_secret": nil,
	})
	if m.Hook != nil {
		app["webhook_secret"] = s.Secret
	}
	return created(app)
}

func (s *Sim) install(w http.ResponseWriter, r *http.Request) {
	m := s.site.registration
	m.installed = true
	if m.Hook != nil && m.Hook.Active {
		s.DeliverTo(m.Hook.URL)
	}
	s.send("installation", object{"action": "created", "repositories": each(s.repos, (*Repo).json), "sender": s.user(m.owner)})
	sendBack(w, r, m.SetupURL, url.Values{"installation_id": {fmt.Sprint(Installation)}, "setup_action": {"install"}})
}

// Owner is the account on which a manifest made the App.
func (s *Sim) Owner() string {
	defer s.lock()()
	return s.site.registration.owner
}

func (s *Sim) installed() bool { return s.site.registration == nil || s.site.registration.installed }

// events are all that it knows, unless a manifest chose some.
func (s *Sim) events() []string {
	if m := s.site.registration; m != nil {
		return append([]string{}, m.Events...)
	}
	return slices.Sorted(maps.Keys(eventNeeds))
}
